"""What a gallery's size costs a query, and costs the next enrolment."""

import uuid
from dataclasses import replace

import numpy as np

from engine.ink.read import decode
from engine.ink.writing import find_writing
from engine.parallel import one_blas_thread
from engine.store import Workspace, galleries
from engine.writers.answer import is_close, judge
from engine.writers.gallery import Gallery
from engine.writers.packing import pack_inks, pack_vectors
from tests.bench.figures import Figure
from tests.bench.timing import in_turns, one_by_one, seconds

SMALL, LARGE = 100, 10_000
WORDS_EACH = 5


def small_and_large(inputs):
    hands = len(inputs.gallery.roster)
    for distinct, crowd in ((False, f"copies of {hands} hands"), (True, f"{hands} hands and made-up others")):
        sized = {size: _crowded(inputs, size, distinct) for size in (SMALL, LARGE)}
        ratio, unit, detail = _compared(sized, _asking, inputs.rounds(10, 50))
        small, large = (_close_calls(gallery, inputs.asked[:200]) for gallery in sized.values())
        detail += (
            f", over the first 500 queries. A writer has {WORDS_EACH} words. "
            f"{large:.0%} of queries are close calls and are read again, against {small:.0%}"
        )
        yield Figure(
            f"A query among {LARGE:,} writers, against {SMALL}: {crowd}", ratio, unit, detail, most=1.5
        )
    newcomers = inputs.rounds(12, WORDS_EACH)
    enrolling = _compared(sized, _enrolling, newcomers[:6], WORDS_EACH)
    yield Figure(f"Enrolling one more writer into {LARGE:,}, against into {SMALL}", *enrolling, most=3)
    both = _compared(
        sized,
        lambda one: lambda words: _enrolling(one)(words) + _asking(one)(words[:1]),
        newcomers[6:],
        WORDS_EACH,
    )
    yield Figure("The same with the next query, which learns the gallery's metric anew", *both)


def _compared(sized, contender, rounds, each=1):
    times = in_turns({size: contender(gallery) for size, gallery in sized.items()}, rounds)
    small, large = (1000 * each * times[size] for size in (SMALL, LARGE))
    return large / small, "×", f"{large:.1f} ms against {small:.1f} ms"


def _asking(gallery):
    return one_by_one(lambda word: gallery.identify(word.image))


@one_blas_thread()
def _close_calls(gallery, words):
    inks = ([one.ink for one in find_writing(decode(word.image)).words] for word in words)
    answers = judge(gallery.model, gallery.roster, [gallery.model.embed(own, quick=True) for own in inks])
    return np.mean([is_close(answer) for answer in answers])


def _enrolling(gallery):
    return lambda words: seconds(gallery.enrol, words[0].id, [word.image for word in words])


def _crowded(inputs, size, distinct):
    """Nobody has so many real writers, so each is a random few of one enrolled writer's words.

    A `distinct` one is reflected about the mean of all hands in a random half of the dimensions. That
    makes another hand, which lies as far from the rest, and varies as much, as the real one.
    """
    source, rng = inputs.gallery, np.random.default_rng(0)
    hands = [source.words(writer.name) for writer in source.writers()]
    centre = np.concatenate([hand.vectors["vector"] for hand in hands]).mean(axis=0)
    like = hands[0].samples[0]
    workspace, samples = Workspace(inputs.folder / f"crowd-{size}-{distinct}"), []
    with workspace.staging() as staged:
        staged.put(source.original(like).data)
        for number in range(size):
            hand = hands[number % len(hands)]
            picks = rng.integers(len(hand.inks), size=WORDS_EACH)
            vectors = hand.vectors[picks]
            if distinct and number >= len(hands):
                turned = np.flatnonzero(rng.integers(2, size=len(centre)))
                vectors["vector"][:, turned] = 2 * centre[turned] - vectors["vector"][:, turned]
            own = {
                "inks": staged.put(pack_inks([hand.inks[pick][::4, ::4] for pick in picks])),
                "vectors": staged.put(pack_vectors(vectors)),
            }
            samples.append(replace(like, id=uuid.uuid4().hex, writer=str(number), words=WORDS_EACH, **own))
        with workspace.change(*galleries.TABLES, adding=staged) as db:
            galleries.add(db, "default", samples)
    return Gallery.open(workspace=workspace)
