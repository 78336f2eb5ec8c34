"""ImageNet weights from the Hugging Face hub, through timm."""

from typing import Any

from torch import Tensor

from skinrepro.support.errors import InputError


def is_pretrained(name: str) -> bool:
    """timm names weights "architecture.tag". A bare architecture is asked for with random weights."""
    return "." in name


def architecture_of(name: str) -> str:
    """The name without its tag: "resnet50" for "resnet50.tv_in1k"."""
    return name.partition(".")[0]


def imagenet_weights(name: str, **options: Any) -> dict[str, Tensor]:
    """A backbone's pretrained tensors, under timm's parameter names. They are downloaded once and kept.

    `options` go to timm, such as the `img_size` that a transformer's position embedding is resampled to.
    """
    from skinrepro.learning.vision import timm

    try:
        return timm.create_model(name, pretrained=True, **options).state_dict()
    except Exception as error:  # the hub passes on its HTTP client's errors, and that client depends on its release
        raise InputError(
            f"Could not get the ImageNet weights timm/{name} from huggingface.co ({type(error).__name__}: {error}). "
            "Check the name and the connection, or copy ~/.cache/huggingface from a machine that has them and set "
            "HF_HUB_OFFLINE=1. Training does not start from random weights instead."
        ) from error
