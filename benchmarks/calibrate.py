"""Measure every form of every stage on the emulator, and write the cost model, trainer/costs.json."""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from scipy.optimize import linprog, nnls

from benchmarks.calibration_samples import motion, samples
from edge_runtime.listing import Stage
from firmware_export.c_header import CodeWriter
from firmware_export.runners import cortex
from trainer.cost import CPUS
from trainer.cost_forms import form_of
from trainer.integer.layout import lay_out

ORDINARY = 3  # the first few of `contents` are like real motion


@dataclass(frozen=True)
class Reading:
    terms: tuple[int, ...]
    worst: int
    mean: float
    call: int
    table_share: float
    functions: dict[str, int]
    stack: int


def contents(size: int, stretch: int, top: int) -> Iterator[np.ndarray]:
    """Ordinary inputs, and then ones that take each branch of a kernel as often as can be."""
    rng = np.random.default_rng(0)
    time = np.arange(size)
    yield from (motion(rng, size) * (top // 8192 + 1) for _ in range(ORDINARY))
    yield from (np.full(size, level) for level in (0, top, -top))
    for sign in (1, -1):
        yield sign * np.linspace(-top, top, size)
        yield sign * np.linspace(1, top, size)
        yield sign * np.where(time % 2, top, -top)
        yield sign * (time % 2 * 3)
        yield np.where(time % 2, top, -top) // np.where(sign * (time - size // 2 + 0.5) > 0, 128, 1)
        yield sign * (time // stretch + 1) * (top // (size // stretch + 1))
    yield rng.integers(-top, top, size)


def _reach(functions: list[str], statement: str, sizes: dict[str, int]) -> dict[str, int]:
    """The compiled functions that a statement calls, directly or not, with their sizes."""
    bodies = {name: text for text in functions for name in re.findall(r"^MODEL_KERNEL \w+ (\w+)", text, re.MULTILINE)}
    found: dict[str, int] = {}
    pending = [statement]
    while pending:
        for name in set(re.findall(r"\w+", pending.pop())) & bodies.keys() & sizes.keys() - found.keys():
            found[name] = -(-sizes[name] // 4) * 4
            pending.append(bodies[name])
    return {name.removeprefix("model_"): size for name, size in sorted(found.items())}


def readings(stages: list[Stage], channels: int, cpu: str) -> Iterator[tuple[str, Reading]]:
    writer = CodeWriter("model")
    statements = [writer.statement(stage) for stage in stages]
    source = writer.render("harness/calibrate.c.j2", code=writer, statements=statements, channels=channels)
    firmware = cortex.Firmware({"main.c": source}, cpu)
    firmware.count_instructions()
    firmware.call(b"", len(stages))
    overhead = firmware.instructions + 1  # the harness, and a lone stage's return
    for index, (stage, statement) in enumerate(zip(stages, statements, strict=True)):
        reads_window = stage.name == "condition"
        size = stage.out.size * stage.params[2] * channels if reads_window else max(map(sum, stage.inputs))
        counts = []
        firmware.paint_stack()
        for values in contents(size, stage.out.size, 32767 if reads_window else 2047):
            firmware.call(values.astype("<i2").tobytes(), index, reads_window)
            counts.append(firmware.instructions - overhead)
        form = form_of(stage)
        tables = [
            text for text in writer.table_code if re.findall(r"model_\w+", text)[0] in re.findall(r"\w+", statement)
        ]
        share = (0.5 if "int8_t" in tables[0] else 1.0) if tables else 0.0
        call = firmware.functions[f"stage_{index}"] - firmware.functions["no_stage"] - 2
        functions = _reach(list(writer.functions), statement, firmware.functions)
        yield (
            form.name,
            Reading(form.terms, max(counts), fmean(counts[:ORDINARY]), call, share, functions, firmware.stack),
        )


def fitted(found: list[Reading]) -> dict[str, Any]:
    """The least coefficients that cover every worst case, and the ones nearest to the means."""
    terms = np.array([reading.terms for reading in found], float)
    to_worst = terms / np.array([[max(reading.worst, 1)] for reading in found])
    worst = linprog(to_worst.sum(0), -to_worst, -np.ones(len(found))).x
    mean = nnls(terms / np.array([[max(reading.mean, 1)] for reading in found]), np.ones(len(found)))[0]
    return {
        "worst": (np.ceil(worst * 100 - 1e-4) / 100 + 0.0).tolist(),
        "mean": mean.round(2).tolist(),
        "call": round(float(np.mean([reading.call for reading in found])), 1),
        "table_share": max(reading.table_share for reading in found),
        "functions": max((reading.functions for reading in found), key=lambda sizes: sum(sizes.values())),
        "stack": max(reading.stack for reading in found),
    }


def calibrate(cpu: str) -> dict[str, Any]:
    by_form = defaultdict(list)
    for channels, nodes in samples():
        for name, reading in readings([lay_out(node).stages[-1] for node in nodes], channels, cpu):
            by_form[name].append(reading)
    return {name: fitted(found) for name, found in sorted(by_form.items())}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    if cortex.compiler_name() != cortex.GCC:
        raise SystemExit(f"calibration needs {cortex.GCC}")
    cores = []
    for cpu in CPUS:
        lines = [f"  {json.dumps(name)}: {json.dumps(costs)}" for name, costs in calibrate(cpu).items()]
        cores.append(f' "{cpu}": {{\n' + ",\n".join(lines) + "\n }")
    (Path(__file__).parents[1] / "trainer/costs.json").write_text("{\n" + ",\n".join(cores) + "\n}\n")


if __name__ == "__main__":
    main()
