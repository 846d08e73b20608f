"""The tables of results."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from zsar.evaluation.compare import Metric
from zsar.report import cells
from zsar.report.blocks import NOTHING, Table
from zsar.report.cells import METRICS
from zsar.report.published import Figures, Quoted
from zsar.report.runs import ZERO_SHOT, Metrics, Run

QUOTED = "Quoted figures were not measured here: "
SOURCES = {
    "lupi": "Gao et al. used R(2+1)D, BiT and word2vec, on their own 30 splits.",
    "svr": "Xu et al. used word2vec and 30 splits, kept auxiliary classes that match unseen ones, "
    "and took UCF101's attributes from THUMOS'13.",
    "multishot": "Xu et al. give them for the official folds.",
}


@dataclass(frozen=True)
class Layout:
    """One table of a paper."""

    name: str
    title: str
    method: str
    reference: str
    """The variant that the others are compared with."""
    metric: Metric = "top1"
    only: Sequence[str] = ()


ABLATION = Layout(
    "ablation", "Ablation", "lupi", "baseline", only=("untrained", "baseline", "objects", "full")
)
FUSION = Layout("fusion", "Fusion", "lupi", "full", only=("full", "multiply", "concat", "add"))
SVR = Layout("svr", "Zero-shot regression", "svr", "nn", "class_mean")
MULTI_SHOT = Layout("multishot", "Supervised (multi-shot)", "multishot", "low_level", "class_mean")
OPEN = Layout("openvocab", "Open vocabulary", "openvocab", "inductive")


def results(metrics: Metrics, layout: Layout, quotes: Quoted) -> list[Table]:
    """The table, or none if none of its rows ran."""
    run = metrics.runs[layout.method]
    variants = [v for v in run.scores if not layout.only or v in layout.only]
    if not variants:
        return []
    columns = {"Variant": [run.label(variant) for variant in variants]}
    for metric in run.summary[variants[0]]:
        mark = " ‡" if metric == "top5" and cells.has_trivial_top5(run) else ""
        columns[METRICS[metric] + mark] = [cells.accuracy(run, v, metric) for v in variants]
    notes = cells.marks_explained([*columns, *columns["Variant"]])

    if layout.reference in variants and len(variants) > 1:
        base, nothing = run.scores[layout.reference], (NOTHING, NOTHING)
        paired = [
            nothing
            if v == layout.reference
            else cells.difference(base, run.scores[v], layout.metric)
            for v in variants
        ]
        columns[f"Δ {METRICS[layout.metric].lower()} [95%]"] = [pair[0] for pair in paired]
        if len(run.splits) > 1:
            columns["Won / lost"] = [pair[1] for pair in paired]
        notes.append(
            f"Δ and won / lost are against {run.label(layout.reference)}. {cells.INTERVAL}"
        )

    published = {
        f"Quoted {METRICS[metric].lower()}": [figures.get(v, NOTHING) for v in variants]
        for metric, figures in quotes.variants.get(run.method, {}).items()
        if figures.keys() & variants
    }
    if published:
        notes.append(QUOTED + SOURCES[run.method])
    columns |= published
    protocol = run.protocol if run.method == "multishot" else f"protocol {run.protocol}"
    caption = f"{layout.title} on {metrics.name}, {protocol}: accuracy (%), {cells.averaging(run)}."
    rows = list(zip(*columns.values(), strict=True))
    return [Table(f"{metrics.name}.{layout.name}", caption, list(columns), rows, "lr", notes)]


def beside_published(
    name: str, caption: str, figures: Figures, measured: Sequence[tuple[Run, str]], note: str
) -> list[Table]:
    """Other people's methods, then these variants."""
    if not figures:
        return []
    rows = [[method, "quoted", value] for method, value in figures.items()]
    rows += [[run.full_label(v), "measured", cells.accuracy(run, v, "top1")] for run, v in measured]
    notes = [*cells.marks_explained(row[0] for row in rows), note]
    return [Table(name, caption, ["Method", "Source", "Top-1"], rows, "llr", notes)]


def data_sets(name: str, heading: str, by_label: dict[str, Metrics]) -> Table:
    rows = []
    for label, metrics in by_label.items():
        run = next(iter(metrics.zero_shot), Run(""))
        sizes = [metrics.audit.get(key) for key in ("classes", "videos")]
        chance = f"{fmean(100 / count for count in run.candidates):.1f}" if run.splits else NOTHING
        protocol = metrics.audit.get("protocol", run.protocol) or NOTHING
        counts = [f"{count:,}" if count else NOTHING for count in (*sizes, len(run.splits))]
        rows.append([label, protocol, *counts, cells.span(run.candidates), chance])
    header = [heading, "Protocol", "Classes", "Videos", "Splits", "Candidates", "Chance (%)"]
    return Table(name, "What was tested.", header, rows, "llr")


def headline(data: Sequence[Metrics]) -> list[Table]:
    """Data sets as columns, as the papers have them."""
    rows = []
    for method in ZERO_SHOT:
        runs = [metrics.runs[method] for metrics in data]
        shown = {
            variant: run.full_label(variant)
            for run in runs
            for variant in run.scores
            if variant in ("baseline", run.main, *run.transductive)
        }
        for variant, label in shown.items():
            rows.append([label, *(cells.accuracy(run, variant, "top1") for run in runs)])
    caption = "Zero-shot top-1 accuracy (%), mean ± standard deviation over the splits."
    header, notes = ["Method", *(m.name for m in data)], cells.marks_explained(r[0] for r in rows)
    return [Table("summary", caption, header, rows, "lr", notes)] if rows else []


def per_class(metrics: Metrics) -> Table:
    columns = {
        run.full_label(variant): run.per_class(variant)
        for run in metrics.zero_shot
        for variant in run.scores
        if variant in ("baseline", run.main)
    }
    rows = [
        [
            name,
            *(f"{column[name]:.1f}" if name in column else NOTHING for column in columns.values()),
        ]
        for name in sorted({name for column in columns.values() for name in column})
    ]
    caption = f"Top-1 accuracy (%) of each class of {metrics.name} while it is unseen."
    header, notes = ["Class", *columns], cells.marks_explained(columns)
    return Table(f"{metrics.name}.per-class", caption, header, rows, "pr", notes)


def objects(metrics: Metrics) -> Table:
    rows = [[name, ", ".join(words)] for name, words in metrics.class_objects.items()]
    caption = f"The objects of each class of {metrics.name}, best first."
    note = "Training uses the objects of seen classes only."
    return Table(f"{metrics.name}.objects", caption, ["Class", "Objects"], rows, "lp", [note])
