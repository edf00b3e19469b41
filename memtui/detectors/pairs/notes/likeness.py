"""Decides whether two notes or items say the same: as duplicates, as an overlap, or as a note's repeat."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import sqrt

from memtui.detectors.pairs.facts.judge import are_other_events, compare_facts
from memtui.detectors.pairs.links import PairLink
from memtui.detectors.pairs.notes.claims import NoteClaims
from memtui.detectors.pairs.notes.coverage import covered_share, point_of, weight_of
from memtui.detectors.pairs.words import LIGHT, SECTIONS, are_other_subjects, vocabulary

Weights = Mapping[str, float]

# Shares of their terms that two texts must have in common to be compared at all.
_IN_COMMON, _IN_COMMON_OF_ITEMS, _IN_COMMON_IN_A_LIST = 0.3, 0.5, 0.6
# Shares of one text's sentences that the other covers. The last two are means, taken both ways.
_WHOLE, _REPEAT, _REWORDED, _OVERLAP = 0.96, 0.92, 0.7, 0.47
_OVERLAP_WITH_TOPIC = 1.35
"""For an overlap, the least sum of both coverages and of what the two descriptions share."""
_SMALL_PART, _MAIN_PART = 0.2, 0.5
_SURE_OF_ITEMS = 0.9
_SAYS_ENOUGH = 5
"""A text that names this many things says the same under any heading."""


def likeness(notes: Sequence[NoteClaims], a: int, b: int, weights: Weights) -> PairLink | None:
    one, other = notes[a], notes[b]
    smaller, larger = sorted(weight_of(note.vocabulary, weights) for note in (one, other))
    shared = weight_of(one.vocabulary & other.vocabulary, weights)
    if not shared or shared < _IN_COMMON * smaller or _stand_apart(one, other):
        return None
    in_common, is_contained = shared / sqrt(smaller * larger), shared >= _WHOLE * smaller
    link = None
    if one.source.is_short and other.source.is_short:
        # The items of one list are meant to differ, however much they share.
        in_one_list = (one.source.file, one.source.context) == (other.source.file, other.source.context)
        if shared >= _IN_COMMON_IN_A_LIST * larger if in_one_list else in_common >= _IN_COMMON_OF_ITEMS:
            link = _of_short_texts(one, other)
    elif bool(one.source.file) != bool(other.source.file):
        return _repeat(notes, *((b, a) if one.source.file else (a, b)), weights)
    elif is_contained or in_common >= _IN_COMMON:
        link = _of_long_texts(one, other, is_contained, weights)
    return link and link._replace(a=a, b=b)


def _of_short_texts(one: NoteClaims, other: NoteClaims) -> PairLink | None:
    link = compare_facts(one.source.text, other.source.text, None)
    return link if link and link.kind == "duplicate" and link.score >= _SURE_OF_ITEMS else None


def _of_long_texts(
    one: NoteClaims, other: NoteClaims, is_contained: bool, weights: Weights
) -> PairLink | None:
    if one.sentences == other.sentences:
        return PairLink(0, 1, "duplicate", 1.0, "the same words")
    less, more = sorted(covered_share(x.claims, y.claims, weights) for x, y in ((one, other), (other, one)))
    are_items = bool(one.source.file)
    is_copied_whole = is_contained and more >= _WHOLE and not are_items and _says_enough(one, other)
    if is_copied_whole or less + more >= 2 * (_WHOLE if are_items else _REWORDED):
        return PairLink(0, 1, "duplicate", round(min(more, 0.99), 2), "they say the same in other words")
    shorter_topic = min(weight_of(note.topic, weights) for note in (one, other))
    topics = weight_of(one.topic & other.topic, weights) / (shorter_topic or 1)
    if less + more >= max(2 * _OVERLAP, _OVERLAP_WITH_TOPIC - topics) and not are_items:
        return PairLink(0, 1, "overlap", round(more, 2), "they say much the same")
    return None


def _says_enough(*notes: NoteClaims) -> bool:
    return all(
        len(frozenset().union(*(c.prose for c in note.claims)) - LIGHT) >= _SAYS_ENOUGH for note in notes
    )


def _repeat(notes: Sequence[NoteClaims], note: int, item: int, weights: Weights) -> PairLink | None:
    """Link a note to an item if the item's file says all that the note does. The score is the item's part."""
    point = point_of(notes[note])
    part = covered_share(point, notes[item].claims, weights)
    if part < _SMALL_PART or not _says_enough(notes[note]):
        return None
    file = [claim for each in notes if each.source.file == notes[item].source.file for claim in each.claims]
    # A long file has most words somewhere, so the less the one item says, the more the whole must.
    is_repeat = covered_share(point, file, weights) >= (_REPEAT if part >= _MAIN_PART else _WHOLE)
    return PairLink(note, item, "repeat", round(part, 2), "a note repeats this file") if is_repeat else None


def _stand_apart(one: NoteClaims, other: NoteClaims) -> bool:
    """Whether their headings make them say different things, as "Frontend" and "Backend" do."""
    if not (one.claims and other.claims) or one.claims[0].is_forbidden != other.claims[0].is_forbidden:
        return True
    if one.source.is_beside(other.source) or are_other_events(one.source.text, other.source.text):
        return True
    ours, theirs = (vocabulary(" ".join(note.source.context)) - LIGHT - SECTIONS for note in (one, other))
    both_own = bool(ours - theirs - other.vocabulary and theirs - ours - one.vocabulary)
    leans_on_heading = both_own and one.source.file == other.source.file and not _says_enough(one, other)
    return leans_on_heading or are_other_subjects(ours, theirs)
