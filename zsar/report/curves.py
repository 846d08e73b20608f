"""The rows of the files that `dvc plots` draws: a variant, then x and y."""

from collections.abc import Iterator

import numpy as np

from zsar.report.runs import Metrics, Run

Point = tuple[str, int, float]


def swept(run: Run) -> dict[int, dict[str, dict[str, float]]]:
    """The sweep's summary by m."""
    return dict(sorted((int(name[1:]), summary) for name, summary in run.summary.items()))


def loss(metrics: Metrics) -> Iterator[Point]:
    """Averaged over the splits."""
    losses = [split["losses"] for split in metrics.runs["lupi"].splits]
    for name in losses[0] if losses else ():
        mean = np.mean([split[name] for split in losses], axis=0)
        for epoch, value in enumerate(mean.tolist(), start=1):
            yield name, epoch, round(value, 4)


def accuracy(metrics: Metrics) -> Iterator[Point]:
    for run in metrics.zero_shot:
        for variant, scores in run.scores.items():
            unmarked = variant in run.transductive and variant != "transductive"
            mark = " (transductive)" if unmarked else ""
            for number, score in enumerate(scores, start=1):
                yield f"{run.method}/{variant}{mark}", number, round(score.metrics["top1"], 2)


def sweep(metrics: Metrics) -> Iterator[Point]:
    for m, summary in swept(metrics.runs["lupi_sweep"]).items():
        yield "lupi/full", m, round(summary["top1"]["mean"], 2)
