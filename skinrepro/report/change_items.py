"""The report's items on change between visits."""

from skinrepro.report import change_charts, change_tables, sources
from skinrepro.report.items import Item

_REPEATS = "Not run. Set the parameter `repeats` of notebook 07 to a table of real pairs without growth."
_PAINTED = "Not run, or no pair could be registered."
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
    "repeat-findings": Item(
        "table",
        "Findings on real pairs without change",
        change_tables.repeat_findings,
        'Every "changed" is a false alarm. All diagnoses are counted, keratoses too.',
        "repeats",
        _REPEATS,
    ),
    "painted": Item(
        "table",
        "Painted changes",
        change_tables.painted,
        "Clearly visible changes (strength 1 and 1.5), painted into the second photograph of each pair. Findings "
        "are counted among the registered pairs. The true size is taken from the outline that the paint followed.",
        "painted",
        _PAINTED,
    ),
    "painted-by-strength": Item(
        "chart",
        "Painted changes by strength",
        change_charts.detection,
        "From the dotted line on, a change is meant to be clearly visible. Below it, removal is a fading of the "
        'whole lesion. What is in neither panel was "not assessed".',
        "painted",
        _PAINTED,
    ),
    "isic-follow-ups": Item(
        "table",
        "Real follow-ups in ISIC 2017",
        change_tables.isic_follow_ups,
        "The true change is unknown, and the order of visits is inferred. The labels are a model's, which had seen "
        "compare's results. The zoom is checked where the ruler in view could be read in both pictures.",
        "isic_follow_ups",
        "Not run. It needs all of ISIC 2017, and so a larger profile than demo.",
        measured_on=sources.own_images,
    ),
    "follow-ups": Item(
        "table",
        "Your follow-up pairs",
        change_tables.follow_ups,
        "Both pipelines, beside the true change where the table gives it.",
        "follow_ups",
        "Not run. Set the parameter `pairs` of notebook 07 to a table of real follow-up pairs.",
    ),
}
