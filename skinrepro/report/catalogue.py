"""Every table and figure of the report, in order and under the papers' own numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from skinrepro.report import charts, claims, gallery, kit_tables, navarro_tables, vesal_tables


@dataclass(frozen=True)
class Item:
    kind: Literal["table", "chart", "picture"]
    title: str
    make: Callable  # of the results; a picture's of samples and the run
    note: str
    needs: str = ""  # an optional table of results, and how to get it
    otherwise: str = ""


_REPEATS = "Not run. Give real pairs without growth as `-p repeats pairs.csv`."
_GROWTH = "Not run: no lesion stayed inside its frame."
SECTIONS: dict[str, dict[str, Item]] = {
    "Claims": {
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
    },
    "Vesal et al.": {
        "vesal-fig-1": Item(
            "picture",
            "Vesal Fig. 1: the detector",
            gallery.architecture,
            "Shapes from the model with the paper's settings.",
        ),
        "vesal-fig-2": Item(
            "picture",
            "Vesal Fig. 2: detections",
            gallery.detections,
            "True box green, detected box red; the detector as published.",
        ),
        "vesal-fig-3": Item(
            "picture",
            "Vesal Fig. 3: small to large lesions",
            gallery.two_stage_masks,
            "Box blue, truth green, two-stage red, SkinNet alone yellow, with each one's JI.",
        ),
        "vesal-table-1": Item(
            "table",
            "Vesal Table 1: images",
            vesal_tables.images_per_split,
            "PH2 may not be redistributed. Give your copy as `-p ph2 FOLDER`.",
        ),
        "vesal-table-2": Item(
            "table",
            "Vesal Table 2: segmentation",
            vesal_tables.segmentation,
            "With several folds, ± is their standard deviation. Where there is no box, the whole image is segmented.",
        ),
        "schedules": Item(
            "table",
            "How each network was trained",
            vesal_tables.schedules,
            "Validation is the box IoU for a detector and the JI otherwise; crop networks are given the true box "
            "there. Minutes are wall time, whatever else the machine was doing.",
        ),
        "learning-curves": Item("chart", "Learning curves", charts.learning_curves, "The last epoch is the one kept."),
        "vesal-detection": Item(
            "table",
            "Vesal, in the text: detection accuracy",
            vesal_tables.detection,
            "The paper does not define its accuracy, so both readings are given. The classifier is trained to call "
            "an IoU of 0.5 a lesion.",
        ),
        "vesal-detection-curve": Item(
            "chart",
            "Detection accuracy against the threshold",
            charts.detection_accuracy,
            "The star is the paper's test figure.",
        ),
        "vesal-depth": Item(
            "table",
            "Vesal, in the text: depth of the base network",
            vesal_tables.depth,
            "The paper's 87 layers end at stage 3.",
            "depth",
            "Not run. `-p depths 2,3,4` trains a detector for each depth.",
        ),
        "box-quality": Item(
            "table",
            "Where a two-stage score comes from",
            vesal_tables.box_quality,
            "Mean JI of the crop-trained SkinNets, given ever worse boxes. Scoring inside the box forgives whatever "
            "the box missed.",
        ),
        "box-quality-curve": Item(
            "chart",
            "JI against the quality of the box",
            charts.box_quality,
            "Filled points are the true box and shaken copies of it.",
        ),
        "two-stage-gain": Item(
            "table",
            "What detection adds",
            vesal_tables.two_stage_gain,
            "Paired differences in JI with 95% intervals, by the lesion's share of the frame and by diagnosis.",
        ),
    },
    "Navarro et al.": {
        "navarro-fig-1": Item(
            "picture",
            "Navarro Fig. 1: segment, then register",
            gallery.overview,
            "The paper's pipeline, on an example where it works.",
        ),
        "navarro-fig-2": Item(
            "picture",
            "Navarro Fig. 2: SLIC and LF-SLIC",
            gallery.seeding,
            "Both start from the same number of seeds.",
        ),
        "navarro-fig-3": Item(
            "picture",
            "Navarro Fig. 3: labelling",
            gallery.labelling,
            "Skin regions in greens, lesion in red, on an example where the method works.",
        ),
        "navarro-fig-4": Item(
            "picture",
            "Navarro Fig. 4: two visits",
            gallery.registration,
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
            "picture", "Navarro Fig. 7: distortions", gallery.four_distortions, "The ranges are ours."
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
            gallery.failures,
            "The three worst of up to 24 test images.",
        ),
        "navarro-table-2": Item(
            "table",
            "Navarro Table II: change in diameter",
            navarro_tables.evolution,
            "Simulated growth on lesions assumed to be 6 mm wide. It can neither confirm nor refute the published "
            "error. For compare, matches are patches of skin.",
            "growth",
            _GROWTH,
        ),
    },
    "The kit's own methods": {
        "shipped-masks": Item("picture", "The default model", gallery.shipped_masks, "Truth green, model red."),
        "by-lesion": Item(
            "table",
            "JI by kind of lesion",
            kit_tables.by_lesion,
            "Test images, by the lesion's share of the frame and by diagnosis.",
        ),
        "confidence": Item(
            "table",
            "Does the confidence predict poor masks?",
            kit_tables.confidence,
            "Poor means a JI under 0.65. Neither method was trained on these images.",
        ),
        "plain-skin": Item(
            "table",
            "Skin without a lesion",
            kit_tables.plain_skin,
            "Each piece is a ninth of an image, clear of its true mask. It may hold freckles, hair, ink or a vignette. "
            "Under a confidence of 0.85, the manual asks for a look at the overlay.",
            "plain_skin",
            "Not run. Notebook 08 makes it, from images with a corner clear of the lesion.",
        ),
        "other-sizes": Item(
            "table",
            "The same lesion at other sizes",
            kit_tables.other_sizes,
            "Agreement is the Jaccard between the two masks of one image. A copy may include training images.",
            "sizes",
            "Not run. Give larger copies as `-p sharper FOLDER` or `-p originals FOLDER`.",
        ),
        "growth": Item(
            "chart",
            "Simulated growth, as reported",
            charts.growth,
            "Dotted lines are the truth. Cases with no number are not drawn.",
            "growth",
            _GROWTH,
        ),
        "growth-by-kind": Item(
            "table",
            "Simulated growth of 21%",
            navarro_tables.growth_by_kind,
            "The paper's short-time change. Errors are in percentage points of the diameter.",
            "growth",
            _GROWTH,
        ),
        "repeats": Item(
            "table",
            "Real pairs without growth",
            navarro_tables.repeats,
            "Any change is false; errors are in per cent of the diameter, for nevi and melanomas. Likeness is the "
            "correlation of coarse red-channel detail after alignment. Every other pair of different lesions was "
            "given one vignette, ruler and dust.",
            "repeats",
            _REPEATS,
        ),
        "follow-ups": Item(
            "table",
            "Your follow-up pairs",
            navarro_tables.follow_ups,
            "Both pipelines, beside the true change where the table gives it.",
            "follow_ups",
            "Not run. Give real follow-up pairs as `-p pairs pairs.csv`.",
        ),
    },
}
ITEMS = {key: item for items in SECTIONS.values() for key, item in items.items()}
ITEMS["examples"] = Item("picture", "Images with their true borders", gallery.examples, "")
