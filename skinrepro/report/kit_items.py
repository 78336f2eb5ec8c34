"""The report's items on the kit's own segmenters."""

from skinrepro.imaging.scores import THRESHOLD
from skinrepro.report import borders, kit_pictures, kit_tables
from skinrepro.report.items import ALL_FAMILIES, Item

ITEMS = {
    "shipped-masks": Item(
        "picture",
        "The default model",
        kit_pictures.shipped_masks,
        "Truth white, model blue.",
        drawn_by="08_shipped_model",
    ),
    "by-lesion": Item(
        "table",
        "JI by kind of lesion",
        kit_tables.by_lesion,
        "Test images, by the lesion's share of the frame and by diagnosis.",
        families=ALL_FAMILIES,
    ),
    "borders": borders.ITEM,
    "two-outlines": Item(
        "table",
        "The default outline and the tight one",
        kit_tables.two_outlines,
        "A diameter is that of the circle of equal area, and its error is against the dataset's own mask. A "
        "confidence of 0 means that the picture was called unlike the training images, or showed no tight edge.",
        families=("kit",),
    ),
    "confidence": Item(
        "table",
        "Does the confidence predict poor masks?",
        kit_tables.confidence,
        f"Poor means a JI under {THRESHOLD}. No method was trained on these images, but the shipped "
        "model's confidence was fitted on the validation images: for tight, on their tighter half.",
        reads=("held_out",),
    ),
    "plain-skin": Item(
        "table",
        "Skin without a lesion",
        kit_tables.plain_skin,
        "Each piece is a ninth of an image, clear of its true mask. It may hold freckles, hair, ink or a vignette. "
        f"Under a confidence of {kit_tables.TRUSTED_CONFIDENCE}, the manual asks for a look at the overlay.",
        needs="plain_skin",
        otherwise="Not run, or no image has a corner clear of its lesion.",
    ),
    "other-pictures": Item(
        "table",
        "Pictures of other things",
        kit_tables.other_pictures,
        "The default method's status. The model was trained on none of these pictures.",
        needs="other_pictures",
        otherwise="Not run.",
    ),
    "other-sizes": Item(
        "table",
        "The same lesion at other sizes",
        kit_tables.other_sizes,
        "Agreement is the Jaccard between the two masks of one image. A copy may include training images.",
        needs="sizes",
        otherwise="Not run. Set the parameter `sharper` or `originals` of notebook 08 to a larger copy.",
    ),
}
