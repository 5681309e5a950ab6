"""The PDF of an identification or a comparison: what was examined, what was found, how far to trust it."""

from collections.abc import Sequence
from importlib.metadata import version

from engine.arrays import Array, Ink
from engine.ink.clean import on_paper
from engine.scoring.model import Model
from engine.writers.answer import LEAST_STRANGER, Answer
from engine.writers.comparison import Comparison, meaning, score_histograms
from engine.writers.dossier import Dossier
from engine.writers.exhibits import LEFT_OUT, PAIRS, USED, Exhibit, Side, word_pairs
from engine.writers.findings import Finding, evidence_for, words_of
from engine.writers.gallery import Gallery
from engine.writers.rates import comparison_rates, identification_rates

SHOWN_WRITERS, SHOWN_PAGES = 6, 12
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


def identification_report(
    gallery: Gallery, findings: Sequence[Finding], answer: Answer, about: Finding | None = None
) -> bytes:
    """`answer` heads the report. It is that of the page `about`, or else of all the pages as one hand."""
    best, written = answer.ranking[0].writer, [finding for finding in findings if finding.answer]
    pdf = Dossier("Writer identification")
    scope = f" for page {about.exhibit.page}" if about else ", with all pages taken as one hand"
    pdf.heading(f"Result{scope if len(written) > 1 else ''}")
    pdf.finding(_finding(answer))
    pdf.paragraph(answer.reason)
    others = _other_writers(written, best)
    if others:
        pdf.paragraph(
            f"Some of the writing matches {', '.join(map(_isolated, others))}: see the table below."
        )
    ranking = [(one.writer, _percent(one.probability)) for one in answer.ranking[:5]]
    pdf.grid(["Writer", "Probability"], [4, 1], [*ranking, ("Nobody enrolled", _percent(answer.stranger))])
    pdf.note(
        f"Writers in the gallery “{_isolated(gallery.name)}”: {len(gallery.roster):,}. The probabilities "
        "rest on the writing alone, weighed against this gallery's hands. They take a stranger to be "
        "as likely "
        f"beforehand as any one writer, and at least {LEAST_STRANGER:.0%} likely. "
        "They know nothing else of the case."
    )

    if len(written) > 1 or len(written[0].hands) > 1:
        pdf.heading("Each page and each hand on its own")
        pdf.grid(["Writing", "Words", "Result", "Probability"], [64, 16, 64, 26], _parts(written))

    exhibits = [finding.exhibit for finding in findings]
    pdf.heading("What was examined")
    _inputs(pdf, "Questioned", exhibits)
    for writer in [best, *others]:
        rows = [
            (f"{one.label}\n{one.digest}", str(one.page), str(one.words)) for one in gallery.samples(writer)
        ]
        pdf.grid([f"Enrolled for {_isolated(writer)}: file and SHA-256", "Page", "Words"], FILE_COLUMNS, rows)

    pdf.heading("Evidence", room=45)
    _evidence(pdf, gallery, best, "Words from all over the writing", *words_of([about] if about else written))
    for writer in others[:SHOWN_WRITERS]:
        if (words := words_of(written, writer))[0]:
            _evidence(pdf, gallery, writer, "Words of another hand", *words)
    _plates(pdf, "Questioned", exhibits)

    _measured(pdf, gallery.model)
    _closing(pdf, gallery.model)
    return bytes(pdf.output())


def comparison_report(model: Model, known: Side, questioned: Side, comparison: Comparison) -> bytes:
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
    _inputs(pdf, "Known", known.exhibits)
    _inputs(pdf, "Questioned", questioned.exhibits)

    pdf.heading("Evidence", room=45)
    pairs = word_pairs(known, questioned)
    pdf.strip([on_paper(ink) for _, ink in pairs], "The fullest questioned words.", PAIRS)
    pdf.strip([on_paper(ink) for ink, _ in pairs], "The known word most like each of them.", PAIRS)
    _plates(pdf, "Known", known.exhibits)
    _plates(pdf, "Questioned", questioned.exhibits)
    _closing(pdf, model)
    return bytes(pdf.output())


def _finding(answer: Answer) -> str:
    finding = VERDICTS[answer.verdict] if answer.likeliest or answer.verdict == "none" else "Inconclusive"
    return finding.format(writer=_isolated(answer.ranking[0].writer))


def _other_writers(findings: Sequence[Finding], best: str) -> list[str]:
    """Those whom a page or a hand matches, besides the writer who heads the report."""
    answers = [answer for one in findings for answer in (one.answer, *(hand.answer for hand in one.hands))]
    matched = (answer.ranking[0].writer for answer in answers if answer and answer.verdict == "match")
    return [writer for writer in dict.fromkeys(matched) if writer != best]


def _parts(findings: Sequence[Finding]) -> list[tuple[str, str, str, str]]:
    """A row for each page, and below it one for each of its hands if it has several."""
    rows = []
    for finding in findings:
        page = finding.exhibit
        parts = [(f"{_isolated(page.name)}, page {page.page}", len(page.inks), finding.answer)]
        for hand in finding.hands if len(finding.hands) > 1 else ():
            lines = ", ".join(str(line + 1) for line in hand.lines)
            parts.append(
                (f"– the hand of line{'s' * (len(hand.lines) > 1)} {lines}", len(hand.words), hand.answer)
            )
        for name, words, answer in parts:
            if answer:
                chance = answer.likeliest.probability if answer.likeliest else answer.stranger
                stranger = "" if answer.likeliest else " for nobody enrolled"
                rows.append((name, f"{words:,}", _finding(answer), _percent(chance) + stranger))
    return rows


def _evidence(
    pdf: Dossier, gallery: Gallery, writer: str, which: str, inks: Sequence[Ink], vectors: Array
) -> None:
    evidence, name = evidence_for(gallery, writer, gallery.words(writer), inks, vectors), _isolated(writer)
    pdf.strip(evidence.questioned, f"{which}. Blue parts speak for {name}, and orange parts against.", 3)
    pdf.strip(evidence.known, f"The words enrolled for {name} that are most like them.", 3)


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
        return f"Left out: {one.problem or 'no writing'}"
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
