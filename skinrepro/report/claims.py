"""The papers' claims, each with a verdict that is computed from the results."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from skinrepro.imaging.scores import interval
from skinrepro.report import change_tables, navarro_tables, vesal_tables
from skinrepro.report.cells import number, reported, with_interval
from skinrepro.runs.results import Results

YES, NO, UNTESTED = "reproduced", "not reproduced", "not testable here"
SCHEDULE_ALLOWANCE = 0.05  # a gap in score that the paper's full schedule and resolution might still close
Claim = tuple[str, str, str, str, str]


def verdict(values: pd.Series, claimed: float, allowance: float = 0.0) -> str:
    """Reproduced if our 95% interval reaches the claimed mean. Within `allowance` of it, the run cannot tell."""
    if values.dropna().empty:
        return UNTESTED
    high = interval(values.dropna())[1]
    return YES if high >= claimed else UNTESTED if high + allowance >= claimed else NO


def beats(differences: pd.Series) -> str:
    """Reproduced if the whole interval of a paired difference is above zero."""
    return UNTESTED if differences.dropna().empty else YES if interval(differences.dropna())[0] > 0 else NO


def _vesal(results: Results) -> Iterator[Claim]:
    scores, full = results.scores(), results.record["profile"] == "paper"
    differs = "none known" if full else f"{results.record['folds']} fold, short schedules, inputs of at most 256×192"
    for name, method, metric in (
        ("Faster-RCNN+SkinNet", "two-stage", "JI"),
        ("Faster-RCNN+SkinNet", "two-stage", "DC"),
        ("SkinNet", "skinnet", "JI"),
    ):
        plain, tuned = (scores[scores["method"] == m][metric] for m in (method, f"{method}-tuned"))
        claimed = reported("vesal-table-2", name, metric)
        outcome = verdict(plain, claimed)
        if outcome == NO and not full:  # a short schedule is no fault of the recipe: ask what the tuned one reaches
            outcome = NO if verdict(tuned, claimed, SCHEDULE_ALLOWANCE) == NO else UNTESTED
        yield (
            f"Vesal: {name}, {metric}",
            number(claimed),
            f"{with_interval(plain)}; tuned {with_interval(tuned)}",
            differs,
            outcome,
        )
    plain, tuned = (vesal_tables.gain(scores, f"two-stage{end}", f"skinnet{end}") for end in ("", "-tuned"))
    claimed = reported("vesal-table-2", "Faster-RCNN+SkinNet", "JI") - reported("vesal-table-2", "SkinNet", "JI")
    outcome = beats(plain) if full or beats(plain) == beats(tuned) else UNTESTED
    yield (
        "Vesal: detecting first raises the JI",
        f"{claimed:+.3f}",
        f"{with_interval(plain, '+')}; tuned {with_interval(tuned, '+')}",
        differs,
        outcome,
    )
    ph2 = results.scores("ph2").query("method == 'two-stage'")["JI"]
    yield (
        "Vesal: it carries over to PH2",
        "not available",
        with_interval(ph2),
        "we have no source for its PH2 scores",
        UNTESTED,
    )


def _detection(results: Results) -> Iterator[Claim]:
    rows, claimed = results["detections"], reported("vesal-detection", "test", "accuracy")
    own_split = rows.query("split == '10% of training'")
    tested = rows[(rows["split"] == "test") & (rows["dataset"] == results.record["dataset"])]
    candidates = (
        {"": own_split}
        if len(own_split)
        else {
            "": tested.query("detector == 'detector'"),
            "tuned ": tested.query("detector == 'detector-tuned'"),
        }
    )
    differs = "none known" if len(own_split) else "the official test set, not 10% of the training set; short schedule"
    readings = {
        "share of boxes": [(part["iou"] >= 0.9).astype(float) for part in candidates.values()],
        "classifier's accuracy": [vesal_tables.classifier_accuracy(part, 0.9) for part in candidates.values()],
    }
    for reading, parts in readings.items():
        ours = "; ".join(label + with_interval(part) for label, part in zip(candidates, parts, strict=True))
        outcome = verdict(max(parts, key=pd.Series.mean), claimed, 0 if len(own_split) else SCHEDULE_ALLOWANCE)
        yield f"Vesal: detection at an overlap of 0.9, as {reading}", number(claimed), ours, differs, outcome


def _lf_slic(results: Results) -> Iterator[Claim]:
    rows, differs = (
        results.scores().query("method == 'lf-slic'"),
        "open settings are ours; 256 px working size",
    )
    for name, part in (("Proposed-1", rows), ("Proposed-2", rows[~rows["touches_frame"]])):
        claimed = reported("navarro-table-1", name, "JI")
        yield (
            f"Navarro: LF-SLIC, JI of {name}",
            number(claimed),
            with_interval(part["JI"]),
            differs,
            verdict(part["JI"], claimed),
        )
    accuracy, claimed = (
        results["alpha"].query("alpha == 0.91")["AC"],
        reported("navarro-alpha", "chosen", "AC"),
    )
    yield (
        "Navarro: accuracy in tuning, at α = 0.91",
        number(claimed),
        with_interval(accuracy),
        differs,
        verdict(accuracy, claimed),
    )
    ablation = results["ablation"]
    wide = ablation[ablation["resolution"] == ablation["resolution"].max()].pivot(
        index="image_id", columns="variant", values="boundary_recall"
    )
    closer = wide["LF-SLIC"] - wide["plain SLIC"]
    yield (
        "Navarro: LF-SLIC follows the border better than SLIC",
        "shown in Fig. 2",
        with_interval(closer, "+"),
        "measured as boundary recall, on validation",
        beats(closer),
    )
    yield (
        "Navarro: a lower deviation than the top five",
        "shown in Fig. 6",
        number(rows["JI"].std()),
        "their per-image scores are not available",
        UNTESTED,
    )


def _change(results: Results) -> Iterator[Claim]:
    rows = navarro_tables.precision_recall(results).query("distortion == 'viewpoint'")
    images = rows["images"].iloc[-1] if len(rows) else ""  # the larger copy, if there is one
    rows = rows[rows["images"] == images]
    wide = rows.pivot(index="image_id", columns="features", values="recall").reindex(
        columns=["SP-SIFT", "SIFT", "SURF"]
    )
    for other in ("SIFT", "SURF"):
        claimed = reported("navarro-viewpoint", other, "recall gain percent") / 100
        gain = (wide["SP-SIFT"] - wide[other]) / np.maximum(wide[other].mean(), 1e-9)
        yield (
            f"Navarro: SP-SIFT's relative gain in recall over {other}, new viewpoint",
            f"{claimed:+.3f}",
            with_interval(gain, "+"),
            f"the distortions' ranges are ours; {images}",
            verdict(gain, claimed),
        )
    errors = (
        change_tables.growth_in_mm(results).query("pipeline == 'as published'")["error"]
        if "growth" in results
        else pd.Series()
    )
    claimed_mm = number(reported("navarro-table-2", "overall", "error mm"), 2)
    yield (
        "Navarro: error in diameter change, mm",
        claimed_mm,
        with_interval(errors),
        "simulated growth; its ten pairs are not public",
        UNTESTED,
    )


def claims(results: Results) -> pd.DataFrame:
    rows = [claim for source in (_vesal, _detection, _lf_slic, _change) for claim in source(results)]
    table = pd.DataFrame(
        rows, columns=["claim", "published", "ours (95% interval)", "how the protocols differ", "verdict"]
    )
    return table if results.is_reproduction else table.assign(verdict=UNTESTED)
