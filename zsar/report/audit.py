"""The audit, the models and the parameters, as tables."""

from collections.abc import Mapping
from typing import Any

from zsar.params.project import Params
from zsar.pipeline.reporting import REPORTED_PARAMS
from zsar.report.blocks import NOTHING, Block, Fold, Table
from zsar.report.cells import flattened, listed, marks_explained, setting
from zsar.report.runs import Metrics


def audit_blocks(metrics: Metrics) -> list[Block]:
    blocks: list[Block] = [_findings(metrics)]
    if matches := metrics.audit["kinetics_overlap"]["classes"]:
        rows = [[name, listed(found)] for name, found in matches.items()]
        caption = f"Unseen classes of {metrics.name} that match a class of Kinetics-400 by name."
        table = Table(f"{metrics.name}.kinetics", caption, ["Class", "Kinetics-400"], rows, "lp")
        blocks += [_overlap(metrics), Fold("The matching classes", [table])]
    return [*blocks, _models(metrics)]


def model_names(audit: Mapping[str, Any]) -> dict[str, tuple[str, str]]:
    """Name and revision of the pretrained model in each role."""
    models = audit.get("models", {}).items()
    return {role: (m["model"], str(m["revision"])) for role, m in models if "model" in m}


def parameters(params: Params) -> list[Block]:
    used, defaults = (
        flattened(values.model_dump(mode="json", include=set(REPORTED_PARAMS)))
        for values in (params, Params())
    )
    entries = params.model_dump(mode="json", include={"datasets"}, exclude_defaults=True)
    used = flattened(entries) | {k: v for k, v in used.items() if not k.startswith("datasets.")}
    changed = [
        [key, setting(value), setting(defaults[key]) if key in defaults else NOTHING]
        for key, value in used.items()
        if key not in defaults or value != defaults[key]
    ]
    header, rows = ["Parameter", "Value"], [[key, setting(value)] for key, value in used.items()]
    caption = "Parameters that differ from the defaults."
    return [
        Table("changed-parameters", caption, [*header, "Default"], changed, "lp"),
        Fold("All parameters", [Table("parameters", "All parameters.", header, rows, "lp")]),
    ]


def _findings(metrics: Metrics) -> Table:
    audit = metrics.audit

    def times(dropped: Mapping[str, int], most: int = 12) -> str:
        by_count = sorted(dropped, key=lambda name: -dropped[name])
        return listed((f"{name} ({dropped[name]})" for name in by_count), most)

    transductive = [f"{m}/{v}" for m, variants in audit["transductive"].items() for v in variants]
    padded = dict.fromkeys(video for videos in audit["padded"].values() for video in videos)
    findings = {
        "Transductive variants": listed(transductive),
        "Unseen classes in Kinetics-400": listed(audit["kinetics_overlap"]["classes"]),
        "Left out of the warm start (splits)": times(audit["dropped_warm_start"]),
        "Auxiliary classes left out (splits)": times(audit["dropped_auxiliary"]),
        "Codebook saw unlabelled videos of": listed(audit["codebook_fitted_on"]),
        "Videos with the same content": listed(map(" = ".join, audit["duplicates"]), 5),
        "Videos left unused (splits)": times(audit["unused"], 5),
        "Skipped videos": listed((f"{name}: {why}" for name, why in audit["skipped"].items()), 5),
        "Videos too short for a network": listed(padded, 5),
        "Videos without trajectories": listed(audit["empty_histograms"], 5),
    }
    caption = f"What could flatter or distort the results on {metrics.name}."
    notes = [f"The full lists are in metrics/{metrics.name}/audit.json."]
    rows = list(findings.items())
    return Table(f"{metrics.name}.audit", caption, ["Check", "Finding"], rows, "p", notes)


def _overlap(metrics: Metrics) -> Table:
    accuracy, rows = metrics.audit["kinetics_overlap"]["accuracy"], []
    for run in metrics.zero_shot:
        for variant, sides in accuracy.get(run.method, {}).items():
            values = (sides["matching"], sides["not_matching"])
            cells = (NOTHING if value is None else f"{value:.1f}" for value in values)
            rows.append([run.full_label(variant), *cells])
    caption = (
        f"Mean class accuracy (%) on {metrics.name}, for unseen classes that match a class of "
        "Kinetics-400 and for the rest."
    )
    header, notes = ["Variant", "In Kinetics", "Not in it"], marks_explained(r[0] for r in rows)
    return Table(f"{metrics.name}.overlap", caption, header, rows, "lr", notes)


def _models(metrics: Metrics) -> Table:
    rows = [[role, *model] for role, model in model_names(metrics.audit).items()]
    caption = f"Pretrained models behind the results on {metrics.name}."
    return Table(f"{metrics.name}.models", caption, ["Role", "Model", "Revision"], rows, "l")
