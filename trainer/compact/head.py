"""A projection and one prototype for each class, trained together so that the nearest prototype is the right one."""

import numpy as np
from scipy.linalg import eigh

from edge_runtime.arithmetic import LIMIT
from trainer.compact.sample import Sample
from trainer.compact.softmax import descend, softmax_loss, standardise
from trainer.integer import stages
from trainer.integer.engine import evaluate
from trainer.integer.graph import Node

PENALTY, PENALTY_CASES = 3e-3, 1.5  # ridge: the first, plus the second over the number of cases
PULL = 0.1  # draws each case to its own prototype, so that distance from it means something
ROUNDS = 45
# All weights share one 8-bit scale. A ramp that hardly moves would take a huge weight, and round the rest to nothing.
LEAST_DEVIATION = 100
HEADROOM = 2  # unfamiliar motion may land this many times farther out than any in training before it is clamped


def _discriminants(inputs: np.ndarray, members: np.ndarray, count: int) -> np.ndarray:
    """The directions that best part the classes' means. `members` is (classes, cases), holding each case's weight."""
    shares = members.sum(1)
    means = inputs @ members.T / shares
    between = (means * shares) @ means.T
    within = (inputs * members.sum(0)) @ inputs.T - between + 0.05 * np.eye(len(inputs))
    return eigh(between, within)[1][:, ::-1][:, :count].T.astype(np.float32)


def _train(inputs: np.ndarray, members: np.ndarray, count: int, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """The projection (count, inputs) and prototypes (count, classes) under which softmax of -distance² fits best."""
    weights, own = members.sum(0), (members > 0).astype(np.float32)

    def loss(both: np.ndarray) -> tuple[float, np.ndarray]:
        projection, prototypes = np.hsplit(both, [len(inputs)])
        points = projection @ inputs
        logits = 2 * prototypes.T @ points - (prototypes**2).sum(0)[:, None]
        value, errors = softmax_loss(logits, members, weights)
        misses = points - prototypes @ own
        distances = np.sqrt((misses**2).sum(0) + 1)  # grows only linearly, so that a stray case pulls little
        misses *= PULL * weights / distances
        by_projection = (2 * prototypes @ errors + misses) @ inputs.T
        by_prototypes = 2 * (points @ errors.T - prototypes * errors.sum(1)) - misses @ own.T
        value += PULL * float(distances @ weights) + penalty * float(np.vdot(both, both))
        return value, np.hstack([by_projection, by_prototypes]) + 2 * penalty * both

    projection = _discriminants(inputs, members, count) / 3
    start = np.hstack([projection, projection @ inputs @ members.T / members.sum(1)])
    projection, prototypes = np.hsplit(descend(loss, start, ROUNDS), [len(inputs)])
    return projection, prototypes


def _spare(inputs: np.ndarray, points: np.ndarray, scatter: float, count: int) -> np.ndarray:
    """The widest directions that the points leave out, scaled so that cases scatter along each by `scatter`."""
    unexplained = inputs - np.linalg.lstsq(points.T, inputs.T, rcond=1e-4)[0].T @ points
    variances, directions = eigh(unexplained @ unexplained.T / inputs.shape[1])
    widest = directions[:, ::-1][:, :count].T * (variances[::-1][:count, None] > 1e-3)
    return widest * scatter / np.maximum((widest @ inputs).std(1, keepdims=True), 1e-3)


def fit_head(scaled: Node, sample: Sample, dimensions: int) -> Node:
    """The stages that follow `scaled`."""
    values, classes, weights = evaluate(scaled, sample.counts), sample.classes, sample.weights
    inputs = np.ascontiguousarray(values.T, np.float32)
    centre = inputs.mean(1)
    deviations = standardise(inputs, LEAST_DEVIATION)
    members = np.eye(classes.max() + 1, dtype=np.float32)[:, classes] * weights
    dimensions = min(dimensions, len(inputs))
    telling = min(dimensions, len(members) - 1)
    projection, prototypes = _train(inputs, members, telling, PENALTY + PENALTY_CASES / sample.distinct)
    if dimensions > telling:
        # All prototypes lie at zero in these, so they change distances but never which class is nearest.
        points = projection @ inputs
        scatter = float((points - prototypes[:, classes]).std())
        projection = np.vstack([projection, _spare(inputs, points, scatter, dimensions - telling)])
        prototypes = np.pad(prototypes, ((0, dimensions - telling), (0, 0)))

    projection = projection / deviations
    gain = 127 / max(np.abs(projection).max(), 1e-12)
    whole = np.rint(projection * gain)
    prototypes = prototypes.T * gain + whole @ centre
    farthest = max(HEADROOM * np.abs(values @ whole.T).max(), np.abs(prototypes).max(), LIMIT)
    shift = int(np.ceil(np.log2(farthest / LIMIT)))
    point = stages.project(scaled, whole, shift)
    return stages.nearest(point, np.floor(prototypes / 2**shift), range(len(members)))
