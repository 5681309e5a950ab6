import numpy as np
import onnx
import torch
from torch import nn

from engine.nets.export import export_graph
from engine.nets.runtime import open_session, read_tensors
from engine.nets.weights import load_weights, save_weights


class Hourglass(nn.Module):
    def __init__(self):
        super().__init__()
        self.down = nn.Sequential(nn.Conv2d(1, 4, 3, 2, 1, bias=False), nn.BatchNorm2d(4), nn.MaxPool2d(2))
        self.up = nn.Sequential(nn.Upsample(scale_factor=2), nn.ConvTranspose2d(4, 4, 2, 2, bias=False))
        self.head, self.unused = nn.Conv2d(5, 2, 1), nn.Linear(2, 2)
        self.gain = nn.Parameter(torch.randn(()))

    def forward(self, page):
        coarse = self.down(page)
        return self.gain * self.head(torch.cat([self.up(coarse), page], dim=1)), coarse


def test_one_graph_runs_any_weights_at_any_size_as_torch_does(tmp_path):
    torch.manual_seed(0)
    graph, weights = tmp_path / "net.onnx", tmp_path / "net.safetensors"
    export_graph(Hourglass(), graph, {"page": torch.zeros(2, 1, 8, 12)}, {"page": {0: 1, 2: 4, 3: 4}})
    network = Hourglass().eval()
    save_weights(weights, network, {"kind": "hourglass"})
    load_weights(weights, network, "hourglass")
    session = open_session(graph.read_bytes(), read_tensors(weights, "hourglass")[0])

    for page in (torch.rand(1, 1, 4, 20), torch.rand(3, 1, 16, 8)):
        for found, wanted in zip(session.run(None, {"page": page.numpy()}), network(page), strict=True):
            np.testing.assert_allclose(found, wanted.detach(), atol=1e-5)
    nodes = onnx.load(graph, load_external_data=False).graph.node
    assert [len(node.input) for node in nodes if node.op_type == "Conv"] == [2, 3]
    assert b"test_export" not in graph.read_bytes()
