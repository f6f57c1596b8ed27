"""What drove one decision: the deciding stage's own sums, taken apart by feature."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from edge_runtime.stages.membership import weigh
from edge_runtime.stages.ramp import TOP
from trainer.explaining.features import Anatomy, Feature, device_numbers, ramp_behind
from trainer.explaining.graph import node_of
from trainer.explaining.signals import amount, numbered
from trainer.explaining.tables import centre_classes, forks_in, spelled, stored_rows, table_of
from trainer.integer.engine import evaluate
from trainer.integer.graph import Node, Value, join
from trainer.judging import judge_windows
from trainer.text import printable

_PRINTED = 6  # reasons


@dataclass(frozen=True)
class Reason:
    """One feature's part in a decision. `weight` is in the deciding stage's own units; above 0 it is for the label."""

    feature: str
    value: float
    unit: str
    weight: float
    text: str
    source: Feature = field(repr=False, compare=False)


@dataclass(frozen=True, repr=False)
class Explanation:
    """`reasons` are the strongest first, or for a tree its path. With `base`, their weights sum to the label's lead."""

    label: Any
    rival: Any  # the class that the label is weighed against; None if no other was within reach
    confidence: float
    familiar: bool
    summary: str
    reasons: tuple[Reason, ...]
    base: float
    is_path: bool

    def lines(self, most: int = _PRINTED) -> list[str]:
        """The first reasons, each after its share of all the weight. A path is given whole."""
        if self.is_path:
            return [reason.text for reason in self.reasons]
        whole = sum(abs(reason.weight) for reason in self.reasons) or 1
        entries = [(reason.weight / whole, reason.text) for reason in self.reasons]
        if len(rest := entries[most:]) > 1:
            entries[most:] = [(sum(share for share, _ in rest), f"the other {len(rest)}, on balance")]
        return [f"{share:+4.0%}  {text}" for share, text in entries if round(share, 2)]

    def headline(self) -> str:
        rather = "" if self.rival is None else f", rather than {numbered('class', self.rival)}"
        sure = f"{self.confidence:.0%} sure" if self.familiar else "unfamiliar motion"
        return f"{numbered('class', self.label)}{rather} ({sure})"

    def __repr__(self) -> str:
        return "\n".join(map(printable, [self.headline(), self.summary, *(f"  {line}" for line in self.lines())]))


class _Account(NamedTuple):
    rival: int | None
    summary: str
    reasons: list[Reason]
    base: float = 0


def _reason(feature: Feature, number: int, weight: float, remark: str = "", shown: str = "") -> Reason:
    value = feature.real(np.array(number)).item()
    text = f"{feature.name} is {shown or amount(value, feature.unit)}{remark}"
    return Reason(feature.name, value, feature.unit, float(weight), text, feature)


def _in_units(feature: Feature, number: float) -> str:
    return amount(feature.real(np.array(number)).item(), feature.unit)


def _contenders(classes: np.ndarray, costs: np.ndarray, label: int, rival: int | None) -> tuple[int, int]:
    """The label's best row, and the rival's or else the best of any other class."""
    others = classes != label if rival is None else classes == rival
    return int(np.where(classes == label, costs, np.inf).argmin()), int(np.where(others, costs, np.inf).argmin())


