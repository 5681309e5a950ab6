"""Words from their bytes to a verdict: against the rivals' time, and against torch's answers."""

from itertools import product
from statistics import mean

import numpy as np
import torch

from engine.ink.files import list_files
from engine.ink.read import decode
from engine.ink.writing import find_writing
from engine.nets.encoder import Encoder
from engine.nets.runtime import KIND, WEIGHTS
from engine.nets.sizes import FRAGMENT
from engine.nets.variants import ATTENTION
from engine.nets.weights import load_weights
from engine.parallel import one_blas_thread
from engine.scoring.model import Model
from engine.studies.cost import count_gflops
from engine.studies.published import GFLOPS
from engine.writers import history
from engine.writers.answer import identify
from engine.writers.batch import identify_files
from tests.bench import rivals
from tests.bench.figures import Figure
from tests.bench.timing import in_turns, one_by_one, seconds

BATCHES = (1, 2, 4, 8, 16, 32)
BATCH_WORDS = 640


def one_word(inputs):
    others = {layout: rivals.gr_rnn(layout, 1) for layout in rivals.LAYOUTS}
    ratio, detail = _race(_identifying(inputs), others, inputs.rounds(10, 50))
    yield Figure("One word, against GR-RNN's convolutions", ratio, "×", detail, least=2)


def batch(inputs):
    """Ours is the route that `inktrace identify` and the Batch page take, with its writing of history."""

    def ours(words):
        files = list_files(inputs.write(f"batch-{words[0].id}", words))
        return seconds(list, identify_files(inputs.gallery, files))

    history.clear(inputs.gallery.workspace)
    settings = product(rivals.LAYOUTS, BATCHES)
    others = {f"{layout}, {size} at a time": rivals.gr_rnn(layout, size) for layout, size in settings}
    heats = in_turns(others, inputs.rounds(3, max(BATCHES)))
    finalists = {name: others[name] for name in sorted(heats, key=heats.get)[:2]}
    warming, *rounds = inputs.rounds(4, BATCH_WORDS)
    ratio, detail = _race(ours, finalists, [warming[: max(BATCHES)], *rounds])
    yield Figure(
        f"A batch of {BATCH_WORDS} words, against GR-RNN's convolutions", ratio, "×", detail, least=3
    )


def against_paper(inputs):
    rounds = inputs.rounds(6, 30)
    ratio, detail = _race(_identifying(inputs), {name: rivals.paper(name) for name in rivals.LAYOUTS}, rounds)
    count = mean(len(rivals.fragments(word)) for words in rounds for word in words)
    each = count_gflops(rivals.paper_network(), FRAGMENT, FRAGMENT)
    detail += (
        f". A word has {count:.0f} fragments. As built here, one takes {each:.2f} GFLOPs, "
        f"where the paper's Table VI gives {GFLOPS[ATTENTION]}"
    )
    yield Figure("One word, against the paper's network on all its fragments", ratio, "×", detail, least=20)


def agreement(inputs):
    gallery = inputs.gallery
    reference = Model(gallery.model.folder)
    reference.extractor.runtime = _TorchRuntime(reference.folder)
    writings = [find_writing(decode(word.image)) for word in inputs.asked]
    with one_blas_thread():
        firsts = [
            [identify(model, gallery.roster, [writing]).ranking[0].writer for writing in writings]
            for model in (gallery.model, reference)
        ]
    share = 100 * np.equal(*firsts).mean()
    measure = "The same first writer as with torch in single precision throughout"
    yield Figure(measure, share, "%", f"{len(writings):,} words", least=99.5)


class _TorchRuntime:
    def __init__(self, folder):
        self._encoder = Encoder().eval()
        load_weights(folder / WEIGHTS, self._encoder, KIND)

    @torch.inference_mode()
    def cells(self, canvas, alone, quick):
        return self._encoder(torch.from_numpy(canvas)[None, None] / 255)[0].numpy()


def _identifying(inputs):
    inputs.gallery.workspace.cache.clear()
    return one_by_one(lambda word: inputs.gallery.identify(word.image))


def _race(ours, others, rounds):
    """How many times as fast ours is as the fastest of the others, and the times in words."""
    times = in_turns({"ours": ours} | others, rounds)
    best = min(others, key=times.get)
    detail = f"{1000 * times['ours']:.2f} ms a word against {1000 * times[best]:.1f} ms ({best})"
    return times[best] / times["ours"], detail
