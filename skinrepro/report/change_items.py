"""The report's items on change between visits."""

from skinrepro.report import change_charts, change_tables
from skinrepro.report.items import Item

_REPEATS = "Not run. Give real pairs without growth as `-p repeats pairs.csv`."
_GROWTH = "Not run, or no lesion stayed inside its frame."

# These close the section on Navarro et al.
NAVARRO_ITEMS = {
    "navarro-table-2": Item(
        "table",
        "Navarro Table II: change in diameter",
        change_tables.evolution,
        "Simulated growth on lesions assumed to be 6 mm wide. It can neither confirm nor refute the published "
        "error. For compare, matches are patches of skin.",
        "growth",
        _GROWTH,
    ),
}

# These close the section on the kit's own methods.
ITEMS = {
    "growth": Item(
        "chart",
        "Simulated growth, as reported",
        change_charts.growth,
        "Dotted lines are the truth. Cases with no number are not drawn.",
        "growth",
        _GROWTH,
    ),
    "growth-by-kind": Item(
        "table",
        "Simulated growth of 21%",
        change_tables.growth_by_kind,
        "The paper's short-time change. Errors are in percentage points of the diameter.",
        "growth",
        _GROWTH,
    ),
    "repeats": Item(
        "table",
        "Real pairs without growth",
        change_tables.repeats,
        "Any change is false; errors are in per cent of the diameter, for nevi and melanomas. Likeness is the "
        "correlation of coarse red-channel detail after alignment. Every other pair of different lesions was "
        "given one vignette, ruler and dust.",
        "repeats",
        _REPEATS,
    ),
    "follow-ups": Item(
        "table",
        "Your follow-up pairs",
        change_tables.follow_ups,
        "Both pipelines, beside the true change where the table gives it.",
        "follow_ups",
        "Not run. Give real follow-up pairs as `-p pairs pairs.csv`.",
    ),
}
