"""The claims of Vesal et al. Only a run with the paper's whole protocol can fail one."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from skinrepro.methods import METHODS
from skinrepro.report import protocol
from skinrepro.report.cells import NOT_AVAILABLE, number, reported, with_interval
from skinrepro.report.verdicts import UNTESTED, Claim, Finding, verdict
from skinrepro.report.vesal_tables import PAPERS_OVERLAP, PAPERS_TEST_SET, TRUE_BOX, classifier_accuracy, gain
from skinrepro.runs.results import Results
from skinrepro.runs.tables import HELD_OUT_FIFTH


def differences_for(results: Results, *methods: str) -> list[str]:
    """How the data, folds and training behind these methods' scores differ from the paper's."""
    networks = [network for method in methods for network in METHODS[method].networks]
    return [
        *protocol.fold_differences(results, methods),
        *protocol.data_differences(results),
        *protocol.training_differences(results, networks),
    ]


def _mean_score(method: str, metric: str, claimed: float, results: Results) -> Finding:
    scores = results.scores()
    plain = scores[scores["method"] == method][metric]
    tuned = scores[scores["method"] == f"{method}-tuned"][metric]
    differences = differences_for(results, method)

    outcome = verdict(plain, claimed, is_papers_protocol=not differences)
    return Finding(f"{with_interval(plain)}; tuned {with_interval(tuned)}", protocol.in_words(differences), outcome)


def _gain_from_detecting(results: Results) -> Finding:
    scores = results.scores()
    plain = gain(scores, "two-stage", over="skinnet")
    tuned = gain(scores, "two-stage-tuned", over="skinnet-tuned")
    differences = differences_for(results, "two-stage", "skinnet")

    outcome = verdict(plain, _CLAIMED_GAIN, is_papers_protocol=not differences)
    ours = f"{with_interval(plain, '+')}; tuned {with_interval(tuned, '+')}"
    return Finding(ours, protocol.in_words(differences), outcome)


def _on_ph2(results: Results) -> Finding:
    rows = results.scores(PAPERS_TEST_SET).query("method == 'two-stage'")
    return Finding(with_interval(rows["JI"]), "we have no source for its PH2 scores", UNTESTED)


def _good_boxes(rows: pd.DataFrame) -> pd.Series:
    return (rows["iou"] >= PAPERS_OVERLAP).astype(float)


def _right_calls(rows: pd.DataFrame) -> pd.Series:
    return classifier_accuracy(rows)


def _detection(
    reading: Callable[[pd.DataFrame], pd.Series], own_differences: list[str], claimed: float, results: Results
) -> Finding:
    """Judged on the images nearest to the paper's, of those that the best-trained detector has not seen."""
    rows = results["detections"]
    rows = rows[rows["dataset"] == results.record["dataset"]]
    papers_split = rows[rows["split"] == "10% of training"]
    held_out = rows[rows["split"] == HELD_OUT_FIFTH]
    tested = rows[(rows["split"] == "test") & (rows["detector"] == "detector")]
    tuned = rows[(rows["split"] == "test") & (rows["detector"] == "detector-tuned")]

    if len(held_out):  # then the paper's own split had only a short training
        judged, differences = held_out, ["a held-out fifth of the training set, not a tenth"]
    elif len(papers_split):
        judged, differences = papers_split, []
    else:
        judged, differences = tested, ["the official test set, not 10% of the training set"]
    differences += protocol.data_differences(results)
    differences += protocol.training_differences(results, ["detector"])
    differences += own_differences

    values = reading(judged)
    on_test_set = f"tuned {with_interval(reading(tuned))}"
    if judged is not tested:
        on_test_set = f"on the test set {with_interval(reading(tested))}, {on_test_set}"
    outcome = verdict(values, claimed, is_papers_protocol=not differences)
    return Finding(f"{with_interval(values)}; {on_test_set}", protocol.in_words(differences), outcome)


def _given_the_true_box(results: Results) -> Finding:
    scores = results.scores()
    jaccards = scores[scores["method"] == TRUE_BOX]["JI"]
    differences = ["the paper says that its boxes are detected", *protocol.data_differences(results)]
    return Finding(with_interval(jaccards), protocol.in_words(differences), verdict(jaccards, _CLAIMED_JACCARD))


def _score_claim(name: str, method: str, metric: str) -> Claim:
    claimed = reported("vesal-table-2", name, metric)
    judge = partial(_mean_score, method, metric, claimed)
    return Claim(f"Vesal: {name}, {metric}", number(claimed), "vesal-table-2", judge)


def _detection_claim(name: str, reading: Callable[[pd.DataFrame], pd.Series], *differences: str) -> Claim:
    claimed = reported("vesal-detection", "test", "accuracy")
    text = f"Vesal: detection at an overlap of {PAPERS_OVERLAP}, as {name}"
    return Claim(text, number(claimed), "vesal-detection", partial(_detection, reading, list(differences), claimed))


_CLAIMED_JACCARD = reported("vesal-table-2", "Faster-RCNN+SkinNet", "JI")
_CLAIMED_GAIN = _CLAIMED_JACCARD - reported("vesal-table-2", "SkinNet", "JI")
CLAIMS = (
    Claim(
        "Vesal: the JI, if SkinNet is given the true box", number(_CLAIMED_JACCARD), "box-quality", _given_the_true_box
    ),
    _score_claim("Faster-RCNN+SkinNet", "two-stage", "JI"),
    _score_claim("Faster-RCNN+SkinNet", "two-stage", "DC"),
    _score_claim("SkinNet", "skinnet", "JI"),
    Claim("Vesal: detecting first raises the JI", f"{_CLAIMED_GAIN:+.3f}", "two-stage-gain", _gain_from_detecting),
    Claim("Vesal: it carries over to PH2", NOT_AVAILABLE, "vesal-table-2", _on_ph2),
    _detection_claim("share of boxes", _good_boxes),
    _detection_claim("the classifier's accuracy on its proposals", _right_calls, "proposals after NMS at 0.7, not 0.9"),
)
