"""The legal forms in the names of companies, and when two names are the same."""

import re
from functools import cache, lru_cache

from model.fields.candidates import plain
from model.fields.meanings import listed, words_of
from model.page.lexicon import fold


def _spelt(form: str) -> str:
    first, *rest = (re.escape(letter) for letter in form if letter not in ". ")
    if "." in form and len(rest) < 3:
        # Without its dot, "a.s" would be the word "as".
        return rf"(?i:{first}\. ?" + r"\.? ?".join(rest) + ")"
    gap = r"\.? ?" if "." in form or " " in form else r"\.?"
    ending = "".join(gap + letter for letter in rest)
    return f"{first}(?i:{ending})" if len(rest) > 2 else first + ending


_AFTER, _BEFORE = (listed("legal_forms", side) for side in ("after", "before"))
_FORM_BEFORE = re.compile(rf"(?<![\w.])(?:{'|'.join(_BEFORE)})\.? (?=[^\d(-])")
FORM_UNSPACED = re.compile("|".join(map(re.escape, listed("legal_forms", "unspaced"))))
# The patterns are slow, so they are tried only on text that has one of these.
_AFTER_WORDS = frozenset(
    word for form in _AFTER for word in (plain(form), *words_of(fold(form))) if len(word) > 1 and word != "de"
)
_BEFORE_WORDS = frozenset(words_of(fold(form))[0] for form in _BEFORE)
_DOTTED = re.compile(r"[./](?<= [^\W\d].) ?[^\W\d]")
FORM_WORDS = _AFTER_WORDS | _BEFORE_WORDS
_LEAST_PART = 5


@cache
def _form_after() -> re.Pattern[str]:
    """A match starts at the space before the form. This is slow to compile, and most processes never need it."""
    forms = "|".join(map(_spelt, sorted(_AFTER, key=len, reverse=True)))
    return re.compile(rf" (?:{forms})\.?(?:,? (?:& |and |y )?(?:{forms})\.?){{0,3}}(?![\w-])(?! \d{{5}}\b)")


def forms_after(text: str, words: list[str]) -> list[re.Match[str]]:
    """`words` are those of the folded text, here and below."""
    return list(_form_after().finditer(text)) if not _AFTER_WORDS.isdisjoint(words) or _DOTTED.search(text) else []


def form_before(text: str, words: list[str]) -> re.Match[str] | None:
    return None if _BEFORE_WORDS.isdisjoint(words) else _FORM_BEFORE.search(text)


def has_legal_form(text: str, words: list[str]) -> bool:
    if not FORM_WORDS.isdisjoint(words):
        if _form_after().search(text) or form_before(text, words):
            return True
    elif "." in text and _DOTTED.search(text) and _form_after().search(text):
        return True
    return not text.isascii() and FORM_UNSPACED.search(text) is not None


@lru_cache(maxsize=1 << 10)
def without_form(name: str) -> str:
    bare = _form_after().sub("", name)
    bare = bare[form.end() :] if (form := _FORM_BEFORE.match(bare)) else bare
    return bare if bare.isascii() else FORM_UNSPACED.sub("", bare)


def name_key(name: str) -> str:
    """The same for "The Acme Co., Ltd." and "ACME"."""
    bare = without_form(name)
    return plain(bare[4:] if bare[:4].lower() == "the " else bare) or plain(name)


def is_same_start(one: str, other: str) -> bool:
    """Whether one key starts with the other, which is a fair part of it."""
    short, long = (one, other) if len(one) < len(other) else (other, one)
    return long.startswith(short) and len(short) >= max(_LEAST_PART, len(long) / 3)
