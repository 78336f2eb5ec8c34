"""Every table of results: the notebook that writes it, and what it is computed with."""

from dataclasses import dataclass
from pathlib import Path

from skinrepro.methods import METHODS, Family, methods_of
from skinrepro.runs.profiles import PROFILES

OWN_METHODS_NOTEBOOK = "20_your_method"
VARIANTS_NOTEBOOK = "21_change_a_setting"
HELD_OUT_FIFTH = "held-out fifth of training"  # a split in `detections`: the images of fold 0
FUNCTION_PART = "function-"  # so begins the part of `segmentation` that holds the scores of a user's function
VARIANT_PART = "variant-"  # and that of a variant, which goes on with its networks' names, joined by +


@dataclass(frozen=True)
class Source:
    """Where a table, or a part of one, comes from.

    Attributes:
        notebook: The notebook that writes it.
        experiment: The module of `skinrepro.experiments` that computes it.
        networks: The run's own networks that it uses.
        families: The families of methods that it uses.
    """

    notebook: str
    experiment: str = ""
    networks: tuple[str, ...] = ()
    families: tuple[Family, ...] = ()

    def modules(self) -> list[str]:
        """The modules whose code decides its numbers."""
        methods = [method.function.partition(":")[0] for method in methods_of(*self.families)]
        return [f"skinrepro.experiments.{self.experiment}", *methods]


def _networks_of(*families: Family) -> tuple[str, ...]:
    return tuple(network for method in methods_of(*families) for network in method.networks)


_DETECTORS = tuple(network for network in _networks_of("vesal") if network.startswith("detector"))
_DEPTHS = ("detector", *(f"detector-depth{stage}" for stage in range(1, 5)))
_UNSHIPPED = tuple(network for method in methods_of("kit") if method.needs_weights for network in method.networks)
_KIT: tuple[Family, ...] = ("kit", "navarro")

SOURCES = {  # a table that several notebooks add to is listed as TABLE/PART
    "data": Source("01_data"),
    "detections": Source("02_detector", "detection", (*_DETECTORS, "detector-70")),
    "depth": Source("02_detector", "detection", _DEPTHS),
    "training": Source("02_detector"),
    "segmentation/networks": Source("04_two_stage", "two_stage", _networks_of("vesal")),
    "box_study": Source("04_two_stage", "two_stage", _networks_of("vesal")),
    "segmentation/superpixels": Source("05_lf_slic", "superpixels", families=("navarro",)),
    "baselines": Source("05_lf_slic", "superpixels", families=("baseline",)),
    "alpha": Source("05_lf_slic", "superpixels"),
    "ablation": Source("05_lf_slic", "superpixels"),
    "lf_slic_sweep": Source("05_lf_slic", "readings"),
    "matching": Source("06_registration", "matching"),
    "sp_sift_sweep": Source("06_registration", "readings"),
    "growth": Source("07_lesion_change", "pipelines", families=("kit",)),
    "repeats": Source("07_lesion_change", "pipelines", families=("kit",)),
    "strangers": Source("07_lesion_change", "pipelines", families=("kit",)),
    "painted": Source("07_lesion_change", "painted", families=("kit",)),
    "isic_follow_ups": Source("07_lesion_change", "follow_ups", families=("kit",)),
    "follow_ups": Source("07_lesion_change", "pipelines", families=("kit",)),
    "segmentation/shipped": Source("08_shipped_model", "shipped", _UNSHIPPED, ("kit",)),
    "held_out": Source("08_shipped_model", "shipped", ("compact",), _KIT),
    "sizes": Source("08_shipped_model", "shipped", families=_KIT),
    "plain_skin": Source("08_shipped_model", "shipped", families=_KIT),
    "other_pictures": Source("08_shipped_model", "shipped", families=("kit",)),
    "fine_tuning": Source("08_shipped_model", "shipped", ("fine-tuned",), ("kit",)),
}
# Each table, with the first notebook that writes to it.
TABLES = {name.partition("/")[0]: source.notebook for name, source in reversed(SOURCES.items())}


def is_kits_name(name: str) -> bool:
    """Whether the kit gives this name to a method or a network, so that nothing of a user's may have it."""
    of_profiles = {network for profile in PROFILES.values() for network in profile.networks}
    of_tables = {network for source in SOURCES.values() for network in source.networks}
    return name in {*METHODS, "two-stage-true-box", *of_profiles, *of_tables}


def trained_by(network: str) -> str:
    """The notebook that trains a network."""
    if not is_kits_name(network):
        return VARIANTS_NOTEBOOK
    if network.startswith("detector"):
        return "02_detector"
    return "03_skinnet" if network in _networks_of("vesal") else "08_shipped_model"


def source_of(table: str, part: str = "") -> Source:
    """Where a table comes from. The parts of "training" are named after their networks."""
    if table == "training" and part:
        return Source(trained_by(part), networks=(part,))
    if part.startswith(FUNCTION_PART):
        return Source(OWN_METHODS_NOTEBOOK, "own_methods")
    if part.startswith(VARIANT_PART):
        return Source(OWN_METHODS_NOTEBOOK, "own_methods", tuple(part.removeprefix(VARIANT_PART).split("+")))
    return SOURCES.get(f"{table}/{part}") or SOURCES.get(table) or Source(TABLES[table])


def table_file(run_folder: Path, table: str, part: str = "") -> Path:
    """Where a run folder keeps a table, or one part of it."""
    results = run_folder / "results"
    return results / "parts" / table / f"{part}.csv" if part else results / f"{table}.csv"
