"""Runs a model in each runtime that is installed, and compares what it computes with the desktop."""

import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from edge_runtime.errors import MoteletError
from edge_runtime.events import DECIDED
from edge_runtime.listing import Listing
from firmware_export.runners import cortex, host, interpreter, streams
from firmware_export.runners.process import MissingTool
from trainer.model import IntegerModel
from trainer.replay import decisions


class Runtime(NamedTuple):
    trace: Callable[[Listing, np.ndarray], np.ndarray]
    play: Callable[[Listing, np.ndarray], streams.Played]


@dataclass(frozen=True)
class Verdict:
    runtime: str
    windows: int = 0
    mismatches: int = 0
    reports: int = 0  # of a stream: each is a decision and the events so far
    report_mismatches: int = 0
    detail: str = ""  # where the first mismatch is, or why the runtime did not run

    @property
    def differs(self) -> bool:
        return bool(self.mismatches or self.report_mismatches)

    def __str__(self) -> str:
        if not self.windows:
            return f"not run: {self.detail}"
        if self.mismatches:
            return f"DIFFERS on {self.mismatches} of {self.windows} windows, {self.detail}"
        if self.report_mismatches:
            return f"DIFFERS on {self.report_mismatches} of a stream's {self.reports} decisions"
        return f"identical on {self.windows} windows" + f", and a stream's {self.reports} decisions" * bool(
            self.reports
        )


def _in_micropython(runner: Callable, model: Listing, data: np.ndarray, program: str, viper: bool) -> Any:
    if not (found := shutil.which(program)):
        raise MissingTool(f"{program} is not on the PATH; conda-forge has it, and --micropython names another")
    return runner(model, data, command=[str(Path(found).absolute()), "-X", "heapsize=256M"], viper=viper)


def runtimes(micropython: str | None = None) -> dict[str, Runtime]:
    if micropython and not shutil.which(micropython):
        raise MoteletError(f"there is no program {micropython} to run")

    def of(*runners: Callable, **options: Any) -> Runtime:
        return Runtime(*(partial(runner, **options) for runner in runners))

    python = interpreter.trace, streams.in_interpreter
    micro = [partial(_in_micropython, runner, program=micropython or "micropython") for runner in python]
    return {
        "CPython": of(*python, command=[sys.executable, "-S"]),
        "MicroPython, bytecode": of(*micro, viper=False),
        "MicroPython, viper": of(*micro, viper=True),
        "C on this computer": of(host.trace, streams.on_host),
        **{f"C on an emulated {cpu}": of(cortex.trace, streams.on_cortex, cpu=cpu) for cpu in cortex.CPUS},
    }


def desktop_reports(model: IntegerModel, samples: np.ndarray, **options: bool) -> list[list[int]]:
    """What `streams.replay_script(samples)` must give in every runtime, by the replay behind `predict --events`."""
    reports = []
    for now, news, tracker in decisions(model, samples, **options):
        if news:
            events = [[event.label, event.start, event.end] for event in (tracker.current, tracker.ended)]
            row = now - 1 if news & DECIDED else len(samples)
            reports.append([row, news, tracker.label, tracker.confidence, *events[0], *events[1]])
    return reports


def _as_stream(model: IntegerModel, counts: np.ndarray) -> np.ndarray:
    """The windows end to end, cut so that a stream makes a few decisions for each."""
    samples = counts.transpose(0, 2, 1).reshape(-1, counts.shape[1])
    timing = model.timing()
    return samples[: timing.span + 3 * len(counts) * timing.hop]


def verify(model: IntegerModel, counts: np.ndarray, among: dict[str, Runtime]) -> Iterator[Verdict]:
    """Every stage's output on each window, and then a stream's decisions and events on the windows end to end."""
    expected = np.column_stack([model.trace(counts), model.decide(counts)[:, 0]])
    owners = [f"stage {i} ({stage.name})" for i, stage in enumerate(model.stages) for _ in range(stage.out.size)]
    samples = _as_stream(model, counts) if model.streams() else None
    reports = [] if samples is None else desktop_reports(model, samples)
    for name, runtime in among.items():
        try:
            wrong = runtime.trace(model, counts) != expected
            # A stream tests itself first, so it would not start where stages differ.
            played = (
                reports if samples is None or wrong.any() else runtime.play(model, streams.replay_script(samples))[0]
            )
        except MissingTool as error:
            yield Verdict(name, detail=str(error))
            continue
        first = [f"first in window {row}, at {[*owners, 'the label'][cell]}" for row, cell in np.argwhere(wrong)[:1]]
        unlike = sum(ours != theirs for ours, theirs in zip_longest(reports, played))
        yield Verdict(name, len(counts), int(wrong.any(1).sum()), len(reports), unlike, "".join(first))
