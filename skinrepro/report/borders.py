"""The report's table of how closely each method follows the true border."""

import pandas as pd

from skinrepro.imaging import boundaries
from skinrepro.report.cells import number, with_interval
from skinrepro.report.items import ALL_FAMILIES, Item
from skinrepro.runs.results import Results


def border_scores(results: Results) -> pd.DataFrame:
    """Each method's border scores on the test images, best first. Rows without those columns give dashes."""
    scores = results.scores().reindex(columns=["method", *boundaries.NAMES])
    best_first = scores.groupby("method")["BF"].mean().sort_values(ascending=False).index
    table = []
    for method in best_first:
        rows = scores[scores["method"] == method]
        table.append(
            {
                "method": method,
                "BF": with_interval(rows["BF"]),
                "HD95": with_interval(rows["HD95"]),
                "median HD95": number(rows["HD95"].dropna().median()),
                "ASD": with_interval(rows["ASD"]),
                "median ASD": number(rows["ASD"].dropna().median()),
            }
        )
    return pd.DataFrame(table)


ITEM = Item(
    "table",
    "How closely each method follows the border",
    border_scores,
    f"BF is the F-score of the border pixels within {boundaries.TOLERANCE_PERCENT}% of the picture's diagonal of the "
    "other border; higher is better. HD95 and ASD are the 95th percentile and the mean of the distances between the "
    "borders, in per cent of the diagonal; lower is better. An empty mask counts as 100, so the medians stand beside "
    "the means. A dash means that the method's rows hold no border scores; running its notebook again adds them.",
    families=ALL_FAMILIES,
)
