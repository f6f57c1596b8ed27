"""What selection and the head share: standardised inputs, softmax, and a minimiser."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize


def standardise(rows: np.ndarray, least: float = 0) -> np.ndarray:
    """Give each float row zero mean and unit variance, in place, and return its divisor, which is at least `least`."""
    rows -= rows.mean(1, keepdims=True)
    deviations = np.sqrt(np.einsum("ij,ij->i", rows, rows) / rows.shape[1])
    deviations[deviations < 1e-2] = np.inf  # constant: its row becomes zeros
    deviations = np.maximum(deviations, least)
    rows /= deviations[:, None]
    return deviations


def softmax_loss(logits: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The weighted cross-entropy of (classes, cases) logits, and its gradient. A case's targets sum to its weight."""
    logits = logits - logits.max(0)
    odds = np.exp(np.maximum(logits, -40))  # any lower gives subnormal numbers, which are very slow
    totals = odds.sum(0)
    odds *= weights / totals
    odds -= targets
    return float(np.log(totals) @ weights - np.vdot(logits, targets)), odds


def descend(loss: Callable[[np.ndarray], tuple[float, np.ndarray]], start: np.ndarray, rounds: int) -> np.ndarray:
    """Some rounds of L-BFGS on a float32 array. `loss` returns its value and gradient."""

    def flat_loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(point.astype(np.float32).reshape(start.shape))
        return value, gradient.ravel().astype(float)

    found = minimize(flat_loss, start.ravel().astype(float), jac=True, method="L-BFGS-B", options={"maxiter": rounds})
    return found.x.astype(np.float32).reshape(start.shape)
