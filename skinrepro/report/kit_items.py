"""The report's items on the kit's own segmenters."""

from skinrepro.report import kit_pictures, kit_tables
from skinrepro.report.items import Item

ITEMS = {
    "shipped-masks": Item("picture", "The default model", kit_pictures.shipped_masks, "Truth green, model red."),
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
}
