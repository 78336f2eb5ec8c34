import numpy as np
import pytest

from skinrepro.superpixels.graph import Graph


def test_the_graph_of_a_painted_scene():
    labels = np.kron(np.arange(9).reshape(3, 3), np.ones((4, 4), np.int32))
    graph = Graph.of(np.dstack([labels * 10] * 3).astype(np.uint8), labels)
    assert graph.points[5].tolist() == [9.5, 5.5, 50, 50, 50]
    assert sorted(graph.edges[graph.edges[:, 0] == 0, 1]) == [1, 3, 4]  # 8-connected
    assert np.flatnonzero(~graph.on_border).tolist() == [4]
    assert graph.bandwidth().tolist() == [4, 4, 40, 40, 40]
    assert graph.bandwidth("length") == pytest.approx(np.linalg.norm([4, 4, 40, 40, 40]))
