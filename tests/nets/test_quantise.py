import numpy as np
import onnx
from hypothesis import given
from hypothesis import strategies as st

from engine.data.synthetic import WORDS, draw_word
from engine.ink.clean import lift_ink
from engine.nets.quantise import LEVELS, rounded
from engine.nets.runtime import QUICK
from engine.places import ARTIFACTS
from engine.scoring.model import Model, default_model


@given(st.integers(0, 1000), st.sampled_from([1, 3, 7]))
def test_rounding_takes_whole_steps_and_keeps_each_kernels_sum(seed, side):
    weights = np.random.default_rng(seed).normal(size=(3, 4, side, side)).astype(np.float32)
    step = abs(weights).max(axis=(1, 2, 3), keepdims=True) / LEVELS
    exact, whole = weights / step, rounded(weights) / step
    np.testing.assert_allclose(whole, whole.round(), atol=1e-4)
    assert abs(whole - exact).max() < 1
    assert abs((whole - exact).sum(axis=(2, 3))).max() < 0.501


def test_no_pair_of_products_can_overflow_sixteen_bits():
    graph = onnx.load(ARTIFACTS / "encoder" / QUICK).graph
    weights = [onnx.numpy_helper.to_array(one) for one in graph.initializer if len(one.dims) == 4]
    assert len(weights) == 16 and {one.dtype for one in weights} == {np.dtype(np.int8)}
    assert 2 * 255 * max(abs(one.astype(int)).max() for one in weights) < 2**15


def test_eight_bits_give_nearly_the_vectors_of_single_precision():
    model = default_model()
    inks = [lift_ink(draw_word(hand, text, 0)) for hand, text in enumerate(WORDS[:8])]
    single = Model(model.folder)
    single.extractor.runtime.quick_graph = b""
    cosines = np.vecdot(*(one.embed(inks, quick=True)["vector"] for one in (model, single)))
    assert 0.97 < cosines.min() < 1
