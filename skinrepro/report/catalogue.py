"""Every table and figure of the report, in order and under the papers' own numbers."""

from skinrepro.report import change_items, claim_items, kit_items, kit_pictures, navarro_items, vesal_items
from skinrepro.report.items import Item

SECTIONS: dict[str, dict[str, Item]] = {
    "Claims": claim_items.ITEMS,
    "Vesal et al.": vesal_items.ITEMS,
    "Navarro et al.": navarro_items.ITEMS | change_items.NAVARRO_ITEMS,
    "The kit's own methods": kit_items.ITEMS | change_items.ITEMS,
}

# Notebook 01 shows this picture, but the report does not.
ITEMS = {
    "examples": Item(
        "picture",
        "Images with their true borders",
        kit_pictures.true_borders,
        "The true border is green.",
        drawn_by="01_data",
    )
}
for _items in SECTIONS.values():
    ITEMS |= _items
