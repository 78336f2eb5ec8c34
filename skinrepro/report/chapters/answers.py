"""Each chapter's answer in words. The sentences are computed, so they are true for whichever run a reader made."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from skinrepro.imaging.scores import interval
from skinrepro.report import navarro_tables, protocol
from skinrepro.report.catalogue import ITEMS
from skinrepro.report.cells import number, percent, with_interval
from skinrepro.report.style import Shown
from skinrepro.report.summary import findings, mean_recalls
from skinrepro.report.vesal_tables import PAPERS_OVERLAP, TRUE_BOX, classifier_accuracy, gain
from skinrepro.runs import Run
from skinrepro.runs.results import Results
from skinrepro.support.errors import UsageError


def _compared(differences: pd.Series, first: str, second: str) -> str:
    """Which of two is better, by the interval of their differences on the same images."""
    low, high = interval(differences.dropna())
    by = f"the difference is {with_interval(differences, '+')}"
    if differences.count() < 2 or low <= 0 <= high:
        return f"These images cannot tell {first} from {second}: {by}."
    return f"On the same images, {first} does {'better' if low > 0 else 'worse'} than {second}: {by}."


def _data(results: Results) -> str:
    counts = results["data"].iloc[0]
    sizes = f"{counts['train']} training, {counts['validation']} validation and {counts['test']} test images"
    differences = protocol.data_differences(results)
    if not differences:
        return f"There are {sizes}, as in the papers."
    return f"There are {sizes}. These differ from the papers' data: {protocol.in_words(differences)}."


def _detector(results: Results) -> str:
    rows = results["detections"]
    tested = rows[(rows["split"] == "test") & (rows["dataset"] == results.record["dataset"])]
    published = tested[tested["detector"] == "detector"]
    tuned = tested[tested["detector"] == "detector-tuned"]
    return (
        f"On the test images the paper's detector has a mean IoU of {number(published['iou'].mean())}, and the "
        f"tuned one {number(tuned['iou'].mean())}. For the paper's detector, "
        f"{percent((published['iou'] >= PAPERS_OVERLAP).mean())} of the boxes reach an IoU of {PAPERS_OVERLAP}, and "
        f"the classifier is right about {percent(classifier_accuracy(published).mean())} of its proposals."
    )


def _skinnet(results: Results) -> str:
    if "training" not in results or not {"skinnet", "skinnet-crops"} <= set(results["training"]["network"]):
        return "No results yet. Run 03_skinnet.ipynb."
    last_epochs = results["training"].groupby(["network", "fold"])["validation"].last()
    jaccards = last_epochs.groupby("network").mean()
    return (
        f"On the validation images the paper's SkinNet ends with a mean JI of {number(jaccards['skinnet'])} when it "
        f"sees the whole frame, and of {number(jaccards['skinnet-crops'])} when it is given the true box."
    )


def _two_stage(results: Results) -> str:
    scores = results.scores()
    means = scores.groupby("method")["JI"].mean()
    detecting = _compared(gain(scores, "two-stage", over="skinnet"), "detecting first", "SkinNet alone")
    return (
        f"The mean JI on the test images is {number(means['two-stage'])} for the two stages and "
        f"{number(means['skinnet'])} for SkinNet alone. {detecting} "
        f"With the true box in place of the detector's, the JI is {number(means[TRUE_BOX])}."
    )


def _lf_slic(results: Results) -> str:
    scores = results.scores()
    means = scores.groupby("method")["JI"].mean()
    threshold = _compared(gain(scores, "lf-slic", over="otsu"), "LF-SLIC", "Otsu's threshold")
    return (
        f"The mean JI on the test images is {number(means['lf-slic'])} for LF-SLIC as published, "
        f"{number(means['otsu'])} for Otsu's threshold and {number(means['lf-slic-refined'])} with our additions. "
        f"{threshold}"
    )


def _sp_sift(results: Results) -> str:
    rows = navarro_tables.sharpest_matches(results)
    recalls = rows.pivot_table(index="image_id", columns="features", values="recall")  # means over the distortions
    sentences = [mean_recalls(results)]
    for other in ("SIFT", "SURF"):
        sentences.append(_compared(recalls["SP-SIFT"] - recalls[other], "SP-SIFT", other))
    return " ".join(sentences)


class _Question(NamedTuple):
    words: Callable[[Results], str]
    evidence: str = ""  # the key of an item that needs the same results, and so can say what is missing


_QUESTIONS = {
    "data": _Question(_data),
    "detector": _Question(_detector, "vesal-detection"),
    "skinnet": _Question(_skinnet),
    "two-stage": _Question(_two_stage, "vesal-table-2"),
    "lf-slic": _Question(_lf_slic, "navarro-table-1"),
    "sp-sift": _Question(_sp_sift, "matching"),
}


def answer(run: Run, question: str) -> Shown:
    """What the reader's run says, and below it what the run that is recorded with the kit says.

    Args:
        run: The reader's run. If it lacks the results, its paragraph names the notebook to run.
        question: "data", "detector", "skinnet", "two-stage", "lf-slic" or "sp-sift".
    """
    if question not in _QUESTIONS:
        raise UsageError(f"There is no question {question!r}. Choose one of {', '.join(_QUESTIONS)}.")
    words, evidence = _QUESTIONS[question]
    paragraphs = []
    for name, results in (("Your run", Results(run.folder)), ("The recorded run", Results.recorded())):
        why_missing = ITEMS[evidence].why_missing(results) if evidence else ""
        paragraphs.append(f"**{name}** ({results.caption}). {why_missing or words(results)}")
    return Shown("The answer", "\n\n".join(paragraphs))


def what_was_found(results: Results) -> Shown:
    """The report's opening paragraphs, for results that are a reproduction."""
    paragraphs = [f"**What was found** ({results.caption}).", *findings(results)]
    return Shown("What was found", "\n\n".join(paragraphs))
