"""Test accuracy, estimated flash and training time of one method on every set in a folder."""

import argparse
import json
import time
from pathlib import Path

import numpy as np

from benchmarks.datasets import tasks
from trainer.cost import model_cost
from trainer.methods import METHODS, classifier_class


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of UCR or UEA sets, or of .npz files with wearers")
    parser.add_argument("--method", choices=METHODS, default="compact")
    parser.add_argument("--options", type=json.loads, default={}, help="the classifier's arguments, as JSON")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--only", nargs="+", help="names of sets")
    args = parser.parse_args()

    print("set,accuracy,flash_bytes,fit_seconds")
    rows = []
    for name, splits in tasks(args.data, args.only):
        runs = []
        for split in splits:
            for seed in range(args.seeds):
                model = classifier_class(args.method)(random_state=seed, **args.options)
                start = time.perf_counter()
                model.fit(split.X, split.y, groups=split.wearers)
                seconds = time.perf_counter() - start
                flash = model_cost(model.model_, "cortex-m0").flash
                runs.append((model.score(split.X_test, split.y_test), flash, seconds))
        rows.append(np.mean(runs, axis=0))
        print("{},{:.4f},{:.0f},{:.2f}".format(name, *rows[-1]), flush=True)
    print("mean,{:.4f},{:.0f},{:.2f}".format(*np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
