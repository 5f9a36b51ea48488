"""What a piece of text means, by the word lists of `words.toml`."""

import re
import tomllib
from collections import defaultdict
from functools import lru_cache
from importlib.resources import files
from itertools import compress, count, pairwise
from typing import NamedTuple

from model.page.lexicon import any_of, fold

Meanings = frozenset[str]

_SECTIONS: dict[str, dict[str, str]] = tomllib.loads(files("model.fields").joinpath("words.toml").read_text("utf-8"))
_UNSPACED = re.compile("[\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff]")
_WORD = re.compile(r"[^\W\d_]+")
_NONE: Meanings = frozenset()
# In letters: shorter words are too easily confused to be matched loosely.
_LEAST_STEM, _LEAST_COMPOUND = 5, 8
_SHORT_ENDINGS = ("nr", "dato", "dag", "tag", "weg", "vej", "laan", "gade")


def listed(section: str, name: str) -> list[str]:
    return [phrase.strip() for phrase in re.split(r"[,\n]", _SECTIONS[section][name]) if phrase.strip()]


KINDS = tuple(_SECTIONS["names"])
KIND_NAMES = frozenset(KINDS)
JOINING = frozenset(listed("in_names", "joining"))
# A kind's name means the kind, and wording typical of it means "about KIND".
_MEANINGS: dict[str, set[str]] = defaultdict(set)
for _section, _prefix in (("names", ""), ("wording", "about "), ("labels", "")):
    for _name in _SECTIONS[_section]:
        for _phrase in map(fold, listed(_section, _name)):
            _key = _phrase.replace(" ", "") if _UNSPACED.search(_phrase) else " ".join(_WORD.findall(_phrase))
            _MEANINGS[_key].add(_prefix + _name)
_PHRASES = {phrase: frozenset(meant) for phrase, meant in _MEANINGS.items()}
_UNSPACED_PHRASE = re.compile(any_of(set(filter(_UNSPACED.search, _PHRASES))))
_LISTED_WORDS = frozenset(word for phrase in _PHRASES for word in phrase.split())
_STEMS = {word[:-1]: meant for word, meant in _PHRASES.items() if len(word) > _LEAST_STEM + 1 and " " not in word}
# A phrase hides the meanings of its words, so that "credit memo" is no memo; but "due date" is still a date.
_KEPT_IN_PHRASES = frozenset({"date", "number", "due", "period"})
# Phrases by their first two words, the longest first.
_LONGER: dict[tuple[str, ...], list[tuple[list[str], Meanings]]] = defaultdict(list)
for _words in sorted((phrase.split() for phrase in _PHRASES if " " in phrase), key=len, reverse=True):
    _kept = (_PHRASES.get(word, _NONE) & _KEPT_IN_PHRASES for word in (_words[0], _words[-1]) if len(word) > 1)
    _LONGER[tuple(_words[:2])].append((_words, _PHRASES[" ".join(_words)].union(*_kept)))
_PAIRS = frozenset(_LONGER)
_COMPOUND_ENDS = frozenset(word[-_LEAST_STEM:] for word in _PHRASES if len(word) >= _LEAST_STEM)
_ONLY_LETTERS = bytes(code if chr(code).isalpha() else 32 for code in range(256))


def words_of(folded: str) -> list[str]:
    return folded.encode().translate(_ONLY_LETTERS).decode().split() if folded.isascii() else _WORD.findall(folded)


def is_unspaced(folded: str) -> bool:
    """Whether it is in a script that puts no space between words."""
    return not folded.isascii() and _UNSPACED.search(folded) is not None


class Reading(NamedTuple):
    folded: str
    words: list[str]
    means: Meanings


@lru_cache(maxsize=1 << 13)
def read(text: str) -> Reading:
    words = words_of(folded := fold(text))
    return Reading(folded, words, meanings(folded, words))


def meanings(folded: str, words: list[str]) -> Meanings:
    if len(words) < 2:
        found = word_meanings(words[0]) if words else _NONE
    elif _PAIRS.isdisjoint(pairwise(words)):
        found = _NONE.union(*filter(None, map(word_meanings, words)))
    else:
        found = _with_phrases(words)
    if "#" in folded:
        found |= {"number"}
    if not folded.isascii() and _UNSPACED.search(folded):
        found = found.union(*map(_PHRASES.__getitem__, _UNSPACED_PHRASE.findall(folded.replace(" ", ""))))
    return found


def _with_phrases(words: list[str]) -> Meanings:
    found, done = list(map(word_meanings, words)), 0
    for place in compress(count(), map(_PAIRS.__contains__, pairwise(words))):
        for phrase, meant in _LONGER[words[place], words[place + 1]] if place >= done else ():
            if words[place : place + len(phrase)] == phrase:
                done = place + len(phrase)
                found[place:done] = [meant] * len(phrase)
                break
    return _NONE.union(*found)


def is_common(word: str) -> bool:
    """Whether any word list has it, alone or in a phrase."""
    return word in _LISTED_WORDS or bool(word_meanings(word))


@lru_cache(maxsize=30_000)
def word_meanings(word: str) -> Meanings:
    if word in _PHRASES:
        return _PHRASES[word]
    if len(word) <= _LEAST_STEM or len(word) > 40:
        return _NONE
    if meant := _PHRASES.get(word[:-1]) or _STEMS.get(word[:-1]):
        return meant
    if len(word) >= _LEAST_COMPOUND and (word[-_LEAST_STEM:] in _COMPOUND_ENDS or word.endswith(_SHORT_ENDINGS)):
        for split in range(3, len(word) - 1):
            head, tail = word[:split], word[split:]
            if tail in _PHRASES and (len(tail) >= _LEAST_STEM or tail in _SHORT_ENDINGS):
                meant = _PHRASES[tail]
                # The end of a compound says what it is. Only a date or a number needs the start to say whose.
                return meant | word_meanings(head) if meant & {"date", "number"} else meant
    return _NONE
