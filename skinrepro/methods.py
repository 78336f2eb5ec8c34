"""The registry of segmentation methods, and `segment`, which runs any of them.

The command line, the experiments, the report and the contract test all read `METHODS`, so a new method is one
module and one entry here. An entry only names its function. Nothing heavy is imported until a method is used,
which keeps `skinrepro --help` quick and torch out of the methods that have no network.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal
from uuid import uuid4

from skinrepro.learning.records import SHIPPED_WEIGHTS, read_weights_record, weights_file
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import Stamp, at_home, file_digest, fingerprint, shown_path, stamp
from skinrepro.support.importing import function_named
from skinrepro.support.notebook import hint
from skinrepro.support.provenance import code_digest

if TYPE_CHECKING:
    from skinrepro.imaging.decoding import Picture
    from skinrepro.imaging.outline import Segmenter

_log = logging.getLogger(__name__)

Family = Literal["vesal", "navarro", "baseline", "kit"]
MethodChoice = str | Callable[..., Any]  # a name in METHODS, "module:function", or a function


@dataclass(frozen=True)
class Method:
    """A way to find the lesion in an image.

    Attributes:
        name: What users type after `--method`.
        summary: A few words for the command line's help.
        family: Whose method it is. That decides which notebook scores it, and in which tables it stands.
        function: "module:function". Without `networks`, the function takes an RGB image and returns an `Outline`.
            With them, it takes the path of each network's weights and returns such a function.
        networks: The trained networks that it runs, by their names in a profile.
        shipped: For each network, the file in `skinrepro/weights/` that is used when no weights are given.
        preferred: A network that takes the place of its only one, in a run folder that has both.
    """

    name: str
    summary: str
    family: Family
    function: str
    networks: tuple[str, ...] = ()
    shipped: tuple[str, ...] = ()
    preferred: str = ""

    @property
    def needs_weights(self) -> bool:
        """Whether the user has to supply the weights."""
        return bool(self.networks) and not self.shipped


_ENTRIES = (
    Method(
        name="default",
        summary="the shipped model, drawing as ISIC's clinicians do",
        family="kit",
        function="skinrepro.compact.segmenter:default_segmenter",
        networks=("compact",),
        shipped=("default.safetensors",),
        preferred="fine-tuned",
    ),
    Method(
        name="tight",
        summary="the shipped model, following the visible edge",
        family="kit",
        function="skinrepro.compact.segmenter:tight_segmenter",
        networks=("compact",),
        shipped=("default.safetensors",),
        preferred="fine-tuned",
    ),
    Method(
        name="two-stage",
        summary="Vesal's Faster R-CNN and SkinNet",
        family="vesal",
        function="skinrepro.two_stage.pipeline:two_stage",
        networks=("detector", "skinnet-crops"),
        shipped=("detector.safetensors", "skinnet-crops.safetensors"),
    ),
    Method(
        name="two-stage-tuned",
        summary="Faster R-CNN and SkinNet with our settings",
        family="vesal",
        function="skinrepro.two_stage.pipeline:two_stage",
        networks=("detector-tuned", "skinnet-crops-tuned"),
        shipped=("detector-tuned.safetensors", "skinnet-crops-tuned.safetensors"),
    ),
    Method(
        name="skinnet",
        summary="Vesal's SkinNet on the whole image",
        family="vesal",
        function="skinrepro.two_stage.pipeline:skinnet_alone",
        networks=("skinnet",),
        shipped=("skinnet.safetensors",),
    ),
    Method(
        name="skinnet-tuned",
        summary="SkinNet on the whole image, with our settings",
        family="vesal",
        function="skinrepro.two_stage.pipeline:skinnet_alone",
        networks=("skinnet-tuned",),
        shipped=("skinnet-tuned.safetensors",),
    ),
    Method(
        name="lf-slic",
        summary="Navarro's superpixels",
        family="navarro",
        function="skinrepro.superpixels.lf_slic:lf_slic_outline",
    ),
    Method(
        name="lf-slic-refined",
        summary="LF-SLIC with our additions",
        family="navarro",
        function="skinrepro.superpixels.refined.voting:refined_segmenter",
        networks=("lf-slic-refined",),
        shipped=("lf-slic-refined.safetensors",),
    ),
    Method(
        name="otsu",
        summary="Otsu's threshold on the blue channel",
        family="baseline",
        function="skinrepro.imaging.thresholds:otsu_outline",
    ),
    Method(
        name="threshold",
        summary="a threshold on the distance from the skin's colour",
        family="baseline",
        function="skinrepro.imaging.thresholds:skin_distance_outline",
    ),
)
METHODS = {method.name: method for method in _ENTRIES}
SHIPPED_FILES = {  # by the network's name
    network: SHIPPED_WEIGHTS / file
    for method in _ENTRIES
    for network, file in zip(method.networks, method.shipped, strict=False)
}


def variants_in(run: Path) -> dict[str, Method]:
    """The methods that `skinrepro train --name` has added to a run: each is the kit's, with one network exchanged."""
    variants = {}
    for path in sorted(run.glob("weights/[!.]*-fold0.safetensors")):
        name = path.stem.removesuffix("-fold0")
        try:
            varied = read_weights_record(path).get("about", {}).get("variant_of")
        except InputError:  # a file that is not the kit's
            continue
        usual = next((method for method in METHODS.values() if varied in method.networks), None)
        if usual and name not in METHODS:
            networks = tuple(name if network == varied else network for network in usual.networks)
            variants[name] = replace(usual, name=name, networks=networks, preferred="")
    return variants


