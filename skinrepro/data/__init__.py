"""Where images come from: downloads, folders in several layouts, and phantoms."""
