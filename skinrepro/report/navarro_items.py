"""The report's items on Navarro et al., under the paper's own numbers."""

from functools import partial

from skinrepro.report import navarro_charts, navarro_pictures, navarro_sweeps, navarro_tables, sources
from skinrepro.report.items import ALL_FAMILIES, Item

ITEMS = {
    "navarro-fig-1": Item(
        "picture",
        "Navarro Fig. 1: segment, then register",
        navarro_pictures.overview,
        "The paper's pipeline, on an example where it works.",
        drawn_by="06_registration",
    ),
    "navarro-fig-2": Item(
        "picture",
        "Navarro Fig. 2: SLIC and LF-SLIC",
        navarro_pictures.seeding,
        "Both start from the same number of seeds.",
        drawn_by="05_lf_slic",
    ),
    "navarro-fig-3": Item(
        "picture",
        "Navarro Fig. 3: labelling",
        navarro_pictures.labelling,
        "Skin regions in greens, lesion in red, on an example where the method works.",
        drawn_by="05_lf_slic",
    ),
    "navarro-fig-4": Item(
        "picture",
        "Navarro Fig. 4: two visits",
        navarro_pictures.registration,
        f"First mask green, second red. The lesion was grown by {navarro_pictures.GROWTH_PERCENT}% on one side.",
        drawn_by="07_lesion_change",
    ),
    "navarro-table-1": Item(
        "table",
        "Navarro Table I: segmentation",
        navarro_tables.segmentation,
        "Proposed-2 keeps the images whose true mask has no pixel in the outermost rows and columns.",
        families=("navarro",),
    ),
    "navarro-fig-6": Item(
        "chart",
        "Navarro Fig. 6: the spread of the JI",
        navarro_charts.jaccard_spread,
        "Mean, one deviation each way, and the images beyond. The top five's per-image scores are not available, "
        "so the kit's other methods stand beside it. The paper has no Fig. 5.",
        families=ALL_FAMILIES,
    ),
    "navarro-alpha": Item(
        "chart",
        "Navarro, in the text: the significance level",
        navarro_charts.alpha_sweep,
        "The paper reports an accuracy of 0.998 at its choice.",
        reads=("alpha",),
    ),
    "lf-slic-ablation": Item(
        "table",
        "Does seeding on features help?",
        navarro_tables.ablation,
        "Validation images. Best JI is the most that any choice of the superpixels could score. The rows after "
        "the fourth are other readings of the paper's text.",
        reads=("ablation",),
        measured_on=sources.with_sharper_copy("ablation", "resolution"),
    ),
    "lf-slic-sweep": Item(
        "table",
        "LF-SLIC under every reading",
        navarro_sweeps.lf_slic_readings,
        "Validation images. Each combination of the open settings of the labelling was tried on five kinds of "
        "superpixels. The best are picked on these same images, which flatters them.",
        reads=("lf_slic_sweep",),
    ),
    "navarro-fig-7": Item(
        "picture",
        "Navarro Fig. 7: distortions",
        navarro_pictures.four_distortions,
        "The ranges are ours.",
        drawn_by="06_registration",
    ),
    "navarro-fig-8": Item(
        "chart",
        "Navarro Fig. 8: matching",
        navarro_charts.matching,
        "A match passes a ratio test of 0.8 and is correct within 3 px. A feature that stays in view and finds "
        "no match is a false negative.",
        reads=("matching",),
        measured_on=sources.with_sharper_copy("matching", "images"),
    ),
    "matching": Item(
        "table",
        "Matching, as precision / recall",
        navarro_tables.matching,
        "The values of Fig. 8: means over images.",
        reads=("matching",),
        measured_on=sources.with_sharper_copy("matching", "images"),
    ),
    "sp-sift-sweep": Item(
        "table",
        "SP-SIFT on other superpixels",
        navarro_sweeps.sp_sift_readings,
        "Validation images under a new viewpoint. A gain is relative to the other describer's mean recall.",
        reads=("sp_sift_sweep",),
        measured_on=partial(sources.source_of, table="sp_sift_sweep"),
    ),
    "sp-sift-count": Item(
        "chart",
        "SP-SIFT against the number of superpixels",
        navarro_sweeps.recall_by_count,
        "The paper does not give the number. With one superpixel, SP-SIFT would be SIFT.",
        reads=("sp_sift_sweep",),
        measured_on=partial(sources.source_of, table="sp_sift_sweep"),
    ),
    "navarro-fig-9": Item(
        "picture",
        "Navarro Fig. 9: failures",
        navarro_pictures.failures,
        f"The three worst of up to {navarro_pictures.FAILURE_CANDIDATES} test images.",
        drawn_by="05_lf_slic",
    ),
}