def method_named(name: str, weights: str | Path | None = None) -> Method:
    """One of the kit's methods, or a variant in the run folder that `weights` names."""
    if name in METHODS:
        return METHODS[name]
    variants = variants_in(at_home(weights)) if weights else {}
    if name not in variants:
        raise UsageError(
            f"There is no method {name!r}. Choose one of {', '.join(METHODS | variants)}, or module:function. "
            "A variant that you have trained needs its run folder as the weights."
        )
    return variants[name]


def methods_of(*families: Family) -> list[Method]:
    """The methods of these families, in the registry's order."""
    return [method for method in METHODS.values() if method.family in families]


def _in_run(run: Path, network: str, fold: int) -> Path:
    path = weights_file(run, network, fold)
    unnumbered = path.with_name(f"{network}.safetensors")  # as format 1 names refitted trees
    return unnumbered if unnumbered.is_file() and not path.is_file() else path


def _weights_files(method: Method, weights: str | Path | None, fold: int) -> list[Path]:
    """The file of each of the method's networks."""
    if weights is None:
        if method.needs_weights:
            remedy = hint(
                notebook="Set `weights` to a run folder in which the notebooks have trained it.",
                otherwise="Give --weights RUN, a folder that `skinrepro reproduce` made.",
            )
            raise UsageError(f"{method.name} ships no weights. {remedy}")
        return [SHIPPED_WEIGHTS / name for name in method.shipped]
    if not method.networks:
        raise UsageError(f"{method.name} has no network, so it takes no weights.")

    place = at_home(weights)
    if place.is_file() and len(method.networks) == 1:
        return [place]
    if method.preferred and weights_file(place, method.preferred).is_file():
        return [weights_file(place, method.preferred)]
    paths = [_in_run(place, network, fold) for network in method.networks]
    if method.name not in METHODS:  # a variant borrows the shipped weights of a partner that its run has not trained
        for index, shipped in enumerate(method.shipped):
            if method.networks[index] != method.name and not paths[index].is_file():
                paths[index] = SHIPPED_WEIGHTS / shipped
    for path in paths:
        if not path.is_file():
            raise UsageError(f"{method.name} needs {path}, which is missing. Give a run that has trained it.")
    return paths


@lru_cache(maxsize=3)
def _loaded(function: str, stamps: tuple[Stamp, ...]) -> Segmenter:
    """A method with its networks in memory. The stamps are part of the key, so a changed file is loaded again."""
    paths = [Path(one.path) for one in stamps]
    return resolve_name(function)(*paths)


@dataclass(frozen=True)
class Origin:
    """What a method's masks come from.

    Attributes:
        method: Its name.
        weights: "shipped", the paths of the files that are used, or "" for a method that has learnt nothing.
        trained_on: The title of the data that the weights were trained on.
        training_ids: The ids of those images, as far as the files tell.
        digest: Of the weights and the method's code.
    """

    method: str
    weights: str
    trained_on: str
    training_ids: frozenset[str]
    digest: str

    def has_seen(self, image_id: str) -> bool:
        """Whether an image of this id was among the training images."""
        from skinrepro.data.names import original_id

        return original_id(image_id) in self.training_ids


