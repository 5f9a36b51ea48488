"""Text to words, in any script, and the word lists of `words.toml`."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from importlib.resources import files

_LANGUAGES: dict[str, dict[str, str]] = tomllib.loads(files("model.page").joinpath("words.toml").read_text("utf-8"))
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_ASCII_WORD = re.compile("[a-z]+")
# Scripts that put no space between words are cut into overlapping pairs of characters.
_WORD = re.compile(f"(?=([{_UNSPACED}]{{2}}))|([^\\W\\d_{_UNSPACED}]+)")


def fold(text: str) -> str:
    """Lower case, without accents, ligatures or full-width forms."""
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def words(folded: str) -> list[str]:
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    return [pair or word for pair, word in _WORD.findall(folded)]


def phrases(kind: str) -> set[str]:
    return {fold(phrase) for lists in _LANGUAGES.values() if kind in lists for phrase in lists[kind].split(", ")}


def any_of(choices: set[str] | dict[str, int]) -> str:
    return "(?:" + "|".join(map(re.escape, sorted(choices, key=lambda choice: (-len(choice), choice)))) + ")"


MONTHS = {
    fold(spelling): number
    for lists in _LANGUAGES.values()
    for number, month in enumerate(lists.get("months", "").split(", "), 1)
    for spelling in month.split()
}
MARKS = tuple(kind for kind in _LANGUAGES["en"] if kind not in ("of", "months", "number", "pointing", "street"))

_BY_FIRST_WORD: dict[str, list[tuple[str, str]]] = defaultdict(list)
for _mark in MARKS:
    for _phrase in sorted(phrases(_mark)):
        if _parts := words(_phrase):
            _BY_FIRST_WORD[_parts[0]].append((_mark, f" {' '.join(_parts)} " if len(_parts) > 1 else ""))
_FIRST_WORDS = frozenset(_BY_FIRST_WORD)


def marks_in(row_words: list[str]) -> dict[str, bool]:
    """The word lists that a row draws on, each with whether the row starts with one of its phrases."""
    found: dict[str, bool] = {}
    if not (first_words := _FIRST_WORDS.intersection(row_words)):
        return found
    text = f" {' '.join(row_words)} "
    for word in first_words:
        for mark, phrase in _BY_FIRST_WORD[word]:
            if phrase in text:
                found[mark] = found.get(mark, False) or word == row_words[0]
    return found


def phrases_in(row_words: list[str], mark: str) -> set[str]:
    """The phrases of one word list that a row holds."""
    text = f" {' '.join(row_words)} "
    listed = ((word, *entry) for word in _FIRST_WORDS.intersection(row_words) for entry in _BY_FIRST_WORD[word])
    return {phrase or word for word, own, phrase in listed if own == mark and phrase in text}
