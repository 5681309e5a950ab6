import onnx

from engine.nets.runtime import GRAPH
from engine.places import ARTIFACTS


def test_the_shipped_graph_computes_no_bias_that_would_keep_its_layers_from_fusing():
    graph = onnx.load(ARTIFACTS / "encoder" / GRAPH, load_external_data=False).graph
    assert {len(node.input) for node in graph.node if node.op_type == "Conv"} == {2}
