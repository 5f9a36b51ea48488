"""The rule that the continuity head is compared with."""

from model.continuity.fragments import fragments_of
from model.continuity.pairs import Pair
from model.continuity.text_cues import ends_sentence


def rule_merges(pair: Pair) -> bool:
    """Tables run on if they have as many columns, and text unless it ends a sentence or in a colon."""
    previous, following = fragments_of(pair)
    if not (previous.rows and following.rows) or previous.is_table != following.is_table:
        return False
    if previous.is_table:
        return len(previous.rows[-1]) == len(following.rows[0])
    return not (ends_sentence(previous.lines[-1]) or previous.lines[-1].endswith(":"))
