"""How the text ends before a break and starts after it."""

import math
import re
import tomllib
from importlib.resources import files

from model.continuity.fragments import Fragment
from model.page.lexicon import fold, marks_in, words

Cues = dict[str, float]

_LISTS = tomllib.loads(files("model.continuity").joinpath("words.toml").read_text("utf-8"))


def listed(kind: str) -> set[str]:
    """One word list, in all languages."""
    return {word for lists in _LISTS.values() for word in fold(lists[kind]).split()}


_ABBREVIATIONS = listed("abbreviations")
_UNFINISHED = {code: frozenset(fold(lists["unfinished"]).split()) for code, lists in _LISTS.items()}
_STOPS, _CLOSERS, _OPENERS = ".!?。！？؟।", "\"'”’»)]）」』", "\"'“‘«([（「『„"
_PUNCTUATION = {
    "stop": _STOPS,
    "colon": ":：",
    "semicolon": ";；",
    "comma": ",，、،",
    "hyphen": "-\u00ad‐",
    "dash": "–—",
    "closer": _CLOSERS,
    "opener": _OPENERS,
    "joiner": "/&§+=",
    "currency": "$€£%",
}
_KINDS = (*_PUNCTUATION, "digit", "lower", "upper", "caseless", "symbol")
_KIND_OF = {character: kind for kind, characters in _PUNCTUATION.items() for character in characters}
_MARKERS = {
    "bullet": re.compile(r"[•·▪■●○◦‣∙※*\ue000-\uf8ff]|[-–o]\s"),
    "number": re.compile(r"\d{1,2}[.)](?!\d)|第.{1,4}[条章]"),
    "outline": re.compile(r"\d{1,2}(?:\.\d{1,2})+\.?\s"),
    "letter": re.compile(r"(?:[a-zA-Z]|[ivxIVX]{2,4})[.)]\s"),
    "bracketed": re.compile(r"[(\[（](?:\d{1,2}|[a-zA-Z]|[ivx]{2,4})[)\]）]"),
}
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{2}|[\d)”\"]{2}|\w[)”\"])[.!?](?=\s+[^a-z\s]|$)|[。！？]")
_MARKS = ("total", "continued", "closing", "salutation", "part", "attachment", "columns")
_NEAR = 8


def text_cues(previous: Fragment, following: Fragment) -> dict[str, Cues]:
    """Values by cue."""
    before, after = previous.lines or [""], following.lines or [""]
    tail, head = " ".join(before), " ".join(after)
    tail_words, head_words = words(fold(tail)), words(fold(head))
    known = {*tail_words, *head_words}
    unfinished = max(_UNFINISHED.values(), key=lambda common: len(common & known))
    return {
        "ending": _ending(tail, unfinished),
        "opening": _opening(head, unfinished),
        "last_line": _line(before[-1], before[-1].split()[-_NEAR:], unfinished),
        "first_line": _line(after[0], after[0].split()[:_NEAR], unfinished),
        "sentence": _sentence(tail, head),
        "echoes": _echoes(tail, head, set(tail_words), set(head_words)),
        "wrapping": _wrapping(before, after),
    }


def list_marker(line: str) -> str | None:
    return next((style for style, pattern in _MARKERS.items() if pattern.match(line)), None)


def ends_sentence(text: str) -> bool:
    return text.rstrip().rstrip(_CLOSERS).endswith(tuple(_STOPS))


def _kind(character: str) -> str:
    if character.isalpha():
        return "lower" if character.islower() else "upper" if character.isupper() else "caseless"
    return "digit" if character.isdigit() else _KIND_OF.get(character, "symbol")


def _word(token: str, unfinished: frozenset[str]) -> Cues:
    bare = token.strip(_OPENERS + _CLOSERS + _STOPS + ",;:")
    return {
        "function_word": fold(bare) in unfinished,
        "lower_word": bare.islower(),
        "title_word": bare[:1].isupper() and not bare.isupper(),
        "capital_word": bare.isupper(),
        "has_digit": any(map(str.isdigit, bare)),
        "one_character": len(bare) == 1,
        "address": "@" in bare or "www" in bare or "://" in bare,
        "word_length": math.log1p(len(bare)),
    }


def _ending(tail: str, unfinished: frozenset[str]) -> Cues:
    *_, earlier, last = ["", "", *tail.split()]
    kind = _kind(last[-1:])
    return {
        **{name: name == kind for name in _KINDS},
        **_word(last, unfinished),
        "ends_sentence": ends_sentence(last),
        "abbreviation": last.endswith(".") and fold(last[:-1]).lstrip("(") in _ABBREVIATIONS,
        "inner_stop": "." in last[:-1],
        "after_stop": ends_sentence(earlier),
        "after_semicolon": earlier.endswith(";"),
        "after_comma": earlier.endswith(","),
        "after_function_word": fold(earlier) in unfinished,
        "after_capital": earlier[:1].isupper(),
        "conjunction": last in ("and", "or"),
    }


