import pickle
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import torch

from skinrepro.compact.engine import onnx_file
from skinrepro.compact.segmenter import SHIPPED_MODEL, model_in
from skinrepro.compact.settings import StudentSettings
from skinrepro.data.phantoms import phantom
from skinrepro.learning import weights
from skinrepro.learning.device import CPU, as_batch
from skinrepro.learning.records import read_arrays, read_weights_record
from skinrepro.methods import segmenter


@pytest.mark.parametrize("seed", [0, 1])
def test_opencv_gives_what_torch_gives(seed):
    student = weights.load(SHIPPED_MODEL, StudentSettings).cpu()
    image = phantom(seed, student.settings.size).image
    with torch.no_grad():
        logits, judgement, strangeness = student.look(as_batch(image[None], CPU))
    look = model_in().engine.look(image)
    assert np.allclose(look.logits, logits[0], atol=2e-3)
    assert np.allclose([look.presence, look.quality, look.foreign], judgement[0], atol=2e-3)
    assert look.strangeness == pytest.approx(strangeness.item(), rel=1e-2)


def test_the_graph_and_the_tensors_make_a_valid_onnx_file_that_names_no_path():
    graph = read_weights_record(SHIPPED_MODEL)["graph"]
    onnx.checker.check_model(onnx.load_from_string(onnx_file(graph, read_arrays(SHIPPED_MODEL))))
    assert b".py" not in b64decode(graph["operations"])


def test_an_upright_picture_is_seen_as_if_it_lay_on_its_side(drawn):
    engine = model_in().engine
    assert np.array_equal(
        engine.look(drawn.image.swapaxes(0, 1)).logits, engine.look(drawn.image).logits.swapaxes(1, 2)
    )


def test_threads_and_other_processes_get_the_same_outlines():
    images = [phantom(seed, (160, 120)).image for seed in range(8)]
    find = segmenter("tight")
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(pickle.loads(pickle.dumps(find)), images))
    assert all(np.array_equal(one.level, find(image).level) for one, image in zip(together, images, strict=True))
