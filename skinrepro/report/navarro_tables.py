"""The tables of Navarro et al. on segmentation and matching."""

import pandas as pd

from skinrepro.data.manifests import published
from skinrepro.report.cells import number, reported, with_interval
from skinrepro.runs.results import Results


def segmentation(results: Results) -> pd.DataFrame:
    names = published().query("item == 'navarro-table-1'")["row"].unique()
    table = [
        {"method": f"{name} (published)"}
        | {m: number(reported("navarro-table-1", name, m)) for m in ("JI", "DC", "AC")}
        for name in names
    ]
    scores = results.scores()
    for method in ("lf-slic", "lf-slic-refined", "otsu", "threshold"):
        rows = scores[scores["method"] == method]
        parts = (
            {", as Proposed-1": rows, ", as Proposed-2": rows[~rows["touches_frame"]]} if "lf" in method else {"": rows}
        )
        for label, part in parts.items():
            row = {"method": method + label, "JI": with_interval(part["JI"]), "images": str(len(part))}
            table.append(row | {metric: number(part[metric].mean()) for metric in ("DC", "AC")})
    return pd.DataFrame(table).fillna("–")


def ablation(results: Results) -> pd.DataFrame:
    table = []
    for resolution, rows in results["ablation"].groupby("resolution"):
        wide = rows.pivot_table(index="image_id", columns="variant", values="JI")
        for variant, own in rows.groupby("variant", sort=False):
            row = {
                "long side": resolution,
                "variant": variant,
                "superpixels": number(own["superpixels"].mean(), 0),
            }
            row |= {name.replace("_", " "): number(own[name].mean()) for name in ("boundary_recall", "best_JI", "JI")}
            table.append(
                row
                | {
                    "JI − LF-SLIC's": with_interval(wide[variant] - wide["LF-SLIC"], "+")
                    if variant != "LF-SLIC"
                    else "–"
                }
            )
    return pd.DataFrame(table)


def precision_recall(results: Results) -> pd.DataFrame:
    """Per image. Precision is undefined without a match; an image with no feature has a recall of 0."""
    rows = results["matching"]
    return rows.assign(
        precision=rows["TP"] / (rows["TP"] + rows["FP"]),
        recall=(rows["TP"] / (rows["TP"] + rows["FN"])).fillna(0),
    )


def matching(results: Results) -> pd.DataFrame:
    means = (
        precision_recall(results)
        .groupby(["images", "distortion", "features"], sort=False)[["precision", "recall"]]
        .mean()
    )
    cells = means["precision"].map(number) + " / " + means["recall"].map(number)
    return cells.unstack(sort=False).reset_index()