def _opening(head: str, unfinished: frozenset[str]) -> Cues:
    first, second, *_ = [*head.split(maxsplit=2), "", ""]
    kind, marker = _kind(first[:1]), list_marker(head)
    return {
        **{name: name == kind for name in _KINDS},
        **_word(first, unfinished),
        **{f"{style}_marker": style == marker for style in _MARKERS},
        "then_stop": ends_sentence(first),
        "then_comma": first.endswith(","),
        "then_closer": first.rstrip(".,").endswith(")"),
        "then_lower": second[:1].islower(),
        "then_capital": second[:1].isupper(),
        "then_digit": second[:1].isdigit(),
        "then_function_word": fold(second) in unfinished,
        "label": ":" in head[:30],
    }


def _line(line: str, near: list[str], unfinished: frozenset[str]) -> Cues:
    count, marks = max(len(near), 1), marks_in(words(fold(" ".join(near))))
    return {
        "length": math.log1p(len(line)),
        "short": len(line) < 35,
        "is_item": list_marker(line) is not None,
        "starts_lower": line[:1].islower(),
        "ends_sentence": ends_sentence(line),
        "colon": any(":" in token for token in near),
        "titles": sum(token.istitle() for token in near) / count,
        "capitals": sum(token.isupper() for token in near) / count,
        "numbers": sum(any(map(str.isdigit, token)) for token in near) / count,
        "function_words": sum(token in unfinished for token in near) / count,
        "capital_function_words": sum(token.lower() in unfinished and not token.islower() for token in near) / count,
        "lower_content": sum(token.islower() and token not in unfinished for token in near) / count,
        "commas": sum(token.endswith(",") for token in near) / count,
        **{mark: (mark in marks) + marks.get(mark, False) for mark in _MARKS},
    }


def _sentence(tail: str, head: str) -> Cues:
    """The sentence that would span the break."""
    earlier, later = _SENTENCE_END.split(tail), _SENTENCE_END.split(head, maxsplit=1)
    near_tail, near_head = tail[-200:], head[:200]
    return {
        "begun": math.log1p(len(earlier[-1])),
        "left": math.log1p(len(later[0])),
        "sentences_before": math.log(len(earlier)),
        "begun_words": _prose_share(earlier[-1][-300:]),
        "left_words": _prose_share(later[0][:300]),
        "begun_colon": ":" in earlier[-1],
        "closed_after": len(later) > 1,
        "open_bracket": near_tail.rfind("(") > near_tail.rfind(")"),
        "closing_bracket": ")" in near_head.partition("(")[0] and list_marker(head) is None,
        "open_quote": near_tail.rfind("“") > near_tail.rfind("”") or tail.count('"') % 2,
        "closing_quote": "”" in near_head.partition("“")[0] or head.count('"') % 2,
    }


def _prose_share(text: str) -> float:
    tokens = text.split()
    return sum(map(str.islower, tokens)) / max(len(tokens), 1)


def _echoes(tail: str, head: str, tail_words: set[str], head_words: set[str]) -> Cues:
    """What the rest of the text says about the two words at the break."""
    last, first = (tail.split() or [""])[-1], (head.split() or [""])[0].rstrip(".,;:")
    both = f"{tail} \n {head}"
    long_tail, long_head = ({word for word in side if len(word) > 4} for side in (tail_words, head_words))
    return {
        "phrase_recurs": f"{last} {first}" in both,
        "capital_mid_sentence": first[:1].isupper()
        and any(part[-1:].islower() for part in both.split(f" {first}")[:-1]),
        "also_lower": first[:1].isupper() and f" {first.lower()} " in both,
        "last_runs_on": f" {last} " in f"{tail}\n{head}",
        "same_opening": tail.startswith(first),
        "same_marker": list_marker(tail) == list_marker(head) is not None,
        "shared_words": len(long_tail & long_head) / (1 + min(len(long_tail), len(long_head))),
    }


def _wrapping(before: list[str], after: list[str]) -> Cues:
    """A line that had room for the next word was ended on purpose."""
    lengths = sorted(map(len, before[-5:-1] + after[:4]))
    wrapped = len(before) > 1 or len(after) > 1
    width = max(lengths[len(lengths) * 3 // 4], 1)
    with_next_word = len(before[-1]) + 1 + len(after[0].partition(" ")[0])
    return {
        "lines_before": math.log(len(before)),
        "lines_after": math.log(len(after)),
        "width": wrapped * math.log(width),
        "last_fills": wrapped * min(len(before[-1]) / width, 1.3),
        "first_fills": wrapped * min(len(after[0]) / width, 1.3),
        "room": wrapped * min(max(1 - with_next_word / width, 0), 0.3),
    }
