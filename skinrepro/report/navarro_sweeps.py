"""The tables and the chart of the sweeps over the settings that Navarro et al. leave open."""

import pandas as pd
from matplotlib.figure import Figure

from skinrepro.experiments.readings import DESCRIPTOR_SUPERPIXELS, LABELLING, OURS
from skinrepro.report.cells import number, with_interval
from skinrepro.report.navarro_tables import with_recall
from skinrepro.report.style import panels
from skinrepro.runs.results import Results
from skinrepro.superpixels.settings import PUBLISHED

_READING = ["superpixels", *LABELLING]
_OUR_READING = (OURS, *(values[0] for values in LABELLING.values()))
_BEST_SHOWN = 3
_TINY_RECALL = 1e-9  # stands in for a mean recall of 0, which nothing can be divided by


def by_reading(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """One of LF-SLIC's scores, with a row for each image and a column for each reading."""
    return rows.pivot(index="image_id", columns=_READING, values=metric)


def recall_gains(results: Results) -> pd.DataFrame:
    """LF-SLIC's boundary recall less plain SLIC's, with a row for each image and a column for each setting."""
    return results["lf_slic_sweep"].pivot_table(index="image_id", columns="superpixels", values="recall_gain")


def _differences(reading: tuple) -> str:
    changed = [
        str(value) if name == "superpixels" else f"{name} {value}"
        for name, value, ours in zip(_READING, reading, _OUR_READING, strict=True)
        if value != ours
    ]
    return ", ".join(changed) or "none"


def lf_slic_readings(results: Results) -> pd.DataFrame:
    """The kit's reading, the best few, and the printed bound under each reading of σ."""
    jaccards = by_reading(results["lf_slic_sweep"], "JI")
    ranked = list(jaccards.mean().sort_values(ascending=False, kind="stable").index)
    ours = dict(zip(_READING, _OUR_READING, strict=True))
    printed = [tuple((ours | {"bound": "printed", "sigma": sigma}).values()) for sigma in LABELLING["sigma"]]
    table = []
    for reading in dict.fromkeys([_OUR_READING, *ranked[:_BEST_SHOWN], *printed]):
        rank = f"{ranked.index(reading) + 1} of {len(ranked)}"
        table.append([_differences(reading), rank, len(jaccards), with_interval(jaccards[reading])])
    return pd.DataFrame(table, columns=["differences from our reading", "rank", "images", "JI"])


def relative_gain(recalls: pd.Series, other: pd.Series) -> pd.Series:
    """Each image's gain in recall over another describer, as a share of that describer's mean."""
    return (recalls - other) / max(other.mean(), _TINY_RECALL)


def _recalls(results: Results) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By image: SP-SIFT's recall on each kind of superpixels, and the recall of SIFT and of SURF."""
    rows = with_recall(results["sp_sift_sweep"])
    is_sp_sift = rows["features"] == "SP-SIFT"
    own = rows[is_sp_sift].pivot_table(index="image_id", columns="superpixels", values="recall", sort=False)
    return own, rows[~is_sp_sift].pivot_table(index="image_id", columns="features", values="recall")


def gains_over(results: Results, other: str) -> pd.DataFrame:
    """SP-SIFT's relative gain over "SIFT" or "SURF", with a row for each image and a column for each setting."""
    own, others = _recalls(results)
    return own.apply(relative_gain, other=others[other])


def sp_sift_readings(results: Results) -> pd.DataFrame:
    """SP-SIFT's recall under a new viewpoint, and its gains, for each kind of superpixels."""
    own, others = _recalls(results)
    gains = {other: gains_over(results, other) for other in others}
    table = []
    for name in own:
        row = {"superpixels": name, "images": len(own), "recall": number(own[name].mean())}
        table.append(row | {f"gain over {other}": with_interval(gain[name], "+") for other, gain in gains.items()})
    return pd.DataFrame(table)


def recall_by_count(results: Results) -> Figure:
    """SP-SIFT's recall against the number of superpixels, between those of SIFT and SURF."""
    own, others = _recalls(results)
    counts = {
        name: changes.get("n_segments", PUBLISHED.n_segments)
        for name, changes in DESCRIPTOR_SUPERPIXELS.items()
        if set(changes) <= {"n_segments"}
    }
    figure, (ax,) = panels(size=(6, 3.2))
    ax.plot(list(counts.values()), own[list(counts)].mean(), "o-", label="SP-SIFT")
    for other, style in zip(others, ("--", ":"), strict=True):
        ax.axhline(others[other].mean(), color="k", linestyle=style, label=other)
    ax.set(xlabel="superpixels", ylabel="mean recall, new viewpoint", xscale="log", ylim=(0, 1))
    ax.set_xticks(list(counts.values()), list(map(str, counts.values())))
    ax.minorticks_off()
    ax.legend(loc="upper right", ncols=3)
    return figure
