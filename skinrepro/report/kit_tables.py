"""Tables about the kit's own methods."""

import pandas as pd

from skinrepro.imaging.scores import THRESHOLD
from skinrepro.report.cells import count_of, number, with_interval
from skinrepro.report.vesal_tables import groups_of
from skinrepro.runs.results import Results


def all_methods(results: Results) -> pd.DataFrame:
    scores = results.scores()
    order = scores.groupby("method")["JI"].mean().sort_values(ascending=False).index
    return pd.DataFrame(
        {"method": method, "JI": with_interval(rows["JI"])}
        | {name: number(rows[name].mean()) for name in ("DC", "AC", "SE", "SP", "TJI")}
        for method in order
        for rows in [scores[scores["method"] == method]]
    )


def by_lesion(results: Results) -> pd.DataFrame:
    scores = results.scores().query("method in ('default', 'two-stage-tuned', 'lf-slic-refined', 'lf-slic')")
    groups = groups_of(scores) | {"touching the frame": scores[scores["touches_frame"]]}
    return pd.DataFrame(
        {
            "lesions": name,
            "images": rows["image_id"].nunique(),
            **rows.groupby("method")["JI"].mean().map(number),
        }
        for name, rows in groups.items()
        if len(rows)
    )


def confidence(results: Results) -> pd.DataFrame:
    rows, table = pd.concat([results["held_out"], results.scores().assign(split="test")]), []
    for (method, split), own in rows.query("method in ('default', 'lf-slic-refined')").groupby(["method", "split"]):
        poor, ranks = own["JI"] < THRESHOLD, own["confidence"].rank(pct=True)
        row = {"method": method, "images": split, "JI": number(own["JI"].mean())}
        row["rank correlation"] = number(ranks.corr(own["JI"].rank()) if len(own) > 2 else float("nan"), 2)
        table.append(
            row
            | {
                "poor, least confident fifth": count_of(poor[ranks <= 0.2]),
                "poor, most confident half": count_of(poor[ranks > 0.5]),
            }
        )
    return pd.DataFrame(table)


def plain_skin(results: Results) -> pd.DataFrame:
    return pd.DataFrame(
        {"method": method, "outlined": count_of(rows["outlined"])}
        | {"with a confidence of 0.85 or more": count_of(rows["outlined"] & (rows["confidence"] >= 0.85))}
        for method, rows in results["plain_skin"].groupby("method")
    )


def other_sizes(results: Results) -> pd.DataFrame:
    return pd.DataFrame(
        {"copy": copy, "method": method, "images": len(rows), "JI as it is": number(rows["JI"].mean())}
        | {
            "JI from 256×192": number(rows["JI_at_256"].mean()),
            "agreement: mean": number(rows["agreement"].mean()),
        }
        | {"median": number(rows["agreement"].median())}
        for (copy, method), rows in results["sizes"].groupby(["copy", "method"])
    )
