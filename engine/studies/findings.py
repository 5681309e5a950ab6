"""Sets each of the paper's claims against a run's results, and says whether they bear it out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from engine.nets.variants import ATTENTION
from engine.studies.plans import GR_RNN
from engine.studies.published import WRITERS, printed_as, published
from engine.studies.results import Row, interval

Verdict = Literal["agrees", "disagrees", "within noise", "mixed", "not tested"]

# The presets that give GR-RNN its authors' 50 passes.
FULL_GR_RNN = ("paper", "gpu")


@dataclass(frozen=True)
class Finding:
    """`claim` is the paper's, and `evidence` is the run's."""

    verdict: Verdict
    claim: str
    evidence: str


def findings(study: str, rows: Sequence[Row]) -> list[Finding]:
    """For the rows of one run. A claim on which the run has no rows is left out."""
    return list(CLAIMS[study](rows))


def judged(low: float, high: float) -> Verdict:
    """The verdict on a claim that something is above zero, given its interval."""
    return "agrees" if low > 0 else "disagrees" if high < 0 else "within noise"


def gains(claim: str, rows: Sequence[Row], name: Callable[[Row], str], sign: int = 1) -> Iterator[Finding]:
    """The claim that each row beats its rival, or with `sign` -1 that it loses."""
    paired = [row for row in rows if row["versus"]]
    verdicts = [judged(*sorted((sign * row["gain_low"], sign * row["gain_high"]))) for row in paired]
    if not paired:
        return
    if len(paired) <= 3:
        parts = [f"{name(row)} {interval(row, 'gain', '+.1f')}" for row in paired]
        evidence = f"Difference in top-1: {'; '.join(parts)}."
    else:
        spread = f"{min(row['gain'] for row in paired):+.1f} to {max(row['gain'] for row in paired):+.1f}"
        tally = ", ".join(f"{verdict} in {len(list(same))}" for verdict, same in groupby(sorted(verdicts)))
        evidence = f"Of {len(paired)} comparisons: {tally}. Differences in top-1 run from {spread} points."
    yield Finding(verdicts[0] if len(set(verdicts)) == 1 else "mixed", claim, evidence)


def apart(claim: str, higher: Row, lower: Row, key: str) -> Finding:
    """The claim that one row beats another, judged by whether their intervals overlap."""
    verdict = judged(higher["top1_low"] - lower["top1_high"], higher["top1_high"] - lower["top1_low"])
    sides = (f"{row[key]} {interval(row, 'top1')}" for row in (higher, lower))
    return Finding(verdict, claim, f"Top-1 on {higher['data']}: {' against '.join(sides)}.")


def where(rows: Sequence[Row], **wanted: object) -> list[Row]:
    return [row for row in rows if wanted.items() <= row.items()]


def streams(rows: Sequence[Row]) -> Iterator[Finding]:
    yield from gains("The writer-independent stream improves on the baseline.", rows, lambda r: r["data"])


def attention(rows: Sequence[Row]) -> Iterator[Finding]:
    yield from gains("Attention improves on the combined network.", rows, lambda row: row["method"])


def features(rows: Sequence[Row]) -> Iterator[Finding]:
    yield from gains("Every variant beats the best handcrafted feature.", rows, lambda row: row["method"])


def cross_dataset(rows: Sequence[Row]) -> Iterator[Finding]:
    def name(row: Row) -> str:
        return " to ".join(dict.fromkeys((row["trained_on"], row["data"])))

    within = [row for row in rows if row["trained_on"] == row["data"]]
    across = [row for row in rows if row["trained_on"] != row["data"]]
    yield from gains("Within a set, attention beats combined.", where(within, method=ATTENTION), name)
    yield from gains(
        "Across sets, attention transfers worse.", where(across, method=ATTENTION), name, sign=-1
    )
    yield from gains("Across sets, combined beats the baseline.", where(across, method="combined"), name)


def word_length(rows: Sequence[Row]) -> Iterator[Finding]:
    attending = where(rows, method=ATTENTION)
    for short in where(attending, subset="2 letters"):
        for longer in where(attending, subset="5 letters", data=short["data"]):
            yield apart("Words of under four letters are harder.", longer, short, "subset")
    yield from gains("Attention is the best variant at every length.", attending, lambda row: row["subset"])


def comparison(rows: Sequence[Row]) -> Iterator[Finding]:
    for ours in where(rows, method=ATTENTION, subset="all"):
        name = printed_as(ours["data"])
        printed = {row["method"]: row["top1"] for row in where(published("comparison"), data=name)}
        weak = [
            row
            for row in where(rows, method=GR_RNN, subset="all", data=ours["data"])
            if row["preset"] not in FULL_GR_RNN or row["top1_high"] < printed.get(GR_RNN, 0)
        ]
        for finding in gains("The network beats GR-RNN.", [ours], lambda row: row["data"]):
            if weak and finding.verdict == "agrees":
                doubt = " But GR-RNN is undertrained here."
                finding = Finding("not tested", finding.claim, finding.evidence + doubt)
            yield finding
        if name:
            reached: Verdict = "agrees" if ours["among"] >= WRITERS[name] else "not tested"
            yield Finding(
                reached if ours["top1_high"] >= printed[ATTENTION] else "disagrees",
                f"The network reaches {printed[ATTENTION]}% top-1 among {name}'s {WRITERS[name]} writers.",
                f"Here it reaches {interval(ours, 'top1')} among {ours['among']}, under preset "
                f"{ours['preset']}. Fewer writers are easier, and the paper's network is larger.",
            )


def cost(rows: Sequence[Row]) -> Iterator[Finding]:
    for ours in where(rows, method=ATTENTION):
        for theirs in where(rows, method=GR_RNN, data=ours["data"]):
            yield Finding(
                judged(*(theirs["gflops_word"] - ours[f"gflops_word_{end}"] for end in ("high", "low"))),
                "The network costs less than GR-RNN.",
                f"Table VI sets one fragment against a whole word. With all its fragments a word costs "
                f"{ours['gflops_word']:.1f} GFLOPs, against GR-RNN's {theirs['gflops_word']:.1f}.",
            )


CLAIMS: dict[str, Callable[[Sequence[Row]], Iterator[Finding]]] = {
    "streams": streams,
    "attention": attention,
    "features": features,
    "cross-dataset": cross_dataset,
    "word-length": word_length,
    "comparison": comparison,
    "cost": cost,
}
