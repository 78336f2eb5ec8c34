"""The claims of Navarro et al."""

from functools import partial

import pandas as pd

from skinrepro.report import change_tables, navarro_sweeps, navarro_tables
from skinrepro.report.cells import number, reported, with_interval
from skinrepro.report.verdicts import UNTESTED, Claim, Finding, verdict
from skinrepro.runs.results import Results
from skinrepro.superpixels.settings import PUBLISHED

_OUR_SETTINGS = f"open settings are ours; {PUBLISHED.long_side} px working size"
_CHOSEN_ALPHA = reported("navarro-alpha", "chosen", "alpha")
_TUNING_ACCURACY = reported("navarro-alpha", "chosen", "AC")


def _judged(
    values: pd.Series, claimed: float | None, differences: str, sweep: pd.DataFrame | None, sign: str = ""
) -> Finding:
    """The finding on a claim that rests on open settings, with the best that any reading of them gave."""
    ours = with_interval(values, sign)
    if sweep is not None and not sweep.empty:
        best = sweep[sweep.mean().idxmax()]
        ours += f"; best of {sweep.shape[1]} readings, on validation, {with_interval(best, sign)}"
    return Finding(ours, differences, verdict(values, claimed, sweep=sweep))


def _lf_slic_scores(results: Results) -> pd.DataFrame:
    return results.scores().query("method == 'lf-slic'")


def _mean_jaccard(name: str, claimed: float, results: Results) -> Finding:
    jaccards = navarro_tables.proposed_sets(_lf_slic_scores(results))[name]["JI"]
    sweep = None
    if "lf_slic_sweep" in results:
        sweep = navarro_sweeps.by_reading(navarro_tables.proposed_sets(results["lf_slic_sweep"])[name], "JI")
    return _judged(jaccards, claimed, _OUR_SETTINGS, sweep)


def _tuning_accuracy(results: Results) -> Finding:
    rows = results["alpha"]
    accuracies = rows[rows["alpha"] == _CHOSEN_ALPHA]["AC"]
    sweep = navarro_sweeps.by_reading(results["lf_slic_sweep"], "AC") if "lf_slic_sweep" in results else None
    return _judged(accuracies, _TUNING_ACCURACY, _OUR_SETTINGS, sweep)


def _closer_to_the_border(results: Results) -> Finding:
    rows = results["ablation"]
    sharpest = rows[rows["resolution"] == rows["resolution"].max()]
    recalls = sharpest.pivot_table(index="image_id", columns="variant", values="boundary_recall")
    advantage = recalls["LF-SLIC"] - recalls["plain SLIC"]
    sweep = navarro_sweeps.recall_gains(results) if "lf_slic_sweep" in results else None
    return _judged(advantage, None, "measured as boundary recall, on validation", sweep, sign="+")


def _deviation(results: Results) -> Finding:
    deviation = _lf_slic_scores(results)["JI"].std()
    return Finding(number(deviation), "their per-image scores are not available", UNTESTED)


def _gain_in_recall(other: str, claimed: float, results: Results) -> Finding:
    rows = navarro_tables.sharpest_matches(results)
    images = rows["images"].iloc[0]
    rows = rows[rows["distortion"] == "viewpoint"]
    recalls = rows.pivot(index="image_id", columns="features", values="recall").reindex(columns=["SP-SIFT", other])
    gain = navarro_sweeps.relative_gain(recalls["SP-SIFT"], recalls[other])
    sweep = navarro_sweeps.gains_over(results, other) if "sp_sift_sweep" in results else None
    return _judged(gain, claimed, f"the distortions' ranges are ours; {images}", sweep, sign="+")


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
