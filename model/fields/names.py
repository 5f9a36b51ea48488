"""The names of organisations in a line of text."""

import re
from collections.abc import Iterator

from model.fields.candidates import plain
from model.fields.meanings import listed, meanings
from model.page.lexicon import fold


def _spelt(form: str) -> str:
    letters = [re.escape(letter) for letter in form if letter not in ". "]
    loose = r"\.? ?".join(letters) if "." in form or " " in form else r"\.?".join(letters)
    if "." in form and len(letters) < 4:
        # Without its dot, "a.s" would be the word "as".
        return rf"(?i:{letters[0]}\.{loose[len(letters[0]) + 3 :]})"
    return f"{letters[0]}(?i:{loose[len(letters[0]) :]})" if len(letters) > 3 else loose


_FORMS = "|".join(map(_spelt, sorted(listed("legal_forms", "after"), key=len, reverse=True)))
_FORM_AFTER = re.compile(
    rf"(?<=[^\s,]),? ?,? (?:{_FORMS})\.?(?:,? (?:& |and |y )?(?:{_FORMS})\.?){{0,3}}(?![\w-])(?! \d{{5}}\b)"
)
_FORM_BEFORE = re.compile(rf"(?<!\w)(?:{'|'.join(listed('legal_forms', 'before'))}) ")
_FORM_UNSPACED = re.compile("|".join(map(re.escape, listed("legal_forms", "unspaced"))))
_FORM_WORDS = frozenset(
    word
    for side in ("after", "before")
    for form in listed("legal_forms", side)
    for word in (plain(form), fold(form).split()[0])
) | {"s", "a", "e", "b", "n", "z", "o", "d", "l", "sp", "spol"}
_BETWEEN = re.compile(r" ?[|·•●▪♦∙*;:©] ?| [-–—/] |--+|[,(] ?| ?\)|(?<=\w)[–—](?=\w)| ?<|(?<=[a-z]{5})\. ")
_JOINING = frozenset(listed("in_names", "joining"))
_ADDRESS = re.compile(r" (?:\d(?! of )|www\.|http|[\w.]+@|(?i:tel|phone|fax|cnpj|p\.? ?o\.? box)\b)")
_LEAD_IN = re.compile(r"(?i:copyright )?(?:19|20)\d\d(?:-\d+)? (?:by )?|(?i:for|in the|issued by(?: the)?|die|der) ")
_OF_A_BODY = frozenset({"contract", "minutes"})
_HONORIFIC = re.compile(r" ?(?:御中|様|殿|귀하|귀중)$")
_QUOTES = '"“”„«»'
_LONGEST_WORDS, _LEAST_PART = 9, 5


def has_legal_form(text: str, words: list[str]) -> bool:
    """`words` are those of the folded text."""
    if not text.isascii() and (_FORM_UNSPACED.search(text) or _FORM_BEFORE.search(text)):
        return True
    return not _FORM_WORDS.isdisjoint(words) and _FORM_AFTER.search(text) is not None


def name_key(name: str) -> str:
    """The same for "The Acme Co., Ltd." and "ACME"."""
    bare = _FORM_AFTER.sub("", name)
    if not bare.isascii():
        bare = _FORM_UNSPACED.sub("", _FORM_BEFORE.sub("", bare))
    return plain(bare[4:] if bare[:4].lower() == "the " else bare) or plain(name)


def trimmed(name: str) -> str:
    """Without the punctuation around it. Quotation marks stay where they enclose only a part, as in ООО "Ромашка"."""
    name = name.strip(" ,-–_")
    bare = name.strip(_QUOTES)
    return name if any(mark in bare for mark in _QUOTES) else bare


def is_same_start(one: str, other: str) -> bool:
    """Whether one key starts with the other, which is a fair part of it."""
    short, long = sorted((one, other), key=len)
    return len(short) >= max(_LEAST_PART, len(long) / 3) and long.startswith(short)


def names_in(text: str, *, legal: bool, organisation: bool) -> Iterator[tuple[int, int, str]]:
    """The start and end of each stretch that could be a name, and how it was found.

    The text has a `legal` form, or a word for an `organisation`, if the caller says so.
    """
    forms = list(_FORM_AFTER.finditer(text)) if legal else []
    start = 0
    breaks = [
        gap.span()
        for gap in _BETWEEN.finditer(text)
        if not any(form.start() <= gap.start() < form.end() for form in forms)
    ]
    for end, following in [*breaks, (len(text), 0)]:
        inside = [form for form in forms if start < form.start() < end]
        for form in inside:
            start = _after_lead_in(text, start, form.start())
            first = _run_start(text, start, form.start())
            if first > start and text.count(" ", start, form.start()) < 5:
                yield start, form.end(), "legal form, loosely"
            if first < form.start():
                yield first, form.end(), "legal form"
            start = form.end() + 1
        if not inside and end > start and text[end : end + 2].strip()[:1] != ":":
            yield from _without_a_form(text, start, end, organisation)
        start = following


def _after_lead_in(text: str, start: int, end: int) -> int:
    """Past words that introduce a name, as in "Copyright 2026 by" or "Statutes of"."""
    if lead_in := _LEAD_IN.match(text, start, end):
        return lead_in.end()
    first, _, rest = text[start:end].partition(" ")
    if rest and len(first) > 4 and not meanings(fold(first)).isdisjoint(_OF_A_BODY):
        second, _, more = rest.partition(" ")
        return start + len(first) + 1 + (len(second) + 1 if more and second.lower() in _JOINING else 0)
    return start


def _without_a_form(text: str, start: int, end: int, organisation: bool) -> Iterator[tuple[int, int, str]]:
    start = _after_lead_in(text, start, end)
    piece = text[start:end]
    if cut := _ADDRESS.search(piece) or _HONORIFIC.search(piece):
        piece = piece[: cut.start()]
    words = piece.split(" ")
    if len(words) <= _LONGEST_WORDS:
        yield start, start + len(piece), "cut piece" if cut else "piece"
    if organisation and len(words) > 2:
        yield from _capitalised_runs(words, start)


def _capitalised_runs(words: list[str], offset: int) -> Iterator[tuple[int, int, str]]:
    """Runs of capitalised words inside a longer text that hold a word for an organisation."""
    run: list[str] = []
    for word in [*words, ""]:
        if word[:1].isupper() or (run and word in _JOINING):
            run.append(word)
        elif run:
            start = offset - len(" ".join(run)) - 1
            while run[-1] in _JOINING:
                run.pop()
            name = " ".join(run)
            if 1 < len(run) < min(len(words), _LONGEST_WORDS) and "organisation" in meanings(fold(name)):
                yield start, start + len(name), "run"
            run = []
        offset += len(word) + 1


def _run_start(text: str, start: int, end: int) -> int:
    """Where the capitalised words that end at `end` begin."""
    first = position = end
    for count, word in enumerate(reversed(text[start:end].split(" "))):
        position -= len(word)
        is_year = len(word) == 4 and word.isdigit() and count > 0
        if (
            count == _LONGEST_WORDS
            or is_year
            or (count and word.islower() and word not in _JOINING and not _follows_a_body(text, start, position))
        ):
            break
        if word not in _JOINING:
            first = position
        position -= 1
    return first


def _follows_a_body(text: str, start: int, position: int) -> bool:
    """A word in lower case is inside a name after a word like "Verein" or "Association"."""
    before = text[start:position].split()[-1:]
    return bool(before) and before[0][0].isupper() and "organisation" in meanings(fold(before[0]))