class _Window:
    """A method for each stage that decides. `label` is the stage's answer, and `rival` a class to weigh it against."""

    def __init__(self, anatomy: Anatomy, counts: np.ndarray, of_rival: np.ndarray | None) -> None:
        self.anatomy, self.counts, self.of_rival, self.names = anatomy, counts, of_rival, anatomy.class_names

    def account(self, stage: Node, label: int, rival: int | None = None) -> _Account:
        return getattr(self, f"_{stage.stage}")(stage, label, rival)

    def _cells(self, value: Value) -> np.ndarray:
        return evaluate(value, self.counts)[0].astype(int)

    def _numbers(self, features: list[Feature]) -> np.ndarray:
        return device_numbers([feature.cell for feature in features], self.counts)[0]

    def _nearest(self, stage: Node, label: int, rival: int | None) -> _Account:
        features, point, (classes, rows) = self.anatomy.read_by[stage], self._cells(stage.inputs[0]), stored_rows(stage)
        squares = (rows - point) ** 2
        own, other = _contenders(classes, squares.sum(1), label, rival)
        leads, rival = squares[other] - squares[own], int(classes[other])
        near, far = np.sqrt(squares[[own, other]].sum(1))
        kind = "example" if len(rows) > len(self.names) else "prototype"
        times = f"{far / near:.3g} times as far" if near else "farther"
        summary = f"The nearest {kind} is of {self.names[label]}; that of {self.names[rival]} is {times}."
        if ramp := ramp_behind(stage):
            projection = node_of(stage.inputs[0])
            slopes = 2 * (rows[own] - rows[other]) @ table_of(projection, projection.size) / 2 ** projection.params[0]
            reasons = self._through_ramps(features, ramp, slopes, rival)
            return _Account(rival, summary, reasons, leads.sum() - sum(reason.weight for reason in reasons))
        reasons = []
        for feature, number, lead, *stored in zip(features, point, leads, rows[own], rows[other], strict=True):
            ours, theirs = (_in_units(feature, each) for each in stored)
            remark = f" ({self.names[label]}: {ours}; {self.names[rival]}: {theirs})"
            reasons.append(_reason(feature, number, lead, remark))
        return _Account(rival, summary, reasons)

    def _through_ramps(self, features: list[Feature], ramp: Node, slopes: np.ndarray, rival: int) -> list[Reason]:
        """The lead is linear in the ramps, so each feature's part is how far it moves them from a usual value.

        That is the rival's median if its windows are at hand, and otherwise the middle of the feature's widest ramp.
        """
        sources, offsets, gains = table_of(ramp, ramp.size).T
        numbers = self._numbers(features)
        if self.of_rival is None:
            whose, usual, widest_last = "mid-range", numbers.copy(), np.argsort(-np.abs(gains), kind="stable")
            usual[sources[widest_last]] = offsets[widest_last]
        else:
            theirs = device_numbers([feature.cell for feature in features], self.of_rival)
            whose, usual = self.names[rival], np.median(theirs, axis=0).astype(int)
        moves = self._cells(ramp) - np.clip((usual[sources] - offsets) * gains >> 8, -TOP, TOP)
        weights = np.bincount(sources, slopes * moves, len(features))
        return [
            _reason(feature, number, weight, f" ({whose}: {_in_units(feature, middle)})")
            for feature, number, weight, middle in zip(features, numbers, weights, usual, strict=True)
        ]

    def _lookup(self, stage: Node, label: int, rival: int | None) -> _Account:
        word, (classes, words) = self._cells(stage.inputs[0]), stored_rows(stage)
        squares = self._cells(stage.inputs[1]).reshape(len(word), -1)[np.arange(len(word)), words] ** 2
        differences = np.abs(words - word).sum(1)
        own, other = _contenders(classes, squares.sum(1) + differences / (differences.max() + 1), label, rival)
        names = self.names[label], self.names[classes[other]]
        spelling, ours, theirs = map(spelled, (word, words[own], words[other]))
        summary = f"It spells {spelling}. The nearest word of {names[0]} is {ours}; that of {names[1]} is {theirs}."
        reasons = [
            _reason(feature, word[i], lead, f" ({names[0]}: {ours[i]}; {names[1]}: {theirs[i]})", spelling[i])
            for i, (feature, lead) in enumerate(
                zip(self.anatomy.read_by[stage], squares[other] - squares[own], strict=True)
            )
        ]
        return _Account(int(classes[other]), summary, reasons)

    def _membership(self, stage: Node, label: int, rival: int | None) -> _Account:
        features, classes = self.anatomy.read_by[stage], centre_classes(stage)
        numbers, cells, curve = self._numbers(features), self._cells(stage.inputs[0]), table_of(stage)[0]
        weights = np.array([weigh(cells, 2 * at, 1, curve, int(numbers.min())) for at in range(len(classes))])  # type: ignore[arg-type]
        shares = np.bincount(classes, weights) / weights.sum()
        rival = int(classes[_contenders(classes, numbers / (1 << 40) - shares[classes], label, rival)[1]])
        signed = np.where(classes == label, weights, -weights)
        reasons = [
            _reason(feature, number, share)
            for feature, number, share in zip(features, numbers, signed / weights.sum(), strict=True)
        ]
        ours, theirs = (f"{self.names[each]} hold {shares[each]:.0%}" for each in (label, rival))
        return _Account(rival, f"The centres of {ours} of the membership; those of {theirs}.", reasons)

    def _tree(self, stage: Node, label: int, _rival: int | None) -> _Account:
        features, forks = self.anatomy.read_by[stage], forks_in(stage)

        def walk(node: int) -> tuple[list[tuple[int, int]], int]:
            path = []
            while node >= 0:
                path.append((node, int(self._numbers([features[node]])[0])))
                node = forks[node].far if path[-1][1] > forks[node].threshold else forks[node].near
            return path, -1 - node

        reasons, turns = [], []
        for node, number in walk(0)[0]:
            fork, feature = forks[node], features[node]
            beyond = number - fork.threshold
            remark = f", {'beyond' if beyond > 0 else 'within'} {_in_units(feature, fork.threshold)}"
            reasons.append(_reason(feature, number, abs(beyond), remark))
            turns.append((abs(beyond), node, fork.near if beyond > 0 else fork.far))
        for _, node, not_taken in sorted(turns):
            if (rival := walk(not_taken)[1]) != label:
                closest = f"shapelet {node + 1}, whose other branch leads to {self.names[rival]}"
                return _Account(rival, f"The closest call that mattered was at {closest}.", reasons)
        return _Account(None, "No one turn would have changed the answer.", reasons)

    def _vote(self, _stage: Node, label: int, rival: int | None) -> _Account:
        voters = self.anatomy.voters
        votes = self._cells(join(voters))[::3].tolist()
        winners = [voter for voter, vote in zip(voters, votes, strict=True) if vote == label]
        if rival is None:
            others = [vote for vote in votes if vote != label] or [self.account(each, label).rival for each in winners]
            rival = Counter(others).most_common(1)[0][0]
        tally = Counter(votes).most_common()
        summary = "Votes of the channels: " + ", ".join(f"{count} for {self.names[vote]}" for vote, count in tally)
        tied = len(tally) > 1 and tally[0][1] == tally[1][1]
        accounts = [self.account(voter, label, rival) for voter in winners]
        reasons = [reason for account in accounts for reason in account.reasons]
        ending = "; the greater margin breaks the tie." if tied else "."
        return _Account(rival, summary + ending, reasons, sum(account.base for account in accounts))


def explain(
    anatomy: Anatomy, counts: np.ndarray, rival: int | None = None, of_rival: np.ndarray | None = None
) -> Explanation:
    """For one window of int16 (channels, time), against the class `rival` or else the one that came second.

    `of_rival` may hold windows of that class to compare with. A tree's path is the same against any class.
    """
    model, decision, batch = anatomy.model, anatomy.decision, counts[None]
    label, judged = int(model.decide(batch)[0, 0]), judge_windows(model, batch)
    window = _Window(anatomy, batch, of_rival)
    rival, summary, reasons, base = window.account(decision, label, None if rival == label else rival)
    is_path = decision.stage == "tree"
    return Explanation(
        model.fields["labels"][label],
        None if rival is None else model.fields["labels"][rival],
        float(judged.confidence[0]),
        bool(judged.familiar[0]),
        summary,
        tuple(reasons if is_path else sorted(reasons, key=lambda reason: -abs(reason.weight))),
        float(base),
        is_path,
    )
