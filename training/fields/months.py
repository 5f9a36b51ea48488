"""Writes `model/fields/months.toml` from Babel: `python -m training.fields.months`.

Loading this many locales takes Babel longer than splitting a file does, and it keeps them all in memory.
"""

from importlib.resources import files
from pathlib import Path
from typing import Literal

from babel.dates import get_month_names

from model.page.lexicon import fold

# Where two languages spell different months alike, the earlier one wins.
LOCALES = (
    "en en_GB de de_AT fr es es_MX it pt nl sv da nb fi is pl cs sk hu ro sl hr bs sr sr_Latn bg mk ru uk be el tr "
    "et lv lt ca gl eu ga cy mt sq af sw id ms fil az kk uz ka hy he ar ar_SY ar_MA"
)
_WIDTHS: tuple[Literal["wide", "abbreviated"], ...] = ("wide", "abbreviated")
_CONTEXTS: tuple[Literal["format", "stand-alone"], ...] = ("format", "stand-alone")


def month_spellings() -> dict[str, int]:
    months: dict[str, int] = {}
    for locale in LOCALES.split():
        for width in _WIDTHS:
            for context in _CONTEXTS:
                for number, name in get_month_names(width, context, locale).items():
                    word = fold(name).rstrip(".").removeprefix("de ").removeprefix("d’")
                    if len(word) >= 3 and word.isalpha():
                        months.setdefault(word, number)
    return months


if __name__ == "__main__":
    spellings = month_spellings()
    lines = [f'{n} = "{" ".join(sorted(word for word in spellings if spellings[word] == n))}"' for n in range(1, 13)]
    heading = "# Month names from Babel's Unicode CLDR data. Written by `python -m training.fields.months`."
    Path(str(files("model.fields")), "months.toml").write_text("\n".join([heading, *lines, ""]), "utf-8")
