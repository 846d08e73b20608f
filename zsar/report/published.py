"""Published figures, and when they may stand beside a user's."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from zsar.datasets.benchmarks import BENCHMARKS
from zsar.report.runs import Metrics

HALF = ("half", "xu")
"""The protocols that are the papers' own."""

OFFICIAL_TESTS = {"hmdb51": [1530, 1530, 1530], "ucf101": [3783, 3734, 3696]}
"""Test videos in the official folds, which tell them from a user's own."""

# Each row is Olympic Sports, HMDB51, UCF101.
Row = tuple[str | None, str | None, str | None]
COLUMN = {"olympic": 0, "hmdb51": 1, "ucf101": 2}

GAO_TOP1: dict[str, Row] = {
    "baseline": ("52.8 ± 8.6", "32.7 ± 3.0", "47.9 ± 2.2"),
    "objects": ("57.0 ± 8.3", "36.7 ± 4.3", "49.8 ± 2.5"),
    "full": ("61.9 ± 7.8", "38.8 ± 4.6", "52.6 ± 2.4"),
    "multiply": (None, "34.1 ± 4.6", "49.4 ± 3.4"),
    "concat": (None, "35.3 ± 4.7", "51.8 ± 2.8"),
    "add": (None, "37.1 ± 4.3", "51.9 ± 2.5"),
}
GAO_TOP5: dict[str, Row] = {
    "baseline": ("88.8 ± 3.8", "56.3 ± 3.4", "72.4 ± 3.4"),
    "objects": ("91.2 ± 6.9", "65.6 ± 5.0", "76.9 ± 2.7"),
    "full": ("93.3 ± 6.4", "66.9 ± 3.7", "77.1 ± 2.9"),
    "multiply": (None, "56.6 ± 3.6", "73.2 ± 3.6"),
    "concat": (None, "58.6 ± 5.4", "75.4 ± 3.4"),
    "add": (None, "64.5 ± 4.4", "76.9 ± 3.5"),
}
GAO_COMPARED: dict[str, Row] = {
    "O2A (2015)": (None, "15.6", "30.3"),
    "MTE (2016)": ("44.3 ± 8.1", "19.7 ± 1.6", "15.8 ± 1.3"),
    "ASR (2017)": (None, "21.8 ± 0.9", "24.4 ± 1.0"),
    "GMM (2018)": (None, "19.3 ± 2.1", "17.3 ± 1.1"),
    "UAR (2018)": (None, "24.4 ± 1.6", "17.5 ± 1.6"),
    "CEWGAN (2019)": ("50.5 ± 6.9", "30.2 ± 2.7", "26.9 ± 2.8"),
    "TS-GCN (2019)": ("56.5 ± 6.6", "23.2 ± 3.0", "34.2 ± 3.1"),
    "BD-GAN (2020)": ("49.80 ± 10.72", "23.86 ± 2.95", "18.73 ± 3.73"),
    "E2E (2020)": (None, "32.7", "48"),
    "VDARN (2021)": ("57.6 ± 3.4", "21.6 ± 2.8", "26.4 ± 2.8"),
    "ER (2021)": ("60.2 ± 8.9", "35.3 ± 4.6", "51.8 ± 2.9"),
    "Gao et al., full model": GAO_TOP1["full"],
}
XU_ZERO_SHOT: dict[str, Row] = {
    "random": (None, "4.0", "2.0"),
    "dap": (None, None, "14.3 ± 1.9"),
    "iap": (None, None, "12.8 ± 2.0"),
    "nn": (None, "13.0 ± 2.7", "10.9 ± 1.5"),
    "nn_st": (None, "15.0 ± 3.0", "15.8 ± 2.3"),
}
XU_AUXILIARY: dict[str, Row] = {
    "nn_aux": (None, "18.0 ± 3.0", "12.7 ± 1.6"),
    "nn_st_aux": (None, "21.2 ± 3.0", "18.6 ± 2.2"),
}
XU_MULTI_SHOT: dict[str, Row] = {
    "low_level": (None, "47.2", "75.1"),
    "hla": (None, None, "69.7"),
    "ours": (None, "44.5", "73.7"),
}
WEB_HALF: dict[str, Row] = {"OTI, CLIP L/14 tuned on Kinetics": (None, "64.0", "92.8")}
WEB_ALL: dict[str, Row] = {
    "MoTE, CLIP L/14 tuned on Kinetics": (None, "61.4", "88.7"),
    "PE-Core-G, frozen, mean of 8 frames": (None, "61.1", "90.7"),
    "SigLIP 2 B/16, frozen, mean of 8 frames": (None, "42.3", "82.0"),
}

Figures = dict[str, str]


@dataclass(frozen=True)
class Quoted:
    """What was published for one data set's benchmark and protocol."""

    variants: dict[str, dict[str, Figures]] = field(default_factory=dict)
    """Method, then metric, then variant."""
    compared: Figures = field(default_factory=dict)
    web: Figures = field(default_factory=dict)


def whole_benchmark(metrics: Metrics) -> str | None:
    """The benchmark of which this data set has every class and video, and no others."""
    audit = metrics.audit
    official = BENCHMARKS.get(audit["benchmark"])
    whole = official and (audit["classes"], audit["videos"]) == (official.classes, official.videos)
    return audit["benchmark"] if whole else None


def quoted(metrics: Metrics, auxiliary: Metrics | None) -> Quoted:
    if (benchmark := whole_benchmark(metrics)) is None:
        return Quoted()

    def pick(rows: Mapping[str, Row]) -> Figures:
        return {name: value for name, row in rows.items() if (value := row[COLUMN[benchmark]])}

    variants, protocol = {}, metrics.audit["protocol"]
    folds = metrics.runs["multishot"]
    tested = [sum(fold["videos"].values()) for fold in folds.splits]
    if folds.protocol == "given folds" and tested == OFFICIAL_TESTS.get(benchmark):
        variants["multishot"] = {"class_mean": pick(XU_MULTI_SHOT)}
    if protocol not in HALF:
        return Quoted(variants, web=pick(WEB_ALL) if protocol == "all" else {})
    as_in_paper = auxiliary and {benchmark, whole_benchmark(auxiliary)} == {"hmdb51", "ucf101"}
    variants["svr"] = {"class_mean": pick(XU_ZERO_SHOT | (XU_AUXILIARY if as_in_paper else {}))}
    variants["lupi"] = {"top1": pick(GAO_TOP1), "top5": pick(GAO_TOP5)}
    return Quoted(variants, pick(GAO_COMPARED), pick(WEB_HALF))
