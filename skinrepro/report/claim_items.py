"""The report's opening items: the claims, and all methods side by side."""

from skinrepro.report import claims, kit_tables
from skinrepro.report.items import Item

ITEMS = {
    "claims": Item(
        "table",
        "The papers' claims",
        claims.claims,
        "A mean is reproduced if our 95% interval reaches it, and an advantage if its whole interval is above "
        "zero. "
        "After a short schedule, a network's claim counts as not reproduced only if the tuned variant also "
        "misses it by over 0.05.",
    ),
    "all-methods": Item(
        "table",
        "All methods on the test images",
        kit_tables.all_methods,
        "Means of per-image scores at the truth's size. TJI counts a JI under 0.65 as 0. two-stage-true-box is "
        "given the answer's box, so it is no method for use.",
    ),
}
