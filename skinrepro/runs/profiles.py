"""The four sizes of a run. A profile scales images and schedules; it never changes a method."""

from dataclasses import dataclass, replace

from skinrepro.compact.settings import CompactSettings, StudentSettings, TeacherSettings
from skinrepro.imaging.sizes import Size
from skinrepro.learning.settings import NetworkSettings, Schedule
from skinrepro.support.errors import UsageError
from skinrepro.two_stage.settings import DetectorSettings, SkinNetSettings

ALL = 10**9
SHIPPED_PROFILE = "gpu"  # the one that trained the shipped weights of Vesal's networks


@dataclass(frozen=True)
class Profile:
    """How large a run is.

    Attributes:
        size: Every image is resized to this for training. Each network resizes or crops from there.
        images: At most so many training, validation and test images.
        study_images: At most so many images in each side study: sweeps, ablations and simulated growth.
        folds: How many of the five folds are trained.
        networks: The settings of each network, by its name.
        detection_split: Whether to train a further detector on the paper's 70/20/10 split.
        study_detector: A cheaper detector for that split and for the depth experiment, if not "detector" itself.
        matching_side: The most pixels on an image's long side in the matching experiment. None is no limit.
    """

    size: Size
    images: tuple[int, int, int]
    study_images: int
    folds: int
    networks: dict[str, NetworkSettings]
    detection_split: bool = False
    study_detector: NetworkSettings | None = None
    matching_side: int | None = None

    def settings_of(self, network: str, epochs: int = 0) -> NetworkSettings:
        """A network's settings, with another number of `epochs` unless that is 0."""
        if network not in self.networks:
            raise UsageError(f"There is no network {network!r}. Choose from {', '.join(self.networks)}.")
        if epochs < 0:
            raise UsageError(f"epochs is {epochs}; expected a positive number, or 0 for the profile's own.")
        settings = self.networks[network]
        return settings.with_epochs(epochs or settings.schedule.epochs)


_DETECTOR = DetectorSettings()
_SKINNET = SkinNetSettings()
_CROPS = replace(_SKINNET, crops=True, size=(256, 256))
_TUNED = Schedule(learning_rate=3e-3, batch_size=16, anneal=True, weight_decay=0.05, augmentation=0.7)
_LONG = replace(_TUNED, augmentation=1.0)  # a long training needs more varied images
_DETECTOR_TUNED = DetectorSettings(
    backbone="resnet34.tv_in1k",
    anchor_scales=(64, 128, 256, 448),
    anchor_patch=1,
    box_loss="l1",
    four_step=False,
    proposals=4,
    training_regions=4,
    jittered_regions=4,
    region_margin=0.2,
    spatial_head=True,
    minimum_score=0.0,
    voting=True,
    schedule=replace(_TUNED, learning_rate=4e-4),
)
_SKINNET_TUNED = SkinNetSettings(width=16, loss="jaccard", tidy=True, schedule=_TUNED)
_CROPS_TUNED = replace(_SKINNET_TUNED, crops=True, size=(256, 256), margin=0.35, box_jitter=0.12)
_COMPACT = CompactSettings(
    schedule=replace(_TUNED, epochs=30, learning_rate=2e-3, pretrained_rate=0.15, augmentation=1.0)
)
_FINISH = replace(  # a second, short training, from the first one's weights
    _COMPACT, plain_skin=0.25, schedule=replace(_COMPACT.schedule, epochs=6, learning_rate=6e-4, augmentation=0.7)
)
_TEACHER = TeacherSettings(
    schedule=replace(_TUNED, epochs=20, learning_rate=1e-3, pretrained_rate=0.08, augmentation=1.0)
)
_STUDENT = StudentSettings(
    schedule=replace(_TUNED, epochs=8, learning_rate=2e-3, pretrained_rate=0.05, augmentation=0.7)
)
_NEW_LAYERS = StudentSettings(schedule=replace(_STUDENT.schedule, epochs=4, pretrained_rate=0.0))
_NEAR = (1, 2, 4, 8)  # on a small input, wider dilations would only read padding

