"""The PDF of an identification or a comparison: what was examined, what was found, how far to trust it."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import PureWindowsPath

from engine.ink.clean import on_paper
from engine.scoring.model import Model
from engine.writers.answer import LEAST_STRANGER, Answer
from engine.writers.comparison import Comparison, meaning, score_histograms
from engine.writers.dossier import Dossier
from engine.writers.evidence import closest, painted
from engine.writers.exhibits import LEFT_OUT, USED, Exhibit, fullest, inks_of, word_pairs
from engine.writers.gallery import Gallery
from engine.writers.rates import comparison_rates, identification_rates

SHOWN_WORDS, SHOWN_PAGES = 8, 12
FILE_COLUMNS = 122, 12, 36

VERDICTS = {
    "match": "Match: {writer}",
    "inconclusive": "Inconclusive. The closest writer is {writer}",
    "none": "None of the enrolled writers",
}

LIMITS = (
    "Inktrace is not validated for use in court, and does not replace a trained examiner. Its error rates "
    "were measured on natural writing, by volunteers and from archives. They do not cover disguise, "
    "imitation or tracing, signatures, writing years apart, or illness. The same pen, paper or scanner can "
    "make two hands look more alike. All the words that were used on one side are taken to be in one hand."
)


def identification_report(gallery: Gallery, exhibits: Sequence[Exhibit], answer: Answer) -> bytes:
    """`answer` is the gallery's for the words of `exhibits`, taken as one hand."""
    best = answer.ranking[0].writer
    pdf = Dossier("Writer identification")
    pdf.heading("Result")
    finding = VERDICTS[answer.verdict] if answer.likeliest or answer.verdict == "none" else "Inconclusive"
    pdf.finding(finding.format(writer=_isolated(best)))
    pdf.paragraph(answer.reason)
    ranking = [(one.writer, _percent(one.probability)) for one in answer.ranking[:5]]
    pdf.grid(["Writer", "Probability"], [4, 1], [*ranking, ("Nobody enrolled", _percent(answer.stranger))])
    pdf.note(
        f"Writers in the gallery “{_isolated(gallery.name)}”: {len(gallery.roster):,}. The probabilities "
        "rest on the writing alone, weighed against this gallery's hands. They take a stranger to be "
        "as likely "
        f"beforehand as any one writer, and at least {LEAST_STRANGER:.0%} likely. "
        "They know nothing else of the case."
    )

    pdf.heading("What was examined")
    _inputs(pdf, "Questioned", exhibits)
    # The folder that a sample was enrolled from is its owner's business, and reports travel.
    enrolled = [
        (f"{PureWindowsPath(one.name).name}\n{one.digest}", str(one.page), str(one.words))
        for one in gallery.samples(best)
    ]
    pdf.grid([f"Enrolled for {_isolated(best)}: file and SHA-256", "Page", "Words"], FILE_COLUMNS, enrolled)

    pdf.heading("Evidence", room=45)
    inks, known = inks_of(exhibits), gallery.words(best)
    shown = [inks[index] for index in fullest(inks, SHOWN_WORDS)]
    pdf.strip(
        painted(gallery.model, gallery.roster, shown, best),
        f"The fullest questioned words. Blue parts speak for {_isolated(best)}, and orange parts against.",
    )
    pdf.strip(
        [
            on_paper(known.inks[i])
            for i in closest(gallery.model.embed(shown, quick=True), known.vectors, SHOWN_WORDS)
        ],
        f"The words enrolled for {_isolated(best)} that are most like them.",
    )
    _plates(pdf, "Questioned", exhibits)

    _measured(pdf, gallery.model)
    _closing(pdf, gallery.model)
    return bytes(pdf.output())


