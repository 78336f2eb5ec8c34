"""The files in `data_manifests/`."""

from functools import cache
from typing import TYPE_CHECKING, Any

from skinrepro.support.files import bundled, read_json

if TYPE_CHECKING:
    import pandas as pd


def _table(name: str, **options: Any) -> pd.DataFrame:
    import pandas as pd  # `skinrepro segment` needs this module, but should not wait for pandas

    return pd.read_csv(bundled("data_manifests") / name, **options)


@cache
def official_images() -> pd.DataFrame:
    """ISIC 2017 by image id: split, fold, detection_split, diagnosis and original size."""
    return _table("isic2017_images.csv", index_col="image_id")


@cache
def official_splits() -> dict[str, tuple[str, int]]:
    """Each ISIC 2017 id's official split, and our fold for it."""
    images = official_images()
    return {str(name): (split, int(fold)) for name, split, fold in images[["split", "fold"]].itertuples()}


def sources() -> dict[str, Any]:
    """Each dataset's address, licence, credit and archives."""
    return read_json(bundled("data_manifests") / "sources.json")


def published() -> pd.DataFrame:
    """The values that the papers report, each with its source."""
    return _table("published.csv")
