"""The tables of Vesal et al., and those that take their two-stage score apart."""

import numpy as np
import pandas as pd

from skinrepro.imaging.scores import NAMES
from skinrepro.report.cells import NOT_AVAILABLE, SIZES, number, percent, reported, size_class, with_interval
from skinrepro.runs.results import Results

METHODS = ("skinnet", "two-stage", "skinnet-tuned", "two-stage-tuned", "two-stage-true-box")
NO_PH2 = "needs PH2"


def images_per_split(results: Results) -> pd.DataFrame:
    splits, own = ["train", "validation", "test"], results["data"].iloc[0]
    rows = [
        [f"{name} (published)", *(number(reported("vesal-table-1", name, s), 0) for s in splits)]
        for name in ("ISIC 2017", "PH2")
    ]
    ph2 = results.scores("ph2")["image_id"].nunique() if "segmentation" in results else 0
    rows += [[f"{own['dataset']} (this run)", *own[splits]], ["PH2 (this run)", "–", "–", str(ph2 or NO_PH2)]]
    return pd.DataFrame(rows, columns=["dataset", *splits])


def _published_cell(row: str, metric: str) -> str:
    exact, above = (reported("vesal-table-2", row, name) for name in (metric, f"{metric} above"))
    return f"{exact:g}" if exact > 0 else f"> {above:g}" if above > 0 else NOT_AVAILABLE


def _over_folds(rows: pd.DataFrame, metric: str) -> str:
    folds = rows.groupby("fold")[metric].mean()
    return number(folds.mean()) + (f" ± {folds.std():.3f}" if len(folds) > 1 else "")


def segmentation(results: Results) -> pd.DataFrame:
    table = [
        {
            "method": f"{name} (published)",
            **{m: _published_cell(name, m) for m in NAMES},
            "JI interval": "–",
            "no box": "–",
            "JI on PH2": NOT_AVAILABLE,
        }
        for name in ("SkinNet", "Faster-RCNN+SkinNet")
    ]
    everything = results["segmentation"]
    for method in METHODS:
        own, ph2 = (
            everything[(everything["method"] == method) & (everything["dataset"] == d)]
            for d in (results.record["dataset"], "ph2")
        )
        row = {"method": method, **{metric: _over_folds(own, metric) for metric in NAMES}}
        row["JI interval"] = with_interval(own.groupby("image_id")["JI"].mean()).partition(" ")[2].strip("()")
        row["no box"] = (
            f"{int(own['no_box'].sum())} of {len(own)}" if method in ("two-stage", "two-stage-tuned") else "–"
        )
        row["JI on PH2"] = _over_folds(ph2, "JI") if len(ph2) else NO_PH2
        table.append(row | {f"{m} on PH2": _over_folds(ph2, m) for m in NAMES if len(ph2)})
    return pd.DataFrame(table).fillna(NOT_AVAILABLE)


def classifier_accuracy(rows: pd.DataFrame, threshold: float) -> pd.Series:
    """For each image, the share of proposals that the RCNN calls right, if a lesion is one of IoU ≥ threshold."""

    def share(ious: object, scores: object) -> float:
        iou, score = (np.array(str(text).split(), float) for text in (ious, scores))
        return float(((iou >= threshold) == (score >= 0.5)).mean())

    return pd.Series(list(map(share, rows["proposal_ious"], rows["proposal_scores"])), rows["image_id"])


def detection(results: Results) -> pd.DataFrame:
    table = [
        {
            "detector": "published",
            "images": images,
            "boxes with IoU ≥ 0.9": value,
            "classifier right at 0.9": value,
        }
        for name, images in (("validation", "20% of training"), ("test", "10% of training"))
        for value in [percent(reported("vesal-detection", name, "accuracy")) + " (reading unknown)"]
    ]
    for (detector, dataset, split), rows in results["detections"].groupby(["detector", "dataset", "split"]):
        row = {
            "detector": detector,
            "images": f"{dataset} {split}",
            "mean IoU": with_interval(rows.groupby("image_id")["iou"].mean()),
        }
        for threshold in (0.9, 0.5):
            row[f"boxes with IoU ≥ {threshold}"] = percent((rows["iou"] >= threshold).mean())
            row[f"classifier right at {threshold}"] = percent(classifier_accuracy(rows, threshold).mean())
        table.append(row)
    return pd.DataFrame(table).fillna("–")


def depth(results: Results) -> pd.DataFrame:
    groups = results["depth"].groupby(["base_stages", "epochs"])["iou"]
    return groups.agg(with_interval).rename("box IoU on validation").reset_index()


def schedules(results: Results) -> pd.DataFrame:
    last = results["training"].groupby(["network", "fold"]).last()
    table = last.groupby("network").agg(
        backbone=("backbone", "first"),
        input=("input", "first"),
        images=("images", "first"),
        epochs=("epoch", "first"),
        folds=("epoch", "size"),
        minutes=("seconds", lambda seconds: number(seconds.mean() / 60, 1)),
        machine=("machine", "first"),
        validation=("validation", lambda scores: number(scores.mean())),
    )
    return table.reset_index()


def box_quality(results: Results) -> pd.DataFrame:
    table = []
    for kind, rows in results["box_study"].groupby("box", sort=False):
        plain, tuned = (rows[rows["network"] == name] for name in ("skinnet-crops", "skinnet-crops-tuned"))
        columns = {"box IoU": plain["iou"], "ellipse in the box": plain["JI_ellipse"], "SkinNet": plain["JI"]}
        columns |= {
            "SkinNet, scored in the box": plain["JI_in_box"],
            "tuned": tuned["JI"],
            "tuned, scored in the box": tuned["JI_in_box"],
        }
        table.append({"box": kind} | {name: number(values.mean()) for name, values in columns.items()})
    return pd.DataFrame(table)


def groups_of(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """All the rows; then split by lesion size, and by diagnosis where it is known."""
    sizes, known = size_class(rows["lesion_share"]), rows[rows["diagnosis"] != "unknown"]
    groups = {"all": rows} | {name: rows[sizes == name] for name in SIZES} | dict(list(known.groupby("diagnosis")))
    return {name: group for name, group in groups.items() if len(group)}


def gain(rows: pd.DataFrame, method: str, over: str) -> pd.Series:
    """The paired difference in Jaccard, image by image."""
    wide = rows.pivot(index="image_id", columns="method", values="JI")
    return wide[method] - wide[over]


def two_stage_gain(results: Results) -> pd.DataFrame:
    pairs = (
        ("two-stage", "skinnet"),
        ("two-stage-tuned", "skinnet-tuned"),
        ("two-stage-true-box", "two-stage"),
    )
    return pd.DataFrame(
        {"lesions": name, "images": rows["image_id"].nunique()}
        | {f"{a} − {b}": with_interval(gain(rows, a, b), "+") for a, b in pairs}
        for name, rows in groups_of(results.scores()).items()
    )
