import pytest

from engine.nets.attention import SelfAttention
from engine.nets.gr_rnn import HEIGHT, WIDTH, GrRnn
from engine.nets.sizes import FRAGMENT
from engine.nets.two_stream import TwoStream
from engine.nets.variants import MAIN_VARIANTS, VARIANTS
from engine.studies.cost import count_gflops
from engine.studies.published import GFLOPS


def test_a_fragment_costs_less_than_table_vi_and_in_its_proportions():
    ours = {name: count_gflops(TwoStream(VARIANTS[name], 657), FRAGMENT, FRAGMENT) for name in MAIN_VARIANTS}
    for name, gflops in ours.items():
        assert gflops <= GFLOPS[name]
        assert gflops / ours["baseline"] == pytest.approx(GFLOPS[name] / GFLOPS["baseline"], rel=0.03)


@pytest.mark.parametrize(
    ("name", "widths"), [("combined", []), ("attention-a-128", [128, 128]), ("attention-b-256", [256])]
)
def test_configuration_a_attends_in_each_stream_and_b_once(name, widths):
    layers = TwoStream(VARIANTS[name], 5).modules()
    assert [layer.f.out_features for layer in layers if isinstance(layer, SelfAttention)] == widths


def test_gr_rnn_costs_what_its_layers_add_up_to():
    pairs = [(1, 64), (64, 128), (128, 256), (256, 512)]
    convolutions = sum(2 * 9 * (a + b) * b * HEIGHT * WIDTH / 4**depth for depth, (a, b) in enumerate(pairs))
    assert count_gflops(GrRnn(657), HEIGHT, WIDTH) == pytest.approx(convolutions / 1e9, rel=0.02)
