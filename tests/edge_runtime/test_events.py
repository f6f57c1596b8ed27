"""Smoothing and gesture spotting, on made-up decisions. A window is 40 samples, and a letter is a decision."""

from array import array

import pytest

from edge_runtime.events import ENDED, MOST_SKIPS, NO_SHAPE, STARTED, STILL_SWING, Tracker
from edge_runtime.timing import Timing

LABELS = "abc"


def tracker_for(takes=False, evidence=(2047, 2047, 2047), hop=20, never_skip=False, **fields):
    limits = [number for needed in (*evidence, 2047) for number in (2047, 0, 2047, 2047, needed)]
    fields |= {"labels": list(LABELS), "takes": takes, "hop": hop, "limits": array("h", limits).tobytes()}
    fields["confidence"] = array("h", [0, 40, 1, 80]).tobytes()
    return Tracker(fields, Timing(fields, [(40, 0, 1, 1)]), False, never_skip)


def events(tracker, decisions, rooms=None, likenesses=None):
    """Capitals are sure, small letters unsure and dots unfamiliar. Gives label, start, end and the decisions made."""
    found, told = [], None
    for index, letter in enumerate(decisions + "!"):
        if letter == "!":
            news = tracker.finish()
        else:
            tracker.clock = 40 + index * tracker.timing.hop
            room = -1 if letter == "." else rooms[index] if rooms else 0
            likeness = likenesses[index] if likenesses else NO_SHAPE
            tracker.weigh(max(0, LABELS.find(letter.lower())), room, int(letter.isupper()), likeness)
            news = tracker.track()
        if news & ENDED:
            found.append((LABELS[tracker.ended.label], tracker.ended.start, tracker.ended.end, told or index + 1))
        if news & STARTED:
            told = index + 1
    return found


@pytest.mark.parametrize(
    ("decisions", "expected"),
    [
        ("AAAAAAAA", [("a", 0, 180, 3)]),
        ("aaaaaaaa", [("a", 0, 180, 6)]),
        ("AA", []),
        ("AAAABBAA.AAA", [("a", 0, 260, 3)]),
        ("AAAABBBB", [("a", 0, 90, 3), ("b", 90, 180, 7)]),
        ("AAAAccBBBB", [("a", 0, 110, 3), ("b", 110, 220, 9)]),
        ("AAAA.....BBBB", [("a", 0, 90, 3), ("b", 190, 280, 12)]),
        ("....AAAA", [("a", 90, 180, 7)]),
        ("AAAA" + "BC" * 8, [("a", 0, 90, 3)]),
        ("........", []),
    ],
    ids=[
        "dated back",
        "unsure windows take longer",
        "too brief",
        "blips are passed over",
        "a change",
        "doubtful time is shared",
        "unknown motion parts two events",
        "not dated back into unknown motion",
        "endless dispute ends an event",
        "nothing familiar",
    ],
)
def test_activities(decisions, expected):
    assert events(tracker_for(), decisions) == expected


def test_a_class_that_is_brief_in_training_needs_less_evidence():
    assert [event[0] for event in events(tracker_for(evidence=(2047, 60, 2047)), "AAAABAAAACAAAA")] == list("aba")


def test_a_finer_hop_needs_as_much_time_as_the_usual_one():
    assert events(tracker_for(hop=5), "A" * 20)[0][3] == 4 * 3


def test_the_window_most_like_its_gesture_fires_and_only_once():
    tracker = tracker_for(takes=True, shapes=array("h", [100, 100, 100]).tobytes())
    likenesses = [120, 150, 200, 180, 110] + [90] * 12 + [130, 0]
    assert events(tracker, "BBAAC" + "A" * 12 + "B.", likenesses=likenesses) == [("a", 8, 48, 12), ("b", 68, 108, 20)]


def test_with_no_outline_the_deepest_window_fires_and_the_background_never():
    tracker = tracker_for(takes=True, evidence=(2047, 2047, 0))
    assert events(tracker, "CCABAC", rooms=[99, 99, 5, 9, 7, 99]) == [("b", 12, 52, 7)]


def test_still_windows_are_skipped_but_not_for_ever_nor_through_a_change():
    tracker = tracker_for()
    assert [tracker.unchanged(300, 5) for _ in range(MOST_SKIPS + 3)] == [False] + [True] * MOST_SKIPS + [False, True]
    assert not tracker.unchanged(400, 5)
    assert tracker.unchanged(400, 5)
    assert not tracker.unchanged(400, STILL_SWING + 1)
    assert not tracker.unchanged(400, 5)
    for tracker in (tracker_for(never_skip=True), tracker_for(hop=40)):
        assert not any(tracker.unchanged(300, 5) for _ in range(3))
