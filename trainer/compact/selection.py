"""Forward selection: always the feature that best explains the remaining error, for its price on the device."""

import numpy as np

from trainer.compact.ledger import Ledger
from trainer.compact.ramps import BENDS, REACH, Ramp, features_of, hinges, straight
from trainer.compact.sample import Sample
from trainer.compact.softmax import descend, softmax_loss, standardise

MOST_RAMPS = 256
MOST_REFUSALS = 100
# Targets are half certain, so that windows already right keep a say. With hard targets, late features chase the few
# odd windows of the training wearers.
SMOOTHING = 0.5
PENALTY, PENALTY_CASES = 2e-3, 20.0  # ridge: the first, plus the second over the number of cases
HINGE_WORTH = 0.5  # a hinge brings no new measurement, and its gain holds less well on new wearers
LEAST_GAIN = 1e-6
REFIT_GROWTH = 1.15
THRIFT = 0.92  # the power of its price that a gain is divided by; at 1, many cheap and weak features crowd in


class _Regression:
    """A softmax regression that grows by one input at a time, and knows what each candidate would add to it.

    Inputs are kept orthonormal under the ridge penalty (`basis = whitener @ inputs`), so that a few rounds refit it.
    Between refits the loss is taken as quadratic, and a new input only takes its own step off each candidate's slope.
    """

    steps: np.ndarray  # the slope along each row of the basis

    def __init__(self, table: np.ndarray, sample: Sample) -> None:
        classes, weights = sample.classes, sample.weights
        labels, cases = classes.max() + 1, len(classes)
        self.weights = weights
        self.targets = ((np.eye(labels, dtype=np.float32)[:, classes] * (1 - SMOOTHING)) + SMOOTHING / labels) * weights
        self.curvature = np.float32(1 / labels)  # of the loss in one logit, roughly
        self.penalty = PENALTY + PENALTY_CASES / sample.distinct / labels
        self.ridge = self.penalty / self.curvature

        room = len(table) + len(BENDS) * MOST_RAMPS
        self.rows = np.zeros((room, cases), np.float32)  # the candidates, standardised
        self.count = 0
        self.overlaps = np.zeros((room, MOST_RAMPS + 1), np.float32)  # of each with the basis
        self.novelty = np.zeros(room, np.float32)  # each one's variance outside the basis, plus the ridge
        self.basis = np.ones((1, cases), np.float32)
        self.whitener = np.ones((1, 1), np.float32)
        self.coefficients = np.zeros((labels, 1), np.float32)
        self.slopes = np.zeros((room, labels), np.float32)  # of the loss, along each one's part outside the basis
        self._refit()
        self.offer(table)

    def offer(self, table: np.ndarray, least_deviation: float = 0) -> None:
        """Add candidates, one a row."""
        new = slice(self.count, self.count + len(table))
        rows = self.rows[new]
        rows[:] = table
        standardise(rows, least_deviation)
        rows.clip(-REACH, REACH, out=rows)
        overlaps = rows @ (self.basis * self.weights).T
        self.overlaps[new, : len(self.basis)] = overlaps
        self.novelty[new] = np.einsum("ij,ij,j->i", rows, rows, self.weights) - (overlaps**2).sum(1) + self.ridge
        self.slopes[new] = rows @ self.errors.T - overlaps @ self.steps
        self.count = new.stop

    def gains(self) -> np.ndarray:
        """For each candidate, about how far one Newton step with it would lower the loss."""
        slopes, novelty = self.slopes[: self.count], self.novelty[: self.count]
        return np.einsum("ij,ij->i", slopes, slopes) / np.maximum(novelty, self.ridge) / (2 * self.curvature)

    def take(self, index: int) -> None:
        size, count = len(self.basis), self.count
        overlap, norm = self.overlaps[index, :size], np.sqrt(max(self.novelty[index], self.ridge))
        direction = (self.rows[index] - overlap @ self.basis) / norm
        self.whitener = np.pad(self.whitener, (0, 1))
        self.whitener[size] = np.append(-overlap @ self.whitener[:size, :size], 1) / norm
        self.basis = np.vstack([self.basis, direction])
        self.overlaps[:count, size] = self.rows[:count] @ (direction * self.weights)
        self.novelty[:count] -= self.overlaps[:count, size] ** 2
        self.steps = np.vstack([self.steps, self.slopes[index] / norm])
        self.slopes[:count] -= np.outer(self.overlaps[:count, size], self.steps[size])
        if len(self.basis) > REFIT_GROWTH * self.coefficients.shape[1]:
            self._refit()

    def _loss(self, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        loss, self.errors = softmax_loss(coefficients @ self.basis, self.targets, self.weights)
        penalised = self.whitener[:, 1:]  # all but the constant
        plain = coefficients @ penalised
        slope = self.errors @ self.basis.T + self.penalty * plain @ penalised.T
        return loss + self.penalty / 2 * float(np.vdot(plain, plain)), slope

    def _refit(self) -> None:
        size, count = len(self.basis), self.count
        start = np.pad(self.coefficients, ((0, 0), (0, size - self.coefficients.shape[1])))
        self.coefficients = descend(self._loss, start, rounds=4)
        self.steps = self._loss(self.coefficients)[1].T
        self.slopes[:count] = self.rows[:count] @ self.errors.T - self.overlaps[:count, :size] @ self.steps


def select(table: np.ndarray, sample: Sample, ledger: Ledger) -> list[Ramp]:
    """Buy features until the budget or the gain runs out. `table` holds each candidate's value on each case."""
    regression = _Regression(table, sample)
    ramps: list[Ramp] = []
    offered: list[Ramp] = []  # hinges of the features bought
    untaken = np.ones(len(regression.rows))
    refusals = 0
    gains = regression.gains()
    while len(ramps) < MOST_RAMPS and (refusals < MOST_REFUSALS or not ramps):
        prices, ramp_price = ledger.prices()
        prices = np.append(prices, np.full(len(offered), ramp_price / HINGE_WORTH))
        merits = (gains + 1e-12) * untaken[: len(gains)] / prices**THRIFT
        best = int(merits.argmax())
        if ramps and (merits[best] == 0 or gains[best] < LEAST_GAIN):
            break
        if not (ledger.buy(best) if best < len(table) else ledger.buy_ramp()):
            refusals += 1
            continue
        untaken[best] = 0
        regression.take(best)
        if best < len(table):
            ramps.append(straight(len(ledger.features) - 1, table[best]))
            bent = hinges(ramps[-1], table[best])
            regression.offer(np.array([table[best].clip(ramp.low, ramp.high) for ramp in bent]), table[best].std())
            offered += bent
        else:
            ramps.append(offered[best - len(table)])
        gains = regression.gains()
    while not ledger.fits(features_of(ramps), len(ramps)):  # the ledger's quick sums are not a proof
        ramps.pop()
    return ramps
