"""Cues from what neighbouring pages say."""

from collections.abc import Mapping
from zlib import crc32

import numpy as np

from model.arrays import Floats
from model.cues.evidence import ZONES, Columns, Evidence, named
from model.cues.similarity import Overlap, shifted
from model.page.profile import ROW_SHAPE, Profile


def _compared(overlap: Overlap) -> dict[str, Floats]:
    sizes = np.log1p(overlap.sizes)
    return {
        "plain": overlap.plain.across,
        "rare": np.sqrt(overlap.rare.across),
        "shared": np.log1p(overlap.shared),
        "left_size": sizes[:-1],
        "right_size": sizes[1:],
        "left_kept": overlap.shared / np.maximum(overlap.sizes[:-1], 1),
        "right_known": overlap.shared / np.maximum(overlap.sizes[1:], 1),
    }


def in_context(overlap: Overlap) -> dict[str, Floats]:
    rare = {name: np.sqrt(values) for name, values in overlap.rare.nearby().items()}
    return _compared(overlap) | overlap.plain.nearby() | overlap.plain.further() | named("rare", rare)


def differs(overlap: Overlap, below: float) -> np.ndarray:
    return (overlap.plain.across < below) & (overlap.sizes[:-1] > 0) & (overlap.sizes[1:] > 0)


def header_changes(bundle: Evidence) -> Columns:
    """The top of the page is different."""
    header, upper = bundle.overlap["header_words"], bundle.overlap["upper_words"]
    return {"claim": differs(header, 0.4), **in_context(header), **named("upper", in_context(upper))}


def footer_changes(bundle: Evidence) -> Columns:
    """The foot of the page is different."""
    footer = bundle.overlap["footer_words"]
    return {"claim": differs(footer, 0.4), **in_context(footer)}


def vocabulary_changes(bundle: Evidence) -> Columns:
    """The two pages share few of their distinctive words."""
    words = bundle.overlap["words"]
    return {"claim": words.rare.across < 0.15, **in_context(words), **named("rare", words.rare.further())}


def identifiers_change(bundle: Evidence) -> Columns:
    """The two pages carry different account, order or customer numbers."""
    everywhere = bundle.overlap["identifiers"]
    return {
        "claim": differs(everywhere, 0.7),
        **in_context(everywhere),
        **named("upper", in_context(bundle.overlap["upper_identifiers"])),
        **named("edge", _compared(bundle.overlap["edge_identifiers"])),
    }


def fields_change(bundle: Evidence) -> Columns:
    """The same fields are filled in with other values."""
    labels, values = bundle.overlap["field_labels"], bundle.overlap["field_values"]
    changed = np.log1p((labels.shared - values.shared).clip(0))
    return {
        "claim": changed,
        "share_changed": np.expm1(changed) / np.maximum(labels.shared, 1),
        "previous": shifted(changed, 1),
        "next": shifted(changed, -1),
        **named("labels", _compared(labels)),
        **named("values", in_context(values)),
    }


def _stated(left: str | None, right: str | None) -> dict[str, float]:
    both = bool(left and right)
    return {"claim": both and left != right, "same": both and left == right, "left": bool(left), "right": bool(right)}


def reference_changes(bundle: Evidence) -> Columns:
    """The document number is different."""

    def quotes(page: Profile, reference: str | None) -> bool:
        digits = max("".join(c if c.isdigit() or c in "/-" else " " for c in reference or "").split() or [""], key=len)
        return bool(digits) and bool((page.tokens.astype(np.uint32) == crc32(digits.strip("/-").encode())).any())

    def compare(left: Profile, right: Profile) -> Mapping[str, float]:
        quoted = {
            "right_quotes_left": quotes(right, left.reference),
            "left_quotes_right": quotes(left, right.reference),
        }
        return _stated(left.reference, right.reference) | quoted

    return bundle.each_pair(compare)


def date_changes(bundle: Evidence) -> Columns:
    """The date is different."""
    first = bundle.each_pair(lambda left, right: _stated(left.first_date, right.first_date))
    return {**first, **_compared(bundle.overlap["dates"])}


def title_changes(bundle: Evidence) -> Columns:
    """The page has a title of its own."""
    return bundle.each_pair(lambda left, right: _stated(left.title, right.title))


def topic_changes(bundle: Evidence) -> Columns:
    """The pages are about different things."""
    whole = bundle.vectors.sum(axis=1)
    whole /= np.linalg.norm(whole, axis=1, keepdims=True) + 1e-6
    across = (whole[:-1] * whole[1:]).sum(axis=1)
    columns = {"claim": 1 - across, "end_to_start": (bundle.vectors[:-1, 2] * bundle.vectors[1:, 0]).sum(axis=1)}
    for zone in ZONES:
        meaning = bundle.meanings[zone]
        columns |= named(zone, {"across": meaning.across, **meaning.nearby(), **meaning.further()})
    return columns


def text_does_not_run_on(bundle: Evidence) -> Columns:
    """No sentence or table runs on from the page before."""
    nothing = (0.0,) * len(ROW_SHAPE)
    ends, starts, facts = [], [], []
    for (left, right), above, below in zip(bundle.pairs, bundle.margins, bundle.margins[1:], strict=False):
        last, first = left.last_rows[above.bottom :][:1], right.first_rows[below.top :][:1]
        ends.append(last[0].shape if last else nothing)
        starts.append(first[0].shape if first else nothing)
        same_type = bool(last and first and last[0].typeface and last[0].typeface == first[0].typeface)
        facts.append([same_type, *np.log1p([*above, *below])])
    end, start = np.array(ends, np.float32), np.array(starts, np.float32)
    gap = np.abs(end - start)[:, [ROW_SHAPE.index(name) for name in ("left", "right", "size")]]
    return {
        "claim": 1 - start[:, ROW_SHAPE.index("starts_lower")],
        tuple(f"end_{name}" for name in ROW_SHAPE): end,
        tuple(f"start_{name}" for name in ROW_SHAPE): start,
        ("left_step", "right_step", "size_step"): np.sqrt(gap),
        ("same_typeface", "left_heads", "left_feet", "right_heads", "right_feet"): facts,
    }
