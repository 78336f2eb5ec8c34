"""The tables of Vesal et al., and those that take their two-stage score apart."""

import numpy as np
import pandas as pd

from skinrepro.data.catalogue import title_of
from skinrepro.imaging.scores import NAMES
from skinrepro.methods import METHODS
from skinrepro.report.cells import (
    BLANK,
    NOT_AVAILABLE,
    groups_of,
    interval_of,
    number,
    percent,
    reported,
    with_interval,
)
from skinrepro.report.items import scored_methods
from skinrepro.report.sources import further_test_sets
from skinrepro.runs.results import Results

TRUE_BOX = "two-stage-true-box"  # scored like a method, but not registered: it is given the answer's box
PAPERS_TEST_SET = "ph2"  # the paper reports on it, so its row and column stand even when it was not given
PAPERS_OVERLAP = 0.9  # the IoU at which the paper gives its detection accuracy
TRAINED_OVERLAP = 0.5  # the IoU from which the classifier is taught to say "lesion"
_CLASSIFIER = "proposals that the classifier calls right"
_SPLITS = ["train", "validation", "test"]
_COMPARISONS = (("two-stage", "skinnet"), ("two-stage-tuned", "skinnet-tuned"), (TRUE_BOX, "two-stage"))


def _test_sets(results: Results) -> list[str]:
    others = [name for name in further_test_sets(results) if name != PAPERS_TEST_SET]
    return [PAPERS_TEST_SET, *others]


def images_per_split(results: Results) -> pd.DataFrame:
    """Table 1: the images in each split, as published and in this run."""
    table = []
    for name in ("ISIC 2017", "PH2"):
        counts = [number(reported("vesal-table-1", name, split), 0) for split in _SPLITS]
        table.append([f"{name} (published)", *counts])
    own = results["data"].iloc[0]
    table.append([f"{own['dataset']} (this run)", *own[_SPLITS]])

    # The scores are not asked if the record can tell, because this table is shown before they are renewed.
    if "test_sets" in results.record:
        given = {name: entry["images"] for name, entry in results.record["test_sets"].items()}
    else:
        given = {name: results.scores(name)["image_id"].nunique() for name in further_test_sets(results)}
    for name in dict.fromkeys([PAPERS_TEST_SET, *given]):
        title = title_of(name)
        count = str(given[name]) if name in given else f"needs {title}"
        table.append([f"{title} (this run)", BLANK, BLANK, count])
    return pd.DataFrame(table, columns=["dataset", *_SPLITS])


def _published_cell(name: str, metric: str) -> str:
    """For some scores, our source gives only a bound."""
    exact = reported("vesal-table-2", name, metric)
    if not np.isnan(exact):
        return f"{exact:g}"
    bound = reported("vesal-table-2", name, f"{metric} above")
    return NOT_AVAILABLE if np.isnan(bound) else f"> {bound:g}"


def _over_folds(rows: pd.DataFrame, metric: str) -> str:
    """The mean of the folds' means and, if there are several, their standard deviation."""
    folds = rows.groupby("fold")[metric].mean()
    return f"{folds.mean():.3f} ± {folds.std():.3f}" if len(folds) > 1 else number(folds.mean())


def _has_detector(method: str) -> bool:
    return method in METHODS and any(network.startswith("detector") for network in METHODS[method].networks)


def _scores_of(method: str, rows: pd.DataFrame) -> dict[str, str]:
    """The cells of Table 2 for one method's rows on one test set."""
    cells = {metric: _over_folds(rows, metric) for metric in NAMES}
    cells["JI interval"] = interval_of(rows.groupby("image_id")["JI"].mean())
    cells["no box"] = f"{int(rows['no_box'].sum())} of {len(rows)}" if _has_detector(method) else BLANK
    return cells


def segmentation(results: Results) -> pd.DataFrame:
    """Table 2: the five scores of every method of this paper's family, and its JI on each further test set."""
    table = []
    for name in ("SkinNet", "Faster-RCNN+SkinNet"):
        row = {"method": f"{name} (published)"}
        row |= {metric: _published_cell(name, metric) for metric in NAMES}
        table.append(row | {"JI interval": BLANK, "no box": BLANK})

    everything = results["segmentation"]
    for method in [*scored_methods(results, "vesal"), TRUE_BOX]:
        rows = everything[everything["method"] == method]
        row = {"method": method} | _scores_of(method, rows[rows["dataset"] == results.record["dataset"]])
        for name in _test_sets(results):
            title = title_of(name)
            theirs = rows[rows["dataset"] == name]
            row[f"JI on {title}"] = _over_folds(theirs, "JI") if len(theirs) else f"needs {title}"
        table.append(row)
    return pd.DataFrame(table).fillna(NOT_AVAILABLE)


