"""The report's opening paragraphs. Every number and every verdict in them is computed from the results."""

from collections import Counter
from collections.abc import Sequence

from skinrepro.methods import METHODS
from skinrepro.report import navarro_claims, navarro_tables, protocol, vesal_claims
from skinrepro.report.cells import number, reported
from skinrepro.report.claims import finding_on
from skinrepro.report.items import ALL_FAMILIES, scored_methods
from skinrepro.report.verdicts import Claim
from skinrepro.report.vesal_tables import TRUE_BOX
from skinrepro.runs.results import Results


def _tally(claims: Sequence[Claim], results: Results) -> str:
    counts = Counter(finding_on(claim, results).verdict for claim in claims)
    tallies = [f"{count} “{verdict}”" for verdict, count in counts.most_common()]
    return f"Our {len(claims)} verdicts on the paper are: {', '.join(tallies)}."


def _beside_published(method: str, published: float, means: dict[str, float], variant: str) -> list[str]:
    sentences = [f"They report a mean JI of {number(published)}."]
    if method in means:
        sentences.append(f"Built from their description, the method scores {number(means[method])} here.")
    if variant in means:
        sentences.append(f"Our variant of it, {variant}, scores {number(means[variant])}.")
    return sentences


def _vesal(results: Results, means: dict[str, float]) -> str:
    sentences = ["Vesal et al. find the lesion with a Faster R-CNN, and outline it inside that box with SkinNet."]
    published = reported("vesal-table-2", "Faster-RCNN+SkinNet", "JI")
    sentences += _beside_published("two-stage", published, means, "two-stage-tuned")
    scores = results.scores() if means else None
    if scores is not None and (scores["method"] == TRUE_BOX).any():
        given = scores[scores["method"] == TRUE_BOX]["JI"].mean()
        sentences.append(
            f"Given the true mask's box in place of the detector's, the paper's SkinNet scores {number(given)}."
        )
    if "skinnet" in means:
        sentences.append(f"With no box at all, it scores {number(means['skinnet'])}.")
    sentences.append(_tally(vesal_claims.CLAIMS, results))
    differences = vesal_claims.differences_for(results, "two-stage") if "two-stage" in means else []
    if differences:
        sentences.append(f"These results fall short of the full protocol ({protocol.in_words(differences)}).")
    return " ".join(sentences)


def mean_recalls(results: Results) -> str:
    """Two sentences on the matching experiment."""
    rows = navarro_tables.sharpest_matches(results)
    recalls = rows.groupby("features")["recall"].mean()
    return (
        "Recall is roughly the share of points that find their partner in a distorted copy of a picture. "
        f"Its mean ({rows['images'].iloc[0]}) is {number(recalls['SP-SIFT'])} for SP-SIFT, "
        f"{number(recalls['SIFT'])} for SIFT and {number(recalls['SURF'])} for SURF."
    )


def _navarro(results: Results, means: dict[str, float]) -> str:
    sentences = ["Navarro et al. outline the lesion with LF-SLIC superpixels, and align two visits with SP-SIFT."]
    published = reported("navarro-table-1", "Proposed-1", "JI")
    sentences += _beside_published("lf-slic", published, means, "lf-slic-refined")
    if "matching" in results:
        sentences.append(mean_recalls(results))
    sentences.append(_tally(navarro_claims.CLAIMS, results))
    sentences.append("The paper leaves several settings open, so a gap may come from our reading of it.")
    return " ".join(sentences)


def findings(results: Results) -> list[str]:
    """A paragraph on each paper, and one on the best method, for results that are a reproduction."""
    methods = scored_methods(results, *ALL_FAMILIES)
    means = {}
    if methods:
        means = results.scores().groupby("method")["JI"].mean()[methods].to_dict()
    paragraphs = [_vesal(results, means), _navarro(results, means)]
    if methods:
        best = max(methods, key=lambda method: means[method])
        paragraphs.append(
            f"Of the {len(methods)} methods that were scored, “{best}” has the highest mean JI, "
            f"{number(means[best])}. It is {METHODS[best].summary}."
        )
    return paragraphs