_PAPER: dict[str, NetworkSettings] = {
    "detector": _DETECTOR,
    "detector-tuned": _DETECTOR_TUNED.with_epochs(40),
    "skinnet": _SKINNET,
    "skinnet-crops": _CROPS,
    "skinnet-tuned": _SKINNET_TUNED,
    "skinnet-crops-tuned": _CROPS_TUNED,
    "compact-base": _COMPACT,
    "compact-all": _FINISH,
    "compact-teacher": _TEACHER,
    "compact-student": _STUDENT,
    "compact": _NEW_LAYERS,
}
_CPU: dict[str, NetworkSettings] = {
    "detector": _DETECTOR.with_epochs(4, size=(256, 192), training_regions=4, proposals=8),
    "detector-tuned": _DETECTOR_TUNED.with_epochs(20, size=(192, 144)),
    "skinnet": _SKINNET.with_epochs(8, size=(96, 72), dilations=_NEAR),
    "skinnet-crops": _CROPS.with_epochs(16, size=(64, 64), dilations=_NEAR),
    "skinnet-tuned": _SKINNET_TUNED.with_epochs(40, size=(96, 72), dilations=_NEAR),
    "skinnet-crops-tuned": _CROPS_TUNED.with_epochs(36, size=(80, 80), dilations=_NEAR),
    "compact-base": _COMPACT,
    "compact-all": _FINISH,
    "compact-teacher": _TEACHER,
    "compact-student": _STUDENT,
    "compact": _NEW_LAYERS,
}
_GPU: dict[str, NetworkSettings] = _PAPER | {
    "skinnet-crops": replace(_CROPS, size=(128, 128)),  # a crop of a 256×192 image seldom has more pixels
    "detector-tuned": replace(_DETECTOR_TUNED, size=(192, 144), schedule=replace(_LONG, epochs=50, learning_rate=3e-4)),
    "skinnet-tuned": _SKINNET_TUNED.with_epochs(100, size=(128, 96), dilations=_NEAR),
    "skinnet-crops-tuned": replace(
        _CROPS_TUNED, size=(80, 80), width=24, dilations=_NEAR, schedule=replace(_LONG, epochs=70)
    ),
}
_STUDY_DETECTOR = _CPU["detector"].with_epochs(10)
_DEMO: dict[str, NetworkSettings] = {
    "detector": _CPU["detector"].with_epochs(2, size=(192, 144)),
    "detector-tuned": _CPU["detector-tuned"].with_epochs(6, size=(128, 96)),
    "skinnet": _CPU["skinnet"].with_epochs(5, size=(64, 48), width=16),
    "skinnet-crops": _CPU["skinnet-crops"].with_epochs(5, size=(48, 48), width=16),
    "skinnet-tuned": _CPU["skinnet-tuned"].with_epochs(8, size=(64, 48)),
    "skinnet-crops-tuned": _CPU["skinnet-crops-tuned"].with_epochs(8, size=(48, 48)),
    "compact-base": _COMPACT.with_epochs(3),
    "compact-all": _FINISH.with_epochs(1),
    "compact-teacher": _TEACHER.with_epochs(2),
    "compact-student": _STUDENT.with_epochs(2),
    "compact": _NEW_LAYERS.with_epochs(1),
}

PROFILES = {
    "demo": Profile((256, 192), (96, 16, 24), 8, 1, _DEMO, matching_side=1024),
    "cpu": Profile((256, 192), (ALL, ALL, ALL), 150, 1, _CPU),
    "gpu": Profile((256, 192), (ALL, ALL, ALL), 150, 1, _GPU, detection_split=True, study_detector=_STUDY_DETECTOR),
    "paper": Profile((512, 512), (ALL, ALL, ALL), 150, 5, _PAPER, detection_split=True),
}


def profile_named(name: str) -> Profile:
    """The profile called "demo", "cpu", "gpu" or "paper"."""
    if name not in PROFILES:
        raise UsageError(f"There is no profile {name!r}. Choose one of {', '.join(PROFILES)}.")
    return PROFILES[name]