def comparison_report(
    model: Model, known: Sequence[Exhibit], questioned: Sequence[Exhibit], comparison: Comparison
) -> bytes:
    pdf = Dossier("Handwriting comparison")
    pdf.heading("Result")
    pdf.finding(comparison.statement)
    strength = (
        "" if comparison.same_writing else f"The log10 likelihood ratio is {comparison.log10_lr:+.1f}. "
    )
    pdf.paragraph(strength + meaning(comparison))
    for caveat in comparison.caveats:
        pdf.paragraph(caveat)

    if not comparison.same_writing:
        _reference(pdf, comparison)

    pdf.heading("What was examined")
    _inputs(pdf, "Known", known)
    _inputs(pdf, "Questioned", questioned)

    pdf.heading("Evidence", room=45)
    known_inks, asked = inks_of(known), inks_of(questioned)
    pairs = word_pairs(model.embed(known_inks), model.embed(asked), asked, 4)
    pdf.strip([on_paper(asked[index]) for _, index in pairs], "The fullest questioned words.")
    pdf.strip([on_paper(known_inks[index]) for index, _ in pairs], "The known word most like each of them.")
    _plates(pdf, "Known", known)
    _plates(pdf, "Questioned", questioned)
    _closing(pdf, model)
    return bytes(pdf.output())


def _reference(pdf: Dossier, comparison: Comparison) -> None:
    pdf.heading("Error rates", room=85)
    edges, same, different = score_histograms(comparison)
    pdf.bars(
        edges,
        [("Pairs by different writers", different, LEFT_OUT), ("Pairs by one writer", same, USED)],
        comparison.score,
    )
    pdf.note("Scores of reference pairs with about as much writing: log10 ratios, before they are bounded.")
    pdf.grid(
        ["At this strength of evidence", "Reference pairs"], [3, 1], [*comparison_rates(comparison).items()]
    )
    pdf.note(f"Reference population. {comparison.population}")


def _inputs(pdf: Dossier, side: str, exhibits: Sequence[Exhibit]) -> None:
    rows = [(f"{one.name}\n{one.digest}", str(one.page), _use(one)) for one in exhibits]
    pdf.grid([f"{side}: file and SHA-256", "Page", "Words"], FILE_COLUMNS, rows)


def _use(one: Exhibit) -> str:
    if not one.inks:
        return "Left out: no writing"
    cropped = "\nCropped by the user" if one.cropped else ""
    return f"{len(one.inks)} used\n{one.left_out or 'None'} left out{cropped}"


def _plates(pdf: Dossier, side: str, exhibits: Sequence[Exhibit]) -> None:
    """Every page that the user marked is shown, since the report must say what was left out."""
    written = [one for one in exhibits if one.inks]
    shown = [one for index, one in enumerate(written) if index < SHOWN_PAGES or one.left_out or one.cropped]
    for one in shown:
        struck = ", and those struck through were left out by the user" if one.left_out else ""
        pdf.plate(
            one.picture, f"{side}: {_isolated(one.name)}, page {one.page}. Boxed words were used{struck}."
        )
    if more := len(written) - len(shown):
        pdf.note(f"{more:,} more {side.lower()} pages were used whole, and are not pictured.")


def _measured(pdf: Dossier, model: Model) -> None:
    pdf.heading("Error rates", room=60)
    if not (rates := identification_rates(model)):
        pdf.paragraph("This model's error rates have not been measured. `inktrace evaluate` measures them.")
        return
    pdf.grid(["Error", "Measured rate"], [4, 1], [*rates.items()])
    pdf.note(
        "Measured with this model on writers that it never saw, each enrolled from one page: from the IAM "
        "database, the ICFHR 2012 and ICDAR 2013 contests, and HTR-United's manuscripts. A larger gallery, "
        "or less enrolled writing, gives more errors."
    )


def _closing(pdf: Dossier, model: Model) -> None:
    pdf.heading("Method and limits")
    pdf.paragraph(
        "Each page is straightened and cut into words; ruling and specks are dropped. A neural network "
        "describes the shapes of each word's strokes, and the descriptions are weighed together, allowing "
        "for the fact that words from one page are not independent."
    )
    pdf.paragraph(LIMITS)
    pdf.note(f"Inktrace {version('inktrace')}, model {model.hash}.")


def _isolated(name: str) -> str:
    """Between Unicode's isolates (UAX #9), a right-to-left name can't reorder the sentence around it."""
    return f"\u2068{name}\u2069"


def _percent(probability: float) -> str:
    return (
        "over 99.9%" if probability > 0.999 else "under 0.1%" if probability < 0.001 else f"{probability:.1%}"
    )
