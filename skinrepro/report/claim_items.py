"""The report's opening items: the claims, and all methods side by side."""

from skinrepro.imaging.scores import THRESHOLD
from skinrepro.report import claims, kit_tables, sources
from skinrepro.report.items import ALL_FAMILIES, Item
from skinrepro.report.verdicts import RULE

ITEMS = {
    "claims": Item(
        "table",
        "The papers' claims",
        claims.claims,
        f"{RULE} Epochs and inputs are set against the "
        "`paper` profile's, in which SkinNet's epochs and the size of its crops are our choice.",
        row_links=tuple(claim.evidence for claim in claims.CLAIMS),
    ),
    "all-methods": Item(
        "table",
        "All methods on the test images",
        kit_tables.all_methods,
        f"Means of per-image scores at the truth's size. TJI counts a JI under {THRESHOLD} as 0. two-stage-true-box "
        "is given the answer's box, so it is no method for use.",
        families=ALL_FAMILIES,
        measured_on=sources.with_test_sets("segmentation"),
    ),
}
