import pytest
import torch

from skinrepro.learning import device


@pytest.fixture
def choose_with_a_card(monkeypatch):
    def choose(kernel):
        monkeypatch.delenv("SKINREPRO_DEVICE", raising=False)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(device, "_try_a_kernel", kernel)
        return device.best_device.__wrapped__()

    return choose


def test_a_working_card_is_used(choose_with_a_card):
    assert choose_with_a_card(lambda card: None) == torch.device("cuda", 0)


def test_a_card_that_torch_has_no_kernels_for_gives_way_to_the_cpu(choose_with_a_card, caplog):
    def fail(card):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nFor debugging...")

    assert choose_with_a_card(fail) == device.CPU
    assert "no kernel image" in caplog.text and "the CPU is used" in caplog.text


def test_seeded_repeats_itself_and_leaves_no_trace():
    before = torch.get_rng_state()
    draws = []
    for seed in (1, 1, 2):
        with device.seeded(seed):
            draws.append(torch.rand(()).item())
    assert draws[0] == draws[1] != draws[2]
    assert torch.equal(torch.get_rng_state(), before)
