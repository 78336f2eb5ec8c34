"""The tables about change between visits: simulated growth, real repeats and follow-up pairs."""

import pandas as pd

from skinrepro.data.manifests import published
from skinrepro.experiments.change import ASSUMED_MM
from skinrepro.report.cells import count_of, number, percent, reported
from skinrepro.runs.results import Results

PIGMENTED = ("nv", "mel", "nevus", "melanoma")


def growth_in_mm(results: Results) -> pd.DataFrame:
    rows = results["growth"]
    rows = rows.assign(true=rows["true_percent"] * ASSUMED_MM / 100, estimate=rows["percent"] * ASSUMED_MM / 100)
    return rows.assign(error=(rows["estimate"] - rows["true"]).abs())


def evolution(results: Results) -> pd.DataFrame:
    columns = {"true mm": "true", "estimated mm": "estimate", "error mm": "error", "matches": "matches"}
    table = [
        {"pipeline": "published (10 real pairs)", "category": name}
        | {c: number(reported("navarro-table-2", name, c), 2) for c in columns}
        for name in published().query("item == 'navarro-table-2'")["row"].unique()
    ]
    for pipeline, rows in growth_in_mm(results).groupby("pipeline"):
        for category, own in [*rows.groupby("category", sort=False), ("overall", rows)]:
            measured = own[own["estimate"].notna()]
            row = {"pipeline": f"{pipeline} (simulated)", "category": category}
            row |= {name: number(measured[column].mean(), 2) for name, column in columns.items()}
            table.append(
                row
                | {
                    "median error mm": number(measured["error"].median(), 2),
                    "measured": count_of(own["estimate"].notna()),
                }
            )
    return pd.DataFrame(table).fillna("–")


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
    rows, table = results["growth"].query("category == 'short time'"), []
    for pipeline, own in rows.groupby("pipeline"):
        for name, part in [("all", own), *own.groupby("growth"), *own.groupby("half")]:
            table.append(
                {
                    "pipeline": pipeline,
                    "cases": name,
                    **_errors(part, part["true_percent"]),
                    "reported under 10%": (part["percent"] < 10).sum(),
                }
            )
    return pd.DataFrame(table)


def repeats(results: Results) -> pd.DataFrame:
    table, has_strangers = [], "strangers" in results
    for (pipeline, half), rows in results["repeats"].groupby(["pipeline", "half"]):
        pigmented = rows[rows["diagnosis"].isin(PIGMENTED)] if rows["diagnosis"].notna().any() else rows
        row = {
            "pipeline": pipeline,
            "half": half,
            "registered": count_of(rows["registered"]),
            **_errors(pigmented, 0.0),
        }
        if pipeline == "compare":
            row["likeness: median, lowest"] = (
                f"{number(rows['likeness'].median(), 2)}, {number(rows['likeness'].min(), 2)}"
            )
        if pipeline == "compare" and has_strangers:
            row["different lesions accepted"] = count_of(results["strangers"].query("half == @half")["registered"])
        table.append(row)
    return pd.DataFrame(table).fillna("–")


def follow_ups(results: Results) -> pd.DataFrame:
    rows = results["follow_ups"]
    rows["error_mm"] = (rows["change_mm"] - rows["true_change_mm"]).abs()
    numbers = {
        name.replace("_", " "): rows[name].map(lambda v: number(v, 2))
        for name in ("percent", "change_mm", "true_change_mm", "error_mm")
    }
    return rows[["before", "after", "pipeline", "matches"]].assign(**numbers)
