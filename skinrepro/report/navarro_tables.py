"""The tables of Navarro et al. on segmentation and matching."""

import pandas as pd

from skinrepro.data.manifests import published
from skinrepro.report.cells import BLANK, number, reported, with_interval
from skinrepro.report.items import scored_methods
from skinrepro.runs.results import Results


def proposed_sets(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """One method's scores on the paper's two test sets: every image, and those whose lesion is wholly in view."""
    return {"Proposed-1": rows, "Proposed-2": rows[~rows["touches_frame"]]}


def _scores_row(name: str, rows: pd.DataFrame) -> dict[str, str]:
    return {
        "method": name,
        "JI": with_interval(rows["JI"]),
        "DC": number(rows["DC"].mean()),
        "AC": number(rows["AC"].mean()),
        "images": str(len(rows)),
    }


def segmentation(results: Results) -> pd.DataFrame:
    """Table I: the published rows, every method of this paper's family, and the baselines that give them a scale."""
    table = []
    for name in published().query("item == 'navarro-table-1'")["row"].unique():
        values = {metric: number(reported("navarro-table-1", name, metric)) for metric in ("JI", "DC", "AC")}
        table.append({"method": f"{name} (published)", **values})

    scores = results.scores()
    for method in scored_methods(results, "navarro"):
        for name, rows in proposed_sets(scores[scores["method"] == method]).items():
            table.append(_scores_row(f"{method}, as {name}", rows))
    for method in scored_methods(results, "baseline"):
        table.append(_scores_row(method, scores[scores["method"] == method]))
    return pd.DataFrame(table).fillna(BLANK)


def ablation(results: Results) -> pd.DataFrame:
    """Each variant of LF-SLIC at each resolution, with its paired difference from LF-SLIC itself."""
    table = []
    for resolution, rows in results["ablation"].groupby("resolution"):
        jaccards = rows.pivot_table(index="image_id", columns="variant", values="JI")
        for variant, own in rows.groupby("variant", sort=False):
            difference = jaccards[variant] - jaccards["LF-SLIC"]
            table.append(
                {
                    "long side": resolution,
                    "variant": variant,
                    "superpixels": number(own["superpixels"].mean(), 0),
                    "boundary recall": number(own["boundary_recall"].mean()),
                    "best JI": number(own["best_JI"].mean()),
                    "JI": number(own["JI"].mean()),
                    "JI − LF-SLIC's": BLANK if variant == "LF-SLIC" else with_interval(difference, "+"),
                }
            )
    return pd.DataFrame(table)


def precision_recall(results: Results) -> pd.DataFrame:
    """The table `matching`, with each image's precision and recall, and with the largest images first."""
    sets = [rows for _, rows in results["matching"].groupby("images", sort=False)]  # they are stored last
    return with_recall(pd.concat(reversed(sets)))


def sharpest_matches(results: Results) -> pd.DataFrame:
    """The rows of `precision_recall` on the set of the largest images."""
    rows = precision_recall(results)
    return rows[rows["images"] == rows["images"].iloc[0]]


def with_recall(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of the counts TP, FP and FN, with their precision and recall.

    Precision is undefined (NaN) without a match. An image without a feature has a recall of 0.
    """
    precision = rows["TP"] / (rows["TP"] + rows["FP"])
    recall = rows["TP"] / (rows["TP"] + rows["FN"])
    return rows.assign(precision=precision, recall=recall.fillna(0))


def matching(results: Results) -> pd.DataFrame:
    """The values of Fig. 8, with a column for each kind of feature."""
    groups = precision_recall(results).groupby(["images", "distortion", "features"], sort=False)
    means = groups[["precision", "recall"]].mean()
    cells = means["precision"].map(number) + " / " + means["recall"].map(number)
    return cells.unstack(sort=False).reset_index()