@lru_cache(maxsize=8)
def _training_of(weights: Stamp) -> tuple[str, frozenset[str], str]:
    """The title of a weights file's training data, the ids of those images, and the file's digest."""
    from skinrepro.data.catalogue import title_of
    from skinrepro.data.manifests import official_splits
    from skinrepro.data.names import original_id

    path = Path(weights.path)
    try:
        about = read_weights_record(path).get("about", {})
    except InputError:
        about = {}  # the trees of format 1 carry no record
    is_shipped = path.parent == SHIPPED_WEIGHTS
    dataset = about.get("dataset", "isic2017" if is_shipped else "")
    ids = about.get("training_ids")
    if ids is None:  # format 1 lists none, so any of ISIC's may have been among them unless the data was synthetic
        ids = [name for name, (split, _) in official_splits().items() if split == "train" and dataset != "phantoms"]
    title = title_of(dataset) if dataset else "data that the file does not name"
    return title, frozenset(map(original_id, ids)), file_digest(path)


def _own_name(method: MethodChoice) -> str:
    """What a user's function is called in tables. It names no folder."""
    if isinstance(method, str):
        return Path(method).name
    return getattr(method, "__name__", type(method).__name__)


def origin_of(method: MethodChoice = "default", weights: str | Path | None = None, fold: int = 0) -> Origin:
    """Which weights `segmenter` uses for these arguments, and what they were trained on."""
    if callable(method) or ":" in method:  # nothing is known of what a user's function reads, so no result is reused
        return Origin(_own_name(method), "", "", frozenset(), digest=uuid4().hex)
    entry = method_named(method, weights)
    paths = _weights_files(entry, weights, fold)
    trainings = [_training_of(stamp(path)) for path in paths]
    titles = dict.fromkeys(title for title, _, _ in trainings)
    ids = frozenset[str]().union(*(ids for _, ids, _ in trainings))
    code = code_digest(entry.function.partition(":")[0])
    digest = fingerprint(method, code, [file for _, _, file in trainings])
    named = "shipped" if weights is None and paths else " and ".join(map(shown_path, paths))
    return Origin(method, named, " and ".join(titles), ids, digest)


def segmenter(method: MethodChoice = "default", weights: str | Path | None = None, fold: int = 0) -> Segmenter:
    """A function from an RGB image to its `Outline`. Networks are loaded once and kept.

    Args:
        method: A name in `METHODS`; or a function from an RGB array to a mask or chances, or its "module:function".
        weights: A run folder or, for a method with one network, a weights file. None means the shipped weights.
        fold: Which of a run's folds to take the networks from.
    """
    from skinrepro.imaging.outline import unless_blank
    from skinrepro.imaging.own_function import OwnFunction

    if callable(method) or ":" in method:
        if weights is not None:
            raise UsageError(f"{_own_name(method)} is your own function, so it loads its own weights.")
        return OwnFunction(method if callable(method) else function_named(method), _own_name(method))
    entry = method_named(method, weights)
    stamps = tuple(stamp(path) for path in _weights_files(entry, weights, fold))
    find = _loaded(entry.function, stamps) if stamps else resolve_name(entry.function)
    return partial(unless_blank, find)


@lru_cache(maxsize=8)  # so that it is said once
def _say_if_synthetic(origin: Origin) -> None:
    if "SYNTHETIC" in origin.trained_on:
        _log.warning("%s: trained on synthetic phantoms, and so of little use on real skin.", origin.weights)


def segment(image: Picture, method: MethodChoice = "default", weights: str | Path | None = None) -> Any:
    """Find the lesion in an image.

    To write masks, overlays and measurements without holding them in memory, use `skinrepro.batch.segment_files`.

    Args:
        image: An RGB uint8 array (H, W, 3), a PIL image, a picture file, or a folder of photographs.
        method: A name in `METHODS`; or a function from an RGB array to a mask or chances, or its "module:function".
        weights: A run folder or, for a method with one network, a weights file. None means the shipped weights.

    Returns:
        A bool mask (H, W), which is empty if no lesion is found. For a folder, a dict from each photograph's path
        to its mask.
    """
    from skinrepro.data.photographs import photographs
    from skinrepro.imaging.outline import mask_by

    find = segmenter(method, weights)
    if weights is not None:
        _say_if_synthetic(origin_of(method, weights))
    if isinstance(image, str | Path) and at_home(image).is_dir():
        return {path.absolute(): mask_by(find, path) for path in photographs([image])}
    return mask_by(find, image)
