"""ImageNet weights from the Hugging Face hub, through timm."""

from torch import Tensor

from skinrepro.support.errors import InputError


def is_pretrained(name: str) -> bool:
    """timm names weights "architecture.tag". A bare architecture is asked for with random weights."""
    return "." in name


def imagenet_weights(name: str) -> dict[str, Tensor]:
    from skinrepro.learning.vision import timm

    try:
        return timm.create_model(name, pretrained=True).state_dict()
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"Could not get the ImageNet weights timm/{name} from huggingface.co ({error}). Check the name "
            "and the connection, or copy ~/.cache/huggingface from a machine that has them and set "
            "HF_HUB_OFFLINE=1. Training does not start from random weights instead."
        ) from error
