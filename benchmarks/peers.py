"""Accuracy on unseen wearers and emulated device cost, for the compact classifier, emlearn and aeon. Prints CSV.

`compact` has the default budget and `compact-N` at most N instructions. Accuracy is the mean of three folds. Costs are
of the first fold's model on 20 test windows, from raw samples to label; RAM leaves out the input window.
"""

import argparse
import csv
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from benchmarks import aeon_peer, emlearn_peer
from benchmarks.datasets import Split, tasks
from firmware_export.runners.cortex import CPUS, measure_firmware, predictor
from trainer.compact import CompactClassifier

COMPACT = [*(f"compact-{limit}" for limit in (3000, 5000, 10_000, 20_000)), "compact"]
COSTS = ("instructions", "flash", "ram", "mismatches")
WINDOWS = 20


def fitted(name: str, split: Split) -> Any:
    if name.startswith("compact"):
        limit = name.partition("-")[2]
        classifier = CompactClassifier(max_instructions=int(limit) if limit else None, random_state=0)
        return classifier.fit(split.X, split.y, groups=split.wearers)
    peer = aeon_peer.AeonPeer(name) if name in aeon_peer.NAMES else emlearn_peer.EmlearnPeer(name)
    return peer.fit(split.X, split.y)


def device_costs(model: Any, split: Split, cpu: str) -> tuple[int, ...]:
    windows = split.X_test[np.linspace(0, len(split.X_test) - 1, WINDOWS).astype(int)]
    firmware = predictor(model.model_, cpu) if isinstance(model, CompactClassifier) else model.firmware(cpu)
    found = measure_firmware(firmware, windows, cpu)
    mismatches = np.sum(np.unique(split.y)[found.labels] != model.predict(windows))
    return found.mean_instructions, found.flash, found.ram - found.input, int(mismatches)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of .npz files with int16 windows and wearers")
    parser.add_argument("--only", nargs="+", help="names of sets")
    parser.add_argument("--contenders", nargs="+", default=[*COMPACT, *emlearn_peer.NAMES, "minirocket"])
    args = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["task", "contender", "accuracy", *(f"{cpu[-2:]}_{cost}" for cpu in CPUS for cost in COSTS)])
    for task, splits in tasks(args.data, args.only):
        for name in args.contenders:
            models = [fitted(name, split) for split in splits]
            right = [np.mean(model.predict(s.X_test) == s.y_test) for model, s in zip(models, splits, strict=True)]
            cpus = () if name in aeon_peer.NAMES else CPUS
            costs = [cost for cpu in cpus for cost in device_costs(models[0], splits[0], cpu)]
            writer.writerow([task, name, f"{np.mean(right):.4f}", *(costs or [""] * len(CPUS) * len(COSTS))])
            sys.stdout.flush()


if __name__ == "__main__":
    main()
