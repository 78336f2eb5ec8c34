import pytest
import timm

from skinrepro.learning.backbones import imagenet_weights
from skinrepro.support.errors import InputError


class RemoteProtocolError(Exception):
    """As the hub's HTTP client raises it when a transfer is dropped: it is no OSError."""


@pytest.mark.parametrize("failure", [OSError("no route"), RemoteProtocolError("peer closed connection")])
def test_a_failed_download_says_what_to_do(monkeypatch, failure):
    def fail(name, pretrained):
        raise failure

    monkeypatch.setattr(timm, "create_model", fail)
    with pytest.raises(InputError, match=f"{failure}.*HF_HUB_OFFLINE"):
        imagenet_weights("resnet50.tv_in1k")
