"""The claims of Navarro et al."""

from functools import partial

import pandas as pd

from skinrepro.report import change_tables, navarro_tables
from skinrepro.report.cells import number, reported, with_interval
from skinrepro.report.verdicts import UNTESTED, Claim, Finding, beats, verdict
from skinrepro.runs.results import Results
from skinrepro.superpixels.settings import PUBLISHED

_OUR_SETTINGS = f"open settings are ours; {PUBLISHED.long_side} px working size"
_CHOSEN_ALPHA = reported("navarro-alpha", "chosen", "alpha")
_TUNING_ACCURACY = reported("navarro-alpha", "chosen", "AC")
_TINY_RECALL = 1e-9  # stands in for a mean recall of 0, which nothing can be divided by


def _lf_slic_scores(results: Results) -> pd.DataFrame:
    return results.scores().query("method == 'lf-slic'")


def _mean_jaccard(name: str, claimed: float, results: Results) -> Finding:
    jaccards = navarro_tables.proposed_sets(_lf_slic_scores(results))[name]["JI"]
    return Finding(with_interval(jaccards), _OUR_SETTINGS, verdict(jaccards, claimed))


def _tuning_accuracy(results: Results) -> Finding:
    rows = results["alpha"]
    accuracies = rows[rows["alpha"] == _CHOSEN_ALPHA]["AC"]
    return Finding(with_interval(accuracies), _OUR_SETTINGS, verdict(accuracies, _TUNING_ACCURACY))


def _closer_to_the_border(results: Results) -> Finding:
    rows = results["ablation"]
    sharpest = rows[rows["resolution"] == rows["resolution"].max()]
    recalls = sharpest.pivot_table(index="image_id", columns="variant", values="boundary_recall")
    advantage = recalls["LF-SLIC"] - recalls["plain SLIC"]
    return Finding(with_interval(advantage, "+"), "measured as boundary recall, on validation", beats(advantage))


def _deviation(results: Results) -> Finding:
    deviation = _lf_slic_scores(results)["JI"].std()
    return Finding(number(deviation), "their per-image scores are not available", UNTESTED)


def _gain_in_recall(other: str, claimed: float, results: Results) -> Finding:
    rows = navarro_tables.precision_recall(results)
    images = rows["images"].iloc[-1]  # the sharper copy, if there is one
    rows = rows[(rows["images"] == images) & (rows["distortion"] == "viewpoint")]
    recalls = rows.pivot(index="image_id", columns="features", values="recall").reindex(columns=["SP-SIFT", other])
    gain = (recalls["SP-SIFT"] - recalls[other]) / max(recalls[other].mean(), _TINY_RECALL)
    return Finding(with_interval(gain, "+"), f"the distortions' ranges are ours; {images}", verdict(gain, claimed))


def _diameter_error(results: Results) -> Finding:
    errors_mm = change_tables.growth_in_mm(results).query("pipeline == 'as published'")["error"]
    return Finding(with_interval(errors_mm), "simulated growth; its ten pairs are not public", UNTESTED)


def _jaccard_claim(name: str) -> Claim:
    claimed = reported("navarro-table-1", name, "JI")
    judge = partial(_mean_jaccard, name, claimed)
    return Claim(f"Navarro: LF-SLIC, JI of {name}", number(claimed), "navarro-table-1", judge)


def _recall_claim(other: str) -> Claim:
    claimed = reported("navarro-viewpoint", other, "recall gain percent") / 100
    text = f"Navarro: SP-SIFT's relative gain in recall over {other}, new viewpoint"
    return Claim(text, f"{claimed:+.3f}", "matching", partial(_gain_in_recall, other, claimed))


CLAIMS = (
    _jaccard_claim("Proposed-1"),
    _jaccard_claim("Proposed-2"),
    Claim(
        text=f"Navarro: accuracy in tuning, at α = {_CHOSEN_ALPHA}",
        published=number(_TUNING_ACCURACY),
        evidence="navarro-alpha",
        judge=_tuning_accuracy,
    ),
    Claim(
        text="Navarro: LF-SLIC follows the border better than SLIC",
        published="shown in Fig. 2",
        evidence="lf-slic-ablation",
        judge=_closer_to_the_border,
    ),
    Claim(
        text="Navarro: a lower deviation than the top five",
        published="shown in Fig. 6",
        evidence="navarro-table-1",
        judge=_deviation,
    ),
    _recall_claim("SIFT"),
    _recall_claim("SURF"),
    Claim(
        text="Navarro: error in diameter change, mm",
        published=number(reported("navarro-table-2", "overall", "error mm"), 2),
        evidence="navarro-table-2",
        judge=_diameter_error,
    ),
)