def segmentation_elsewhere(results: Results) -> pd.DataFrame:
    """The rest of Table 2: all five scores on PH2, and on any other further test set."""
    everything = results["segmentation"]
    table = []
    for name in _test_sets(results):
        title = title_of(name)
        for method in [*scored_methods(results, "vesal"), TRUE_BOX]:
            rows = everything[(everything["method"] == method) & (everything["dataset"] == name)]
            cells = _scores_of(method, rows) if len(rows) else {"JI": f"needs {title}"}
            table.append({"test set": title, "method": method} | cells)
    return pd.DataFrame(table, columns=["test set", "method", *NAMES, "JI interval", "no box"]).fillna(BLANK)


def classifier_accuracy(rows: pd.DataFrame) -> pd.Series:
    """For each image, the share of its proposals that the RCNN calls right, by the rule that it was taught.

    Args:
        rows: Rows of the table `detections`, which lists each image's proposals as space-separated numbers.
    """
    shares = []
    for ious, scores in zip(rows["proposal_ious"], rows["proposal_scores"], strict=True):
        is_lesion = np.array(str(ious).split(), float) >= TRAINED_OVERLAP
        called_lesion = np.array(str(scores).split(), float) >= 0.5
        shares.append((is_lesion == called_lesion).mean())
    return pd.Series(shares, rows["image_id"], dtype=float)


def detection(results: Results) -> pd.DataFrame:
    """The detection accuracy of section 2, read as the share of good boxes and as the classifier's accuracy."""
    table = []
    for split, images in (("validation", "20% of training"), ("test", "10% of training")):
        value = f"{percent(reported('vesal-detection', split, 'accuracy'))} (reading unknown)"
        row = {"detector": "published", "images": images}
        row[f"boxes with IoU ≥ {PAPERS_OVERLAP}"] = value
        row[_CLASSIFIER] = value
        table.append(row)

    for (detector, dataset, split), rows in results["detections"].groupby(["detector", "dataset", "split"]):
        row = {"detector": detector, "images": f"{dataset} {split}"}
        row["mean IoU"] = with_interval(rows.groupby("image_id")["iou"].mean())
        for threshold in (PAPERS_OVERLAP, TRAINED_OVERLAP):
            row[f"boxes with IoU ≥ {threshold}"] = percent((rows["iou"] >= threshold).mean())
        row[_CLASSIFIER] = percent(classifier_accuracy(rows).mean())
        table.append(row)
    return pd.DataFrame(table).fillna(BLANK)


def depth(results: Results) -> pd.DataFrame:
    """The box IoU for each depth of the base network."""
    rows = results["depth"]
    schedule = [column for column in ("input", "epochs") if column in rows]  # format 1 does not record the input
    overlaps = rows.groupby(["base_stages", *schedule])["iou"]
    return overlaps.agg(with_interval).rename("box IoU on validation").reset_index()


def schedules(results: Results) -> pd.DataFrame:
    """How each network was trained, from its last epoch. Minutes and scores are means over the folds."""
    last_epochs = results["training"].groupby(["network", "fold"]).last()
    table = last_epochs.groupby("network").agg(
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
    """The mean JI of both crop-trained SkinNets, for each kind of box that they were given."""
    table = []
    for kind, rows in results["box_study"].groupby("box", sort=False):
        plain = rows[rows["network"] == "skinnet-crops"]
        tuned = rows[rows["network"] == "skinnet-crops-tuned"]
        table.append(
            {
                "box": kind,
                "box IoU": number(plain["iou"].mean()),
                "ellipse in the box": number(plain["JI_ellipse"].mean()),
                "SkinNet": number(plain["JI"].mean()),
                "SkinNet, scored in the box": number(plain["JI_in_box"].mean()),
                "tuned": number(tuned["JI"].mean()),
                "tuned, scored in the box": number(tuned["JI_in_box"].mean()),
            }
        )
    return pd.DataFrame(table)


def gain(rows: pd.DataFrame, method: str, over: str) -> pd.Series:
    """The JI of `method` less that of `over`, for each image in `rows`, which come from `Results.scores`."""
    by_method = rows.pivot(index="image_id", columns="method", values="JI").reindex(columns=[method, over])
    return by_method[method] - by_method[over]


def two_stage_gain(results: Results) -> pd.DataFrame:
    """What detecting first adds to the JI, and what a perfect detector would add, for each group of lesions."""
    table = []
    for name, rows in groups_of(results.scores()).items():
        row = {"lesions": name, "images": rows["image_id"].nunique()}
        for method, over in _COMPARISONS:
            row[f"{method} − {over}"] = with_interval(gain(rows, method, over), "+")
        table.append(row)
    return pd.DataFrame(table)
