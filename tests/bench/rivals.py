"""The networks that Inktrace is timed against. Weights do not change the time, so they are random."""

import torch

from engine.ink.read import decode
from engine.nets.gr_rnn import HEIGHT, WIDTH, GrRnn
from engine.nets.two_stream import TwoStream
from engine.nets.variants import ATTENTION, VARIANTS
from engine.studies.corpus import fragments_of
from engine.training.gr_rnn import fit_word
from engine.training.sheet import Sheet
from tests.bench.inputs import WRITERS
from tests.bench.timing import one_by_one

LAYOUTS = {"plain": torch.contiguous_format, "channels last": torch.channels_last}
# More than any word has.
ALL_FRAGMENTS = 10_000


def gr_rnn(layout, batch):
    """The contender that runs GR-RNN's convolutions, this many words at a time."""
    blocks = GrRnn(WRITERS).blocks
    return _contender(blocks, layout, lambda words: torch.stack(list(map(_framed, words))).split(batch))


def paper_network():
    return TwoStream(VARIANTS[ATTENTION], WRITERS)


def paper(layout):
    """The contender that runs the paper's network on a word's fragments, which are found beforehand."""
    return _contender(paper_network(), layout, lambda words: map(fragments, words))


def fragments(word):
    """(fragments, 1, side, side)"""
    found = fragments_of(decode(word.image), ALL_FRAGMENTS)
    return Sheet([found], torch.device("cpu")).cut(torch.arange(len(found.windows)))


def _framed(word):
    ink = torch.from_numpy(fit_word(decode(word.image)))
    frame = torch.zeros(1, HEIGHT, WIDTH)
    frame[0, : ink.shape[0], : ink.shape[1]] = ink / 255
    return frame


def _contender(network, layout, batches):
    network.eval().to(memory_format=LAYOUTS[layout])

    @torch.inference_mode()
    def run(words):
        return one_by_one(network)([batch.to(memory_format=LAYOUTS[layout]) for batch in batches(words)])

    return run
