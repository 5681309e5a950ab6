"""Digits rendered from open fonts and distorted: stand-ins for scripts of which we have no handwriting."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFont

from engine.arrays import Grey
from engine.data.numerals import DigitSet, Source, read_sets
from engine.errors import InktraceError
from engine.outputs import PARQUET, output_file

STAND_INS = ("Tamil", "Malayalam")
PICTURES_PER_DIGIT = 48
FRAME = 128


@dataclass(frozen=True)
class Typeface:
    """A script's digits from its `first` to 9, and the font files, less their suffix, that draw them."""

    script: str
    characters: str
    fonts: str
    first: int = 0


# The files are those of Debian's font packages, which the docs list.
TYPEFACES = {
    "Tamil": Typeface(
        "Tamil",
        "௦௧௨௩௪௫௬௭௮௯",
        "NotoSansTamil-Regular NotoSerifTamil-Regular NotoSerifTamilSlanted-Regular Lohit-Tamil "
        "MeeraInimai-Regular FreeSerif",
    ),
    "Malayalam": Typeface(
        "Malayalam",
        "൦൧൨൩൪൫൬൭൮൯",
        "NotoSansMalayalam-Regular NotoSerifMalayalam-Regular Chilanka-Regular Gayathri-Regular "
        "Manjari-Regular Rachana-Regular",
    ),
    "Arabic": Typeface("Arabic-Indic", "٠١٢٣٤٥٦٧٨٩", "NotoSansArabic-Regular Scheherazade-Regular FreeSerif"),
    "Persian": Typeface(
        "Extended Arabic-Indic", "۰۱۲۳۴۵۶۷۸۹", "NotoSansArabic-Regular Scheherazade-Regular FreeSerif"
    ),
    "Bangla": Typeface("Bengali-Assamese", "০১২৩৪৫৬৭৮৯", "NotoSansBengali-Regular Lohit-Bengali FreeSerif"),
    "Burmese": Typeface(
        "Myanmar", "၀၁၂၃၄၅၆၇၈၉", "NotoSansMyanmar-Regular NotoSerifMyanmar-Regular Padauk-Regular"
    ),
    "Chinese": Typeface("Han", "〇一二三四五六七八九", "ukai wqy-microhei"),
    "Devanagari": Typeface(
        "Devanagari", "०१२३४५६७८९", "NotoSansDevanagari-Regular Lohit-Devanagari FreeSerif"
    ),
    "English": Typeface("Latin", "0123456789", "NotoSans-Regular FreeSans FreeSerif"),
    "Ge'ez": Typeface("Ethiopic", "፩፪፫፬፭፮፯፰፱", "NotoSansEthiopic-Regular AbyssinicaSIL-Regular FreeSerif", 1),
    "Gujarati": Typeface("Gujarati", "૦૧૨૩૪૫૬૭૮૯", "NotoSansGujarati-Regular Lohit-Gujarati FreeSerif"),
    "Punjabi": Typeface("Gurmukhi", "੦੧੨੩੪੫੬੭੮੯", "NotoSansGurmukhi-Regular Lohit-Gurmukhi FreeSerif"),
    "Kannada": Typeface("Kannada", "೦೧೨೩೪೫೬೭೮೯", "NotoSansKannada-Regular Lohit-Kannada Gubbi"),
    "Khmer": Typeface("Khmer", "០១២៣៤៥៦៧៨៩", "NotoSansKhmer-Regular NotoSerifKhmer-Regular KhmerOS"),
    "Odia": Typeface("Odia", "୦୧୨୩୪୫୬୭୮୯", "NotoSansOriya-Regular Lohit-Odia FreeSerif"),
    "Telugu": Typeface("Telugu", "౦౧౨౩౪౫౬౭౮౯", "NotoSansTelugu-Regular NotoSerifTelugu-Regular Lohit-Telugu"),
    "Thai": Typeface("Thai", "๐๑๒๓๔๕๖๗๘๙", "NotoSansThai-Regular Garuda FreeSerif"),
    "Tibetan": Typeface("Tibetan", "༠༡༢༣༤༥༦༧༨༩", "NotoSerifTibetan-Regular DDC_Uchen TibetanMachineUni"),
}


def write_typeset(fonts: Path, path: Path) -> None:
    """Render every script of `TYPEFACES` with the fonts under a folder, into one Parquet file."""
    files = {file.stem: file for file in sorted(fonts.rglob("*.[ot]t[fc]")) if file.is_file()}
    if missing := {name for face in TYPEFACES.values() for name in face.fonts.split()} - set(files):
        raise InktraceError(f"These fonts are not under {fonts}: {', '.join(sorted(missing))}.")
    rng = np.random.default_rng(0)
    rows = []
    for language, face in TYPEFACES.items():
        names = face.fonts.split()
        for digit, character in enumerate(face.characters, face.first):
            for index in range(PICTURES_PER_DIGIT):
                picture = render(character, files[names[index % len(names)]], rng)
                png = cv2.imencode(".png", picture, [cv2.IMWRITE_PNG_BILEVEL, 1])[1]
                rows.append((language, digit, png.tobytes()))
    path.parent.mkdir(parents=True, exist_ok=True)
    with output_file(path, PARQUET) as file:
        pd.DataFrame(rows, columns=["source", "digit", "image"]).to_parquet(file)


def read_typeset(path: Path) -> dict[Source, DigitSet]:
    if not path.is_file():
        raise InktraceError(f"There is no {path}. Render it with `inktrace atlas typeset`.")
    return {
        Source(
            f"{language.lower()}-typeset",
            language,
            TYPEFACES[language].script,
            "Rendered from " + ", ".join(TYPEFACES[language].fonts.split()),
            "open fonts (OFL, or GPL with the font exception)",
            typeset=True,
        ): digits
        for language, digits in read_sets(path).items()
    }


def render(character: str, font: Path, rng: np.random.Generator) -> Grey:
    """One character in black on white, slanted, stretched and bent, in a 64 px frame with a margin."""
    page = Image.new("L", (FRAME * 2, FRAME * 2))
    ImageDraw.Draw(page).text((FRAME, FRAME), character, 255, ImageFont.truetype(font, FRAME), "mm")
    left, top, right, bottom = page.getbbox() or (0, 0, 1, 1)
    reach = 0.7 * max(right - left, bottom - top)
    axis = np.linspace(-1, 1, FRAME)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1) @ (np.eye(2) + rng.normal(0, 0.08, (2, 2)))
    grid += cv2.resize(rng.normal(0, 0.05, (4, 4, 2)), (FRAME, FRAME), interpolation=cv2.INTER_CUBIC)
    places = grid * reach + [(left + right) / 2, (top + bottom) / 2]
    bent = cv2.remap(np.asarray(page), places.astype(np.float32), None, cv2.INTER_LINEAR)
    ink = cv2.resize(bent, (64, 64), interpolation=cv2.INTER_AREA)
    return np.asarray(np.where(ink > 96, 0, 255), np.uint8)
