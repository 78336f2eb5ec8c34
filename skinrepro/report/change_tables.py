"""The tables about change between visits: simulated growth, real repeats, painted changes and follow-ups."""

import pandas as pd

from skinrepro.change.result import CHANGED, NO_CHANGE_SEEN, NOT_ASSESSED
from skinrepro.data.manifests import published
from skinrepro.experiments.change import ASSUMED_MM
from skinrepro.experiments.painted import CLEARLY_VISIBLE
from skinrepro.report.cells import BLANK, count_of, number, percent, reported
from skinrepro.runs.results import Results

PIGMENTED = ("nv", "mel", "nevus", "melanoma")
_TABLE_2_COLUMNS = {"true mm": "true", "estimated mm": "estimate", "error mm": "error", "matches": "matches"}


def growth_in_mm(results: Results) -> pd.DataFrame:
    """The rows on simulated growth, with the columns `true`, `estimate` and `error` in millimetres."""
    rows = results["growth"]
    true = rows["true_percent"] * ASSUMED_MM / 100
    estimate = rows["percent"] * ASSUMED_MM / 100
    return rows.assign(true=true, estimate=estimate, error=(estimate - true).abs())


def evolution(results: Results) -> pd.DataFrame:
    """Navarro's Table II: the published rows, and each pipeline's on simulated growth."""
    table = []
    for category in published().query("item == 'navarro-table-2'")["row"].unique():
        row = {"pipeline": "published (10 real pairs)", "category": category}
        for heading in _TABLE_2_COLUMNS:
            row[heading] = number(reported("navarro-table-2", category, heading), 2)
        table.append(row)

    for pipeline, rows in growth_in_mm(results).groupby("pipeline"):
        for category, own in [*rows.groupby("category", sort=False), ("overall", rows)]:
            measured = own[own["estimate"].notna()]
            row = {"pipeline": f"{pipeline} (simulated)", "category": category}
            for heading, column in _TABLE_2_COLUMNS.items():
                row[heading] = number(measured[column].mean(), 2)
            row["median error mm"] = number(measured["error"].median(), 2)
            row["measured"] = count_of(own["estimate"].notna())
            table.append(row)
    return pd.DataFrame(table).fillna(BLANK)


def _errors(rows: pd.DataFrame, truth: pd.Series | float) -> dict[str, str]:
    error = (rows["percent"] - truth).abs()
    covered = (error <= rows["uncertainty"])[rows["uncertainty"].notna()]
    return {
        "measured": count_of(error.notna()),
        "median error": number(error.median(), 1),
        "90th percentile": number(error.quantile(0.9), 1),
        "within the uncertainty": percent(covered.mean(), 0),
    }


def growth_by_kind(results: Results) -> pd.DataFrame:
    """The errors on the paper's middle amount of growth, by its kind and by half."""
    table = []
    for pipeline, rows in results["growth"].query("category == 'short time'").groupby("pipeline"):
        for name, own in [("all", rows), *rows.groupby("growth"), *rows.groupby("half")]:
            row = {"pipeline": pipeline, "cases": name} | _errors(own, own["true_percent"])
            table.append(row | {"reported under 10%": (own["percent"] < 10).sum()})
    return pd.DataFrame(table)


def repeats(results: Results) -> pd.DataFrame:
    """Registration and false change on real pairs in which nothing grew."""
    table = []
    for (pipeline, half), rows in results["repeats"].groupby(["pipeline", "half"]):
        pigmented = rows[rows["diagnosis"].isin(PIGMENTED)] if rows["diagnosis"].notna().any() else rows
        row = {"pipeline": pipeline, "half": half, "registered": count_of(rows["registered"])}
        row |= _errors(pigmented, 0.0)
        if pipeline == "compare":
            likeness = rows["likeness"]
            row["likeness: median, lowest"] = f"{number(likeness.median(), 2)}, {number(likeness.min(), 2)}"
            if "strangers" in results:
                strangers = results["strangers"]
                row["different lesions accepted"] = count_of(strangers[strangers["half"] == half]["registered"])
        table.append(row)
    return pd.DataFrame(table).fillna(BLANK)


def _findings(rows: pd.DataFrame) -> dict[str, str]:
    return {finding: count_of(rows["finding"] == finding) for finding in (CHANGED, NO_CHANGE_SEEN, NOT_ASSESSED)}


def repeat_findings(results: Results) -> pd.DataFrame:
    """What `compare` said of real pairs in which nothing changed, whatever their diagnosis."""
    rows = results["repeats"].query("pipeline == 'compare'")
    if "finding" not in rows:
        return pd.DataFrame({"half": ["These rows have no findings. Run 07_lesion_change.ipynb again."]})
    table = []
    for half, own in rows.groupby("half"):
        same = count_of(own["finding"] == own["finding_when_swapped"])
        table.append({"half": half} | _findings(own) | {"the same when swapped": same})
    return pd.DataFrame(table)


def _wrong_way(rows: pd.DataFrame) -> pd.Series:
    """Growth reported as shrinkage, or a loss as growth, by more than the stated uncertainty."""
    opposite = rows["percent"] * rows["true_percent"] < 0
    return opposite & (rows["percent"].abs() > rows["uncertainty"])


def painted(results: Results) -> pd.DataFrame:
    """What `compare` said of clearly visible painted changes, by half and kind."""
    rows = results["painted"]
    table = []
    for half, of_half in rows[rows["strength"] >= CLEARLY_VISIBLE].groupby("half"):
        for kind, own in [*of_half.groupby("kind"), ("all", of_half)]:
            sized = own[own["percent"].notna()]
            covered = (sized["percent"] - sized["true_percent"]).abs() <= sized["uncertainty"]
            row = {"half": half, "change": kind, "registered": count_of(own["registered"])}
            row |= _findings(own[own["registered"]])
            row["size the wrong way"] = str(_wrong_way(own).sum())
            row["sizes within their uncertainty"] = count_of(covered) if len(sized) else BLANK
            table.append(row)
    return pd.DataFrame(table)


def isic_follow_ups(results: Results) -> pd.DataFrame:
    """Each of ISIC 2017's follow-up pairs, with every pipeline's change and its zoom against the ruler's."""
    table = []
    for (lesion, before, after), rows in results["isic_follow_ups"].groupby(
        ["lesion_id", "before", "after"], sort=False
    ):
        ours = rows[rows["pipeline"] == "compare"].iloc[0]
        row = {"lesion": lesion, "images": f"{before}, {after}", "model-labelled": ours["model_label"]}
        row["compare's finding"] = ours["changes"] if ours["finding"] == CHANGED else ours["finding"]
        for _, own in rows.iterrows():
            row[f"{own['pipeline']}: diameter, %"] = number(own["percent"], 1)
            row[f"{own['pipeline']}: zoom off the ruler's, %"] = number(100 * (own["zoom"] / own["ruler_zoom"] - 1), 1)
        table.append(row)
    return pd.DataFrame(table)


def follow_ups(results: Results) -> pd.DataFrame:
    """Every pipeline on a user's own pairs, beside the true change where it was given."""
    rows = results["follow_ups"]
    rows["error_mm"] = (rows["change_mm"] - rows["true_change_mm"]).abs()
    table = rows[["before", "after", "pipeline", "matches"]].copy()
    for column in ("percent", "change_mm", "true_change_mm", "error_mm"):
        table[column.replace("_", " ")] = rows[column].map(lambda value: number(value, 2))
    return table
