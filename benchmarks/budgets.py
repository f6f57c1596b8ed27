"""Train over a grid of budgets, sets and cores, and compare each limit and estimate with the emulator. Prints CSV."""

import argparse
import sys
from collections.abc import Mapping
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.calibrate import contents
from benchmarks.datasets import tasks
from edge_runtime.errors import MoteletError
from firmware_export.runners.cortex import measure
from trainer.compact import CompactClassifier
from trainer.cost import CPUS, model_cost
from trainer.model import IntegerModel

# RAM is what is left beside the input window.
GRID = (
    {"max_instructions": 3000},
    {"max_instructions": 12_000, "max_flash": 4096, "max_ram": 512},
    {"max_instructions": 40_000, "max_flash": 6000, "max_ram": 1000},
    {"max_instructions": 100_000, "max_flash": 16_384, "max_ram": 4096},
    {"max_flash": 2048},
    {"max_ram": 320},
)
WINDOWS = 10


def costly_windows(real: np.ndarray) -> np.ndarray:
    """Real windows, the same overdriven, and ones made to take every branch of the kernels."""
    _, channels, samples = real.shape
    made = [np.tile(values, (channels, 1)) for values in contents(samples, 4, 32767)]
    mixed = np.random.default_rng(0).permuted(made, axis=0)
    return np.concatenate([real, 50.0 * real, made, mixed]).clip(-32768, 32767).astype(np.int16)


def ratios(model: IntegerModel, real: np.ndarray, cpu: str, limits: Mapping[str, int]) -> dict[str, float]:
    """The most of any limit that the model uses, and each estimate over its measurement."""
    found, estimate = measure(model, costly_windows(real), cpu), model_cost(model, cpu)
    used = {"max_instructions": max(found.instructions), "max_flash": found.flash, "max_ram": found.ram}
    return {
        "share_of_budget": max(used[name] / limit for name, limit in limits.items()),
        "worst_instructions": estimate.worst_instructions / max(found.instructions),
        "mean_instructions": estimate.mean_instructions / float(np.mean(found.instructions[: len(real)])),
        "flash": estimate.flash / found.flash,
        "ram": estimate.ram / found.ram,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="folders of UCR or UEA sets, or of .npz files")
    parser.add_argument("--only", nargs="+", help="names of sets")
    args = parser.parse_args()

    rows: list[dict[str, float]] = []
    for name, (split, *_) in (task for folder in args.data for task in tasks(folder, args.only)):
        for cpu, budget in product(CPUS, GRID):
            limits = {limit: amount + (limit == "max_ram") * 2 * split.X[0].size for limit, amount in budget.items()}
            classifier = CompactClassifier(cpu=cpu, random_state=0).set_params(**limits)
            try:
                model = classifier.fit(split.X, split.y, groups=split.wearers).model_
            except MoteletError as refusal:
                print(name, refusal, file=sys.stderr)
                continue
            real = model.counts(split.X_test[:: -(-len(split.X_test) // WINDOWS)])
            rows.append(ratios(model, real, cpu, limits))
            if len(rows) == 1:
                print("set,cpu,budget", *rows[0], sep=",")
            stated = " ".join(f"{limit}={amount}" for limit, amount in limits.items())
            print(name, cpu, stated, *(f"{ratio:.3f}" for ratio in rows[-1].values()), sep=",", flush=True)
    for word, extreme in (("least", min), ("most", max)):
        print(f"{word},,", *(f"{extreme(row[key] for row in rows):.3f}" for key in rows[0]), sep=",")


if __name__ == "__main__":
    main()
