"""Familiarity, confidence and enrolment on wearers that the model never saw."""

import argparse
from array import array
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.datasets import Split, tasks
from edge_runtime import load
from edge_runtime.learning import Learner
from trainer.integer.engine import interleave
from trainer.judging import judge_windows
from trainer.methods import METHODS, classifier_class
from trainer.model import IntegerModel

ENROLLED, SKIPPED = 3, 2


def faults(counts: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Windows that no wearer makes, sized by the real ones."""
    shape = 300, *counts.shape[1:]
    some = counts[rng.integers(len(counts), size=shape[0])].astype(float)
    mean, deviation = counts.mean((0, 2))[:, None], counts.std((0, 2))[:, None]
    top = np.abs(counts.astype(int)).max((0, 2))[:, None]
    made = {
        "noise_3_sd": mean + 3 * deviation * rng.normal(size=shape),
        "noise_full_scale": rng.uniform(-32768, 32767, shape),
        "stuck_at_rail": np.broadcast_to(rng.choice([-32768, 32767], (*shape[:2], 1)), shape),
        "clipped_8x": (8 * some).clip(-top, top),
    }
    return {name: windows.clip(-32768, 32767).astype(np.int16) for name, windows in made.items()}


def enrolment_errors(model: IntegerModel, split: Split, wearers: np.ndarray) -> tuple[int, int, int]:
    """Errors before and after enrolling, and the windows tested, through the device's own `Learner`."""
    device = load(model.data)
    learner, work = Learner(device), device.program.work
    counts, truth = model.counts(split.X_test), np.searchsorted(model.labels, split.y_test)
    # The compiled engine fills the workspace, since the same kernels take minutes as CPython bytecode.
    last = len(model.stages) - 1
    cells = model.cells_after(counts, {last: model.stages[last].out._replace(at=0, size=len(work))})
    learner.predict(array("h", interleave(counts[:1]).tobytes()))
    assert work == array("h", cells[0].tobytes())
    before = after = tested = 0
    for wearer in np.unique(wearers):
        learner.forget()
        own = [np.flatnonzero((wearers == wearer) & (truth == label)) for label in range(len(model.labels))]
        for case in np.concatenate([cases[:ENROLLED] for cases in own]):
            work[:] = array("h", cells[case].tobytes())
            learner.enrol(int(truth[case]))
        for case in np.concatenate([cases[ENROLLED + SKIPPED :] for cases in own]):
            work[:] = array("h", cells[case].tobytes())
            before += work[device.program.decision] != truth[case]
            learner.decide()
            after += work[device.program.decision] != truth[case]
            tested += 1
    return before, after, tested


def measure(path: Path, splits: list[Split], method: str, left_out: bool) -> dict[str, float]:
    def fit(split: Split, kept: np.ndarray | slice = slice(None)) -> IntegerModel:
        assert split.wearers is not None
        return classifier_class(method)(random_state=0).fit(split.X[kept], split.y[kept], split.wearers[kept]).model_

    everyone = np.unique(np.load(path)["subject"], return_inverse=True)[1]
    seen, errors, rng = defaultdict(list), np.zeros(3), np.random.default_rng(0)
    for fold, split in enumerate(splits):
        model = fit(split)
        counts = model.counts(split.X_test)
        judged = judge_windows(model, counts)
        seen["familiar"].append(judged.familiar)
        seen["confidence"].append(judged.confidence[judged.familiar])
        seen["right"].append((judged.labels == split.y_test)[judged.familiar])
        for name, windows in faults(counts, rng).items():
            seen[name].append(~judge_windows(model, windows).familiar)
        if "learning" in model.fields:
            errors += enrolment_errors(model, split, everyone[everyone % 3 == fold])
    for index, label in enumerate(np.unique(splits[0].y) if left_out else ()):
        split = splits[index % len(splits)]
        model = fit(split, split.y != label)
        rejected = ~judge_windows(model, model.counts(split.X_test[split.y_test == label])).familiar
        seen["left_out_rejected"].append(rejected.mean(keepdims=True))

    pooled = {name: np.concatenate(parts) for name, parts in seen.items()}
    gaps = np.bincount((pooled["confidence"] * 10).astype(int), pooled["confidence"] - pooled["right"])
    figures = {name: values.mean() for name, values in pooled.items()}
    figures["calibration_error"] = np.abs(gaps).sum() / len(pooled["right"])
    if errors[2]:
        before, after = errors[:2] / errors[2]
        figures |= {"error": before, "error_enrolled": after, "error_cut": 1 - after / before}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of .npz files with wearers, their rows in time order")
    parser.add_argument("--method", choices=METHODS, default="compact")
    parser.add_argument("--only", nargs="+", help="names of sets")
    parser.add_argument("--left-out", action="store_true", help="also train without each class in turn")
    args = parser.parse_args()
    rows = []
    for name, splits in tasks(args.data, args.only):
        rows.append(measure(args.data / f"{name}.npz", splits, args.method, args.left_out))
        if len(rows) == 1:
            print("set", *rows[0], sep=",")
        print(name, *(f"{value:.3f}" for value in rows[-1].values()), sep=",", flush=True)
    print("mean", *(f"{np.mean([row[name] for row in rows]):.3f}" for name in rows[0]), sep=",")


if __name__ == "__main__":
    main()
