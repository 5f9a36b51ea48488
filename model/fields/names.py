"""The stretches of a text that could name a company, a public body or a person, with what the text says of each."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from model.fields.candidates import label_ending, plain, step
from model.fields.legal_forms import (
    FORM_UNSPACED,
    FORM_WORDS,
    form_before,
    forms_after,
    has_legal_form,
    name_key,
    without_form,
)
from model.fields.meanings import JOINING, KIND_NAMES, Meanings, is_unspaced, listed, read
from model.fields.printed_dates import MONTHS
from model.fields.vocabulary import WordClass, is_own_word, word_class

# Words before a name that say whose it is.
ROLES = frozenset(
    {"supplier", "customer", "company", "author", "naming", "tool", "third_party", "closing", "copyright"}
)
BODIES = frozenset({"organisation", "trade", "bank"})
POSTCODE = re.compile(
    r"\d(?<!\w\d)(?:\d{3}(?<!19\d\d)(?<!20\d\d)|\d{3}(?= [A-Z])|\d{4,5}|\d\d[ -]\d{2,4}|\d-\d{3})\b"
    r"|\d(?<=\w\d)\w? \d[A-Z]{2}\b"
)
_LEADS = (ROLES - {"company"}) | KIND_NAMES
_CUES = ROLES | {"account", "item", "subject", "person"}
_CUES_IN_PROSE = frozenset({"author", "naming", "tool", "closing", "copyright"})
_ANNOUNCING = frozenset({"author", "naming"})
_NEVER_IN_A_NAME = KIND_NAMES | {"greeting", "tool", "closing", "copyright", "author", "naming"}
_RARELY_IN_A_NAME = frozenset({"street", "topic", "stamp", "item", "contact", "registration", "number"})
_WORDING = frozenset(f"about {kind}" for kind in KIND_NAMES)
_TELLING = BODIES | ROLES | {"unit", "street", "place", "column", "stamp", "greeting", "person", "item", "law", "topic"}
_OF_FORMS = frozenset({"document", "number", "reference", "payment", "contact", "subject", "edition", "case"})
_ARTICLES = frozenset(listed("in_names", "articles"))
_PREPOSITIONS = frozenset(listed("in_names", "prepositions"))
_SMALL_WORDS = JOINING | _ARTICLES
_BETWEEN = re.compile(r"[|·•●▪■♦∙*;:©,()<>\[\]–—、。/.-](?:(?<![/.-])|(?<= [/-])(?= )|(?<=-)-+|(?<=[a-z]{5}\.)(?= ))")
# After an addressee's name.
_HONORIFIC = re.compile("御中|様|殿|귀하|귀중")
_AFTER_A_NAME = re.compile(
    r" (?:\d(?! of )|www\.|http|[\w.]+@|(?i:tel|phone|fax|cnpj|p\.? ?o\.? box)\b)|" + _HONORIFIC.pattern
)
_CAPITAL = f"[{''.join(letter for letter in map(chr, [*range(0x500), *range(0x1E00, 0x1F00)]) if letter.isupper())}]"
_WORD = rf"{_CAPITAL}(?:\w?\w?\.(?=[ \w])|\w*)(?:[-'’&/.]?\w+)*"
_RUN = re.compile(
    rf"{_CAPITAL}(?<![\w@./-].){_WORD[len(_CAPITAL) :]}"
    rf"(?: (?:(?:{'|'.join(map(re.escape, sorted(JOINING)))}) ){{0,2}}(?:[dl]['’])?{_WORD}){{0,9}}"
)
_WITHIN_A_SENTENCE = re.compile("(?<=[a-zà-ž,] )")
_QUOTED = re.compile(r"[\"“„«] ?([^\"“”„«»]{3,70}?) ?[\"“”»]")
_UNSPACED_BODIES = "|".join(
    filter(is_unspaced, (read(word).folded and word for word in listed("labels", "organisation")))
)
_UNSPACED_NAME = re.compile(
    rf"(?:{FORM_UNSPACED.pattern}) ?(?!御中|关于|關於)[^\s,、。():は]{{2,20}}(?<!御中)"
    rf"|[^\s,、。():は]{{2,24}}?(?: ?(?:{FORM_UNSPACED.pattern})|{_UNSPACED_BODIES})"
)
_YEARS = re.compile(r"(?i:copyright )?(?:19|20)\d\d(?:-\d+)? (?:by )?")
_MISREAD = re.compile(r"[a-z][A-Z]{2}|[a-z][A-Z][a-z]{0,2}[A-Z]|[a-z]\d[a-z]|[A-Z]{2}[a-z][A-Z]")
_LEADING_WORDS = re.compile(r"(?i:in the|of the|before the) (?=[A-Z])|(?:de[rs]|del?|du|of|by) (?=[A-Z])|\d\d?[.)] ")
_HOUSE_NUMBER = re.compile(r" \d{1,4}(?:[,/a-z]|$)")
_RUN_TOGETHER = re.compile(r"(?:[A-Z][a-z]{2,}){2,3}")
_QUOTES = '"“”„«»'
_LONGEST_WORDS, _LONGEST_LEAD, _LONG_WORD = 10, 5, 13
_NO_NAME = re.compile("@|//|www")


class Name(NamedTuple):
    """`sort` is "firm", "body", "person", "proper" or "ordinary". `own_word` is its first that is no ordinary one."""

    value: str
    key: str
    sort: str
    words: list[str]
    own_word: str
    features: tuple[str, ...]


class Mention(NamedTuple):
    """`roles` are those that the words before the name give it."""

    name: Name
    start: int
    end: int
    roles: Meanings
    features: tuple[str, ...]


@lru_cache(maxsize=1 << 11)
def mentions_in(text: str, *, prominent: bool) -> tuple[Mention, ...]:
    """A name is looked for in each piece of a `prominent` text. In any other, something must mark it as one."""
    _, words, means = read(text)
    spans: dict[tuple[int, int], str] = {}
    forms = forms_after(text, words)
    announced = not means.isdisjoint(_ANNOUNCING)
    marked = announced or not means.isdisjoint(BODIES)
    if is_unspaced(text):
        spans |= {found.span(): "unspaced" for found in _UNSPACED_NAME.finditer(text)}
    elif before := form_before(text, words):
        spans[before.start(), _name_end(text, before.end())] = "form first"
    if prominent or forms or "©" in text or (marked and text.upper() == text.lower()):
        for start, end, how in _pieces(text, forms):
            if prominent or "form" in how or "©" in text[:start] or text.upper() == text.lower():
                spans.setdefault((start, end), how)
    if marked and len(words) > 2 and (announced or not (text.istitle() or text.isupper()) or not prominent):
        for start, end, how in _marked_runs(text, announced=announced):
            if not any(start <= form.start() < end + 2 for form in forms):
                spans.setdefault((start, end), how)
    if not means.isdisjoint(_LEADS):
        for start, end in list(spans):
            for first, last, how in _beside_a_lead(text, start, end):
                spans.setdefault((first, last), how)
    return tuple(filter(None, [mention(text, start, end, how) for (start, end), how in spans.items()]))


def mention(text: str, start: int, end: int, how: str) -> Mention | None:
    if not (name := _name(text[start:end])):
        return None
    features, roles, rest = [f"found as {how}"], frozenset[str](), text[end:]
    if start:
        lead = text[:start]
        label = label_ending("before", lead[-60:], 4)
        roles = frozenset({"copyright"}) if "©" in lead[-25:] else label.means & _CUES
        if ":" not in lead[-3:] and lead.count(" ") > _LONGEST_LEAD:
            # In a sentence, "from" and "to" are no labels.
            roles &= _CUES_IN_PROSE
        features.append(
            "after a colon"
            if ":" in lead[-3:]
            else "after words"
            if lead.rstrip(f" {_QUOTES}")[-1:].isalpha()
            else "later"
        )
        if label.words[-1:] == ["for"]:
            features.append("after for" if start > 5 else "signed for")
    if name.sort != "firm" and _HOUSE_NUMBER.match(rest):
        features.append("house number follows")
    elif not rest:
        features.append("ends cell" if start else "whole cell")
    elif len(rest) > 8 and POSTCODE.search(rest):
        features.append("address follows")
    elif not _HONORIFIC.search(rest, 0, 12):
        features.append("defined" if "(" in rest[:3] else "words follow" if rest[1:2].isalpha() else "more follows")
    else:
        roles = frozenset({"addressee"})
    return Mention(name, start, end, roles, (*name.features, *features))


def capitalised_runs(text: str) -> list[str]:
    """Those within a sentence, where a capital marks a name."""
    return [run[0] for run in _RUN.finditer(text) if _WITHIN_A_SENTENCE.match(text, run.start())]


@lru_cache(maxsize=1 << 12)
def _name(text: str) -> Name | None:
    value = _trimmed(text)
    words = read(value).words
    letters = sum(map(len, words))
    if letters < max(2, len(value) // 2) or len(words) > _LONGEST_WORDS + 3 or _NO_NAME.search(value):
        return None
    bare = without_form(value) if has_legal_form(value, words) else value
    _, named, means = read(bare)
    own = list(filter(is_own_word, named)) or (named if _RUN_TOGETHER.fullmatch(bare) else [])
    sort = "firm" if bare != value else "body" if not means.isdisjoint(BODIES) else "proper" if own else "ordinary"
    case = _case(bare or value)
    if (
        FORM_WORDS.issuperset(named)
        or (sort != "firm" and not _may_name(value, sort, case))
        or not (own or _is_a_name_of_plain_words(bare, sort))
    ):
        return None
    if sort == "firm" and not _may_name_a_firm(value, bare):
        return None
    if sort == "proper" and 1 < len(words) < 5 and case != "sentence" and WordClass.GIVEN in map(word_class, named[:2]):
        sort = "person"
    key = plain(value)
    flags = {
        "names a kind": not means.isdisjoint(KIND_NAMES),
        "words of a form": not means.isdisjoint(_OF_FORMS),
        "wording of a kind": not means.isdisjoint(_WORDING),
        f"{sort} without own words": not own,
        "a place": sort == "proper" and all(word_class(word) is WordClass.PLACE for word in own),
        "small word at an end": value.partition(" ")[0] in _SMALL_WORDS
        or (sort != "firm" and words[-1] in _SMALL_WORDS),
        "has a digit": len(key) > letters,
        "starts with a number": value.partition(" ")[0].isdigit(),
        "ends a sentence": value[-1] in ".!?" and sort != "firm",
        "misread": case != "capitals" and _MISREAD.search(bare),
    }
    features = (
        sort,
        f"{sort} of {step(len(value) // 3 if is_unspaced(value) else len(named), (2, 3, 5, 7))}",
        f"{sort} case {case}",
        f"own words {min(len(own), 2)} of {min(len(named), 3)}",
        *[f"means {meaning}" for meaning in means & _TELLING],
        *[feature for feature, holds in flags.items() if holds],
    )
    key = name_key(value) if sort == "firm" or words[0] == "the" else key
    return Name(value, key, sort, named, own[0] if own else "", features)


def _may_name(value: str, sort: str, case: str) -> bool:
    """Whether words without a legal form are other than a heading, a date, a label or a sentence."""
    _, words, means = read(value)
    if "organisation" not in means and not means.isdisjoint(_NEVER_IN_A_NAME):
        return False
    if not MONTHS.keys().isdisjoint(words) and (len(words) == 1 or _YEARS.search(f"{value} ")):
        return False
    if sort == "body":
        return True
    if not means.isdisjoint(_RARELY_IN_A_NAME) and not is_own_word(words[0]):
        return False
    return len(words) <= (7 if case not in ("lower", "sentence") else 4 if sort == "proper" else 0)


def _may_name_a_firm(value: str, bare: str) -> bool:
    """Not so "Product and Company", "GmbH & Co KG" or "SAS au capital de", though each holds a legal form."""
    _, words, means = read(bare)
    if ":" in value or (value.endswith(bare) and "registration" in means):
        return False
    is_plain_word = "company" in read(value.rpartition(" ")[2]).means
    return not is_plain_word or not means.isdisjoint(BODIES) or any(map(is_own_word, words))


def _is_a_name_of_plain_words(bare: str, sort: str) -> bool:
    """Words of the lists alone make a name only as in "State Bank" or "Global Services Ltd"."""
    _, words, means = read(bare)
    if WordClass.ORDINARY in map(word_class, words) or (bare.isupper() and len(bare) < 6 and not means):
        return True
    if words[0] in _ARTICLES or words == ["the"]:
        return False
    return len(words) > (2 if sort == "ordinary" else 1) or sort == "firm" or len(words[0]) >= _LONG_WORD


def _trimmed(name: str) -> str:
    """Without the punctuation around it. Quotation marks stay where they enclose only a part, as in ООО "Ромашка"."""
    name = name.strip(" ,-–_®™/")
    if lead := _LEADING_WORDS.match(name):
        name = name[lead.end() :]
    if name[-2:] in ('".', "».", "”.", "“."):
        name = name[:-1]
    bare = name.strip(_QUOTES)
    return name if _QUOTED.search(name, 1) else bare.strip()


def _case(name: str) -> str:
    if name.isupper():
        return "capitals"
    if name[0].islower():
        return "lower"
    if name.istitle():
        return "title"
    if name.upper() == name.lower():
        return "none"
    small = [word for word in name.split() if word.islower() and word not in JOINING]
    return "sentence" if any(len(word) > 2 and read(word).means.isdisjoint(BODIES) for word in small) else "title"


def _pieces(text: str, forms: list[re.Match[str]]) -> Iterator[tuple[int, int, str]]:
    """The stretches between punctuation, each up to its legal form or to the start of an address."""
    if not forms and text.replace(" ", "").isalpha() and not _AFTER_A_NAME.search(text):
        yield 0, len(text), "piece"
        return
    gaps = [gap.span() for gap in _BETWEEN.finditer(text)]
    for form in forms:
        gaps = [
            gap for gap in gaps if not form.start() - 2 <= gap[0] < form.end() and not _in_brackets(text, gap, form)
        ]
    if (
        len(gaps) == 1
        and not forms
        and text[gaps[0][0]] in "-–—,"
        and text.count(" ") < 7
        and "person" not in read(text).means
    ):
        yield 0, len(text), "two pieces"
    start = 0
    for end, following in [*gaps, (len(text), 0)]:
        start += text[start : start + 1] == " "
        if years := _YEARS.match(text, start, end):
            start = years.end()
        inside = [form for form in forms if start < form.start() < end]
        for form in inside:
            first = _run_start(text, start, form.start())
            if first > start and text.count(" ", start, form.start()) < 5:
                if text[first].islower() and text[start].isupper():
                    first = start
                else:
                    yield start, form.end(), "form, loosely"
            if first < form.start():
                yield first, form.end(), "form"
            start = form.end() + 1
        if not inside and end - start > 1 and text[end : end + 1] != ":":
            cut = _AFTER_A_NAME.search(text, start, end)
            if not cut:
                yield start, end - (text[end - 1] == " "), "piece"
            elif not start:
                yield start, cut.start(), "cut piece"
        start = following


def _in_brackets(text: str, gap: tuple[int, int], form: re.Match[str]) -> bool:
    """As in "Acme (India) Ltd"."""
    return text[gap[0]] in "()" and text[form.start() - 1] == ")" and 0 < form.start() - gap[0] < 16


def _run_start(text: str, start: int, end: int) -> int:
    """Where the capitalised words that end at `end` begin."""
    first = position = end
    tokens = text[start:end].split(" ")[::-1]
    for count, word in enumerate(tokens):
        position -= len(word)
        if count == _LONGEST_WORDS or (count and len(word) == 4 and word.isdigit() and count > 1):
            break
        if count and word.islower() and (word not in JOINING or word in _PREPOSITIONS):
            # A word in lower case is inside a name only after one like "Verein" or "Association".
            earlier = "".join(tokens[count + 1 : count + 2])
            if not earlier[:1].isupper() or read(earlier).means.isdisjoint(BODIES):
                break
        if word.lower() not in _SMALL_WORDS or (word.istitle() and not position):
            first = position
        position -= 1
    return first


def _name_end(text: str, start: int) -> int:
    if found := _QUOTED.search(text, start, start + 90) or _RUN.match(text, start):
        return found.end()
    gap = _BETWEEN.search(text, start)
    return gap.start() if gap else len(text)


def _marked_runs(text: str, *, announced: bool) -> Iterator[tuple[int, int, str]]:
    """Capitalised or quoted words with a word for a body among them, or after words like "called"."""
    quoted = [found.span(1) for found in _QUOTED.finditer(text)]
    runs = [run.span() for run in _RUN.finditer(text) if announced or " " in run[0]]
    for start, end in quoted + [run for run in runs if not any(first <= run[0] < last for first, last in quoted)]:
        word, _, rest = text[start:end].partition(" ")
        if rest and word.lower() in _SMALL_WORDS and (start, end) not in quoted:
            start += len(word) + 1
        if " " in text[start:end] and not read(text[start:end]).means.isdisjoint(BODIES):
            yield start, end, "run"
        elif announced and not read(" ".join(text[:start].rsplit(" ", 4)[-4:])).means.isdisjoint(_ANNOUNCING):
            yield start, end, "announced run"


def _beside_a_lead(text: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    """What is left of "Statutes of Acme", "Acme Invoice" or "Sold by Acme"."""
    tokens = text[start:end].split(" ")
    if not 1 < len(tokens) <= _LONGEST_WORDS + _LONGEST_LEAD or read(text[start:end]).means.isdisjoint(_LEADS):
        return

    def leads(first: int, last: int) -> Meanings:
        return read(" ".join(tokens[first:last])).means & _LEADS

    last = next(count for count in range(1, len(tokens) + 1) if leads(0, count))
    first = next(count for count in range(last - 1, -1, -1) if leads(count, last))
    sort = "a kind" if leads(first, last) & KIND_NAMES else "a role"
    if first and sort == "a kind":
        yield start, start + len(" ".join(tokens[:first])), "before a kind"
    while last < len(tokens) and (tokens[last].lower() in _SMALL_WORDS or leads(last, last + 1)):
        last += 1
    if first < 3 and last < len(tokens):
        yield start + len(" ".join(tokens[:last])) + 1, end, f"after {sort}"
