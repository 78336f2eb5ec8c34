"""Tables that set all methods side by side, and tables about the kit's own."""

import numpy as np
import pandas as pd

from skinrepro.data.catalogue import title_of
from skinrepro.imaging.scores import THRESHOLD
from skinrepro.methods import METHODS
from skinrepro.report.cells import count_of, groups_of, number, with_interval
from skinrepro.report.sources import further_test_sets
from skinrepro.report.vesal_tables import TRUE_BOX
from skinrepro.runs.results import Results

TRUSTED_CONFIDENCE = 0.85  # below this, the manual asks for a look at the overlay
_FEWEST_TO_CORRELATE = 3


def all_methods(results: Results) -> pd.DataFrame:
    """The mean scores of every method, best first, with its JI on each further test set."""
    scores = results.scores()
    elsewhere = {name: results.scores(name).groupby("method")["JI"].mean() for name in further_test_sets(results)}
    table = []
    for method in scores.groupby("method")["JI"].mean().sort_values(ascending=False).index:
        rows = scores[scores["method"] == method]
        row = {"method": method, "JI": with_interval(rows["JI"])}
        row |= {metric: number(rows[metric].mean()) for metric in ("DC", "AC", "SE", "SP", "TJI")}
        for name, means in elsewhere.items():
            row[f"JI on {title_of(name)}"] = number(means.get(method, np.nan))
        table.append(row)
    return pd.DataFrame(table)


def by_lesion(results: Results) -> pd.DataFrame:
    """The mean JI of every method, a user's own included, for each group of lesions."""
    scores = results.scores()
    scores = scores[scores["method"] != TRUE_BOX]
    groups = groups_of(scores) | {"touching the frame": scores[scores["touches_frame"]]}
    table = []
    for name, rows in groups.items():
        if len(rows):
            means = rows.groupby("method")["JI"].mean()
            table.append({"lesions": name, "images": rows["image_id"].nunique(), **means.map(number)})
    return pd.DataFrame(table)


def confidence(results: Results) -> pd.DataFrame:
    """How well a low confidence picks out poor masks, for the registered methods that have validation scores."""
    held_out = results["held_out"]
    rows = held_out
    if "segmentation" in results:
        rows = pd.concat([held_out, results.scores().assign(split="test")])
    rows = rows[rows["method"].isin(held_out["method"]) & rows["method"].isin(METHODS)]

    table = []
    for (method, split), own in rows.groupby(["method", "split"]):
        is_poor = own["JI"] < THRESHOLD
        ranks = own["confidence"].rank(pct=True)
        correlation = ranks.corr(own["JI"].rank()) if len(own) >= _FEWEST_TO_CORRELATE else np.nan
        table.append(
            {
                "method": method,
                "images": split,
                "JI": number(own["JI"].mean()),
                "rank correlation": number(correlation, 2),
                "poor, least confident fifth": count_of(is_poor[ranks <= 1 / 5]),
                "poor, most confident half": count_of(is_poor[ranks > 1 / 2]),
            }
        )
    return pd.DataFrame(table)


def plain_skin(results: Results) -> pd.DataFrame:
    """How often each method outlines something on skin without a lesion."""
    table = []
    for method, rows in results["plain_skin"].groupby("method"):
        is_trusted = rows["confidence"] >= TRUSTED_CONFIDENCE
        table.append(
            {
                "method": method,
                "outlined": count_of(rows["outlined"]),
                f"with a confidence of {TRUSTED_CONFIDENCE} or more": count_of(rows["outlined"] & is_trusted),
            }
        )
    return pd.DataFrame(table)


def other_sizes(results: Results) -> pd.DataFrame:
    """The JI of an image as it is and from a 256×192 copy, and how well its two masks agree."""
    table = []
    for (copy, method), rows in results["sizes"].groupby(["copy", "method"]):
        table.append(
            {
                "copy": copy,
                "method": method,
                "images": len(rows),
                "JI as it is": number(rows["JI"].mean()),
                "JI from 256×192": number(rows["JI_at_256"].mean()),
                "agreement: mean": number(rows["agreement"].mean()),
                "median": number(rows["agreement"].median()),
            }
        )
    return pd.DataFrame(table)
