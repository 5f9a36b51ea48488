"""What a piece of text means, by the word lists of `words.toml`."""

import re
import tomllib
from collections import defaultdict
from functools import lru_cache
from importlib.resources import files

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
# A kind's name means the kind, and wording typical of it means "about KIND".
_MEANINGS: dict[str, set[str]] = defaultdict(set)
for _section, _prefix in (("names", ""), ("wording", "about "), ("labels", "")):
    for _name in _SECTIONS[_section]:
        for _phrase in map(fold, listed(_section, _name)):
            _key = _phrase.replace(" ", "") if _UNSPACED.search(_phrase) else " ".join(_WORD.findall(_phrase))
            _MEANINGS[_key].add(_prefix + _name)
_PHRASES = {phrase: frozenset(meant) for phrase, meant in _MEANINGS.items()}
_UNSPACED_PHRASE = re.compile(any_of({phrase for phrase in _PHRASES if _UNSPACED.search(phrase)}))
_LISTED_WORDS = frozenset(word for phrase in _PHRASES for word in phrase.split())
_STEMS = {word[:-1]: meant for word, meant in _PHRASES.items() if len(word) > _LEAST_STEM + 1 and " " not in word}
_LONGER: dict[str, list[tuple[list[str], Meanings]]] = defaultdict(list)
for _phrase in sorted(_PHRASES, key=lambda phrase: -phrase.count(" ")):
    if " " in _phrase:
        _LONGER[_phrase.split()[0]].append((_phrase.split(), _PHRASES[_phrase]))


def words_of(folded: str) -> list[str]:
    return _WORD.findall(folded)


def is_unspaced(folded: str) -> bool:
    """Whether it is in a script that puts no space between words."""
    return not folded.isascii() and _UNSPACED.search(folded) is not None


def meanings(folded: str, words: list[str] | None = None) -> Meanings:
    """`words` is `words_of(folded)`, where the caller has it."""
    words = _WORD.findall(folded) if words is None else words
    found: set[str] = set()
    done = 0
    for place, word in enumerate(words):
        if place < done:
            continue
        if word in _LONGER:
            for phrase, meant in _LONGER[word]:
                if words[place : place + len(phrase)] == phrase:
                    found |= meant | _kept_in_phrases(phrase[0]) | _kept_in_phrases(phrase[-1])
                    done = place + len(phrase)
                    break
            if place < done:
                continue
        found |= _word_meanings(word)
    if "#" in folded:
        found.add("number")
    if is_unspaced(folded):
        for unspaced in _UNSPACED_PHRASE.findall(folded.replace(" ", "")):
            found |= _PHRASES[unspaced]
    return frozenset(found)


def is_common(word: str) -> bool:
    """Whether any word list has it, alone or in a phrase."""
    return word in _LISTED_WORDS or bool(_word_meanings(word))


def _kept_in_phrases(word: str) -> Meanings:
    """A phrase hides the meanings of its words, so that "credit memo" is no memo; but "due date" is still a date."""
    return _word_meanings(word) & {"date", "number", "due", "period"} if len(word) > 1 else _NONE


@lru_cache(maxsize=30_000)
def _word_meanings(word: str) -> Meanings:
    if word in _PHRASES:
        return _PHRASES[word]
    if len(word) <= _LEAST_STEM or len(word) > 40:
        return _NONE
    if meant := _PHRASES.get(word[:-1]) or _STEMS.get(word[:-1]):
        return meant
    if len(word) >= _LEAST_COMPOUND:
        for split in range(3, len(word) - 1):
            head, tail = word[:split], word[split:]
            if tail in _PHRASES and (len(tail) >= _LEAST_STEM or tail in _SHORT_ENDINGS):
                meant = _PHRASES[tail]
                # The end of a compound says what it is. Only a date or a number needs the start to say whose.
                return meant | _word_meanings(head) if meant & {"date", "number"} else meant
    return _NONE
