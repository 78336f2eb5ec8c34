"""Tables that set all methods side by side, and tables about the kit's own."""

from itertools import product

import numpy as np
import pandas as pd

from skinrepro.data.catalogue import title_of
from skinrepro.experiments.follow_ups import also_in_training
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
    is_shared = scores["image_id"].isin(also_in_training())
    if is_shared.any():
        groups["not also in the training set"] = scores[~is_shared]
    table = []
    for name, rows in groups.items():
        if len(rows):
            means = rows.groupby("method")["JI"].mean()
            table.append({"lesions": name, "images": rows["image_id"].nunique(), **means.map(number)})
    return pd.DataFrame(table)


def _unseen_sets(results: Results) -> dict[str, pd.DataFrame]:
    """The rows of the validation images and of each test set, by the set's title."""
    sets = {"validation": results["held_out"]}
    if "segmentation" in results:
        sets["test"] = results.scores()
        sets |= {title_of(name): results.scores(name) for name in further_test_sets(results)}
    return sets


def confidence(results: Results) -> pd.DataFrame:
    """Whether the confidence is the JI to expect, and picks out poor masks; for the methods with validation scores."""
    methods = [name for name in METHODS if name in set(results["held_out"]["method"])]
    table = []
    for method, (images, rows) in product(methods, _unseen_sets(results).items()):
        own = rows[rows["method"] == method]
        if own.empty:
            continue
        is_poor = own["JI"] < THRESHOLD
        is_doubted = own["confidence"] < TRUSTED_CONFIDENCE
        correlation = own["confidence"].rank().corr(own["JI"].rank()) if len(own) >= _FEWEST_TO_CORRELATE else np.nan
        table.append(
            {
                "method": method,
                "images": images,
                "JI": number(own["JI"].mean()),
                "mean confidence": number(own["confidence"].mean()),
                "rank correlation": number(correlation, 2),
                f"poor masks under {TRUSTED_CONFIDENCE}": count_of(is_doubted[is_poor]),
                f"other masks under {TRUSTED_CONFIDENCE}": count_of(is_doubted[~is_poor]),
            }
        )
    return pd.DataFrame(table)


def two_outlines(results: Results) -> pd.DataFrame:
    """The shipped model's outlines on each test set: their JI, their diameters' error, and the lesions they missed."""
    table = []
    for dataset in (results.record["dataset"], *further_test_sets(results)):
        scores = results.scores(dataset)
        for method, rows in scores[scores["method"].isin(["default", "tight"])].groupby("method"):
            true_share = rows["lesion_share"]
            found_share = rows["SE"] * true_share + (1 - rows["SP"]) * (1 - true_share)
            error = 100 * (np.sqrt(found_share / true_share) - 1)
            table.append(
                {
                    "images": title_of(dataset),
                    "method": method,
                    "JI": with_interval(rows["JI"]),
                    "diameter error, %: 10th percentile": number(error.quantile(0.1), 1),
                    "median": number(error.median(), 1),
                    "90th": number(error.quantile(0.9), 1),
                    "no lesion found": count_of(found_share == 0),
                    "outlined, with a confidence of 0": count_of((found_share > 0) & (rows["confidence"] == 0)),
                }
            )
    return pd.DataFrame(table)


def other_pictures(results: Results) -> pd.DataFrame:
    """The statuses that pictures of other things get."""
    statuses = results["other_pictures"].groupby("status")["picture"]
    return statuses.agg(pictures="size", which=", ".join).reset_index()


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
