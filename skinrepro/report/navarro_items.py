"""The report's items on Navarro et al., under the paper's own numbers."""

from skinrepro.report import charts, navarro_pictures, navarro_tables
from skinrepro.report.items import Item

ITEMS = {
    "navarro-fig-1": Item(
        "picture",
        "Navarro Fig. 1: segment, then register",
        navarro_pictures.overview,
        "The paper's pipeline, on an example where it works.",
    ),
    "navarro-fig-2": Item(
        "picture",
        "Navarro Fig. 2: SLIC and LF-SLIC",
        navarro_pictures.seeding,
        "Both start from the same number of seeds.",
    ),
    "navarro-fig-3": Item(
        "picture",
        "Navarro Fig. 3: labelling",
        navarro_pictures.labelling,
        "Skin regions in greens, lesion in red, on an example where the method works.",
    ),
    "navarro-fig-4": Item(
        "picture",
        "Navarro Fig. 4: two visits",
        navarro_pictures.registration,
        "First mask green, second red. The lesion was grown by 15% on one side.",
    ),
    "navarro-table-1": Item(
        "table",
        "Navarro Table I: segmentation",
        navarro_tables.segmentation,
        "Proposed-2 keeps the images whose true mask has no pixel in the outermost rows and columns.",
    ),
    "navarro-fig-6": Item(
        "chart",
        "Navarro Fig. 6: the spread of the JI",
        charts.jaccard_spread,
        "Mean, one deviation each way, and the images beyond. The top five's per-image scores are not available, "
        "so the kit's other methods stand beside it. The paper has no Fig. 5.",
    ),
    "navarro-alpha": Item(
        "chart",
        "Navarro, in the text: the significance level",
        charts.alpha_sweep,
        "The paper reports an accuracy of 0.998 at its choice.",
    ),
    "lf-slic-ablation": Item(
        "table",
        "Does seeding on features help?",
        navarro_tables.ablation,
        "Validation images. Best JI is the most that any choice of the superpixels could score. The rows after "
        "the fourth are other readings of the paper's text.",
    ),
    "navarro-fig-7": Item(
        "picture", "Navarro Fig. 7: distortions", navarro_pictures.four_distortions, "The ranges are ours."
    ),
    "navarro-fig-8": Item(
        "chart",
        "Navarro Fig. 8: matching",
        charts.matching,
        "A match passes a ratio test of 0.8 and is correct within 3 px. A feature that stays in view and finds "
        "no match is a false negative.",
    ),
    "matching": Item(
        "table",
        "Matching, as precision / recall",
        navarro_tables.matching,
        "The values of Fig. 8: means over images.",
    ),
    "navarro-fig-9": Item(
        "picture",
        "Navarro Fig. 9: failures",
        navarro_pictures.failures,
        "The three worst of up to 24 test images.",
    ),
}
