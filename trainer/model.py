"""A model file on the desktop: building, saving, opening and running one. Imports no scikit-learn, to start quickly."""

import os
import zlib
from array import array
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import msgpack
import numpy as np

from edge_runtime import self_test
from edge_runtime.envelope import LARGEST, seal
from edge_runtime.errors import ModelError, MoteletError
from edge_runtime.listing import Listing, Span, Stage, to_record
from trainer.files import write_files
from trainer.input_spec import InputSpec
from trainer.integer.counts import Scaling
from trainer.integer.graph import DECISION, Node
from trainer.integer.layout import lay_out


def _run(stages: Sequence[Stage], cells: int, counts: np.ndarray, keep: dict[int, Span]) -> np.ndarray:
    from trainer.integer.engine import run_stages  # numba is slow to import, and `info` and `export` do without it

    return run_stages(stages, cells, counts, keep)


def self_test_windows(channels: int, window: int) -> np.ndarray:
    """The runtime's test windows, as int16 (cases, channels, time)."""
    windows = [array("h", bytes(2 * channels * window)) for _ in range(self_test.CASES)]
    for case, values in enumerate(windows):
        self_test.fill(values, case)
    return np.array(windows, np.int16).reshape(-1, window, channels).transpose(0, 2, 1)


class IntegerModel(Listing):
    """The model that a device runs. Windows here are (cases, channels, time)."""

    @classmethod
    def build(
        cls, decision: Node, method: str, labels: list, spec: InputSpec, scaling: Scaling, training: dict[str, Any]
    ) -> "IntegerModel":
        """`spec` must be complete. `training` is for the desktop alone: no export holds it."""
        layout = lay_out(decision)
        assert spec.window is not None
        windows = self_test_windows(len(spec.channels), spec.window)
        answers = _run(layout.stages, layout.cells, windows, {len(layout.stages) - 1: layout.result})
        fields = {
            "method": method,
            "labels": labels,
            "channels": list(spec.channels),
            "units": list(spec.units),
            "unit_scales": [float(scale) for scale in spec.unit_scales],
            "scales": list(scaling.scales),
            "offsets": list(scaling.offsets),
            "levels": [float(level) for pair in spec.levels for level in pair],
            "rate_hz": None if spec.rate_hz is None else float(spec.rate_hz),
            "window": int(spec.window),
            "hop": int(spec.hop or spec.window),
            "takes": bool(spec.takes),
            "cells": layout.cells,
            "self_test": answers.ravel().tolist(),
            "stages": [to_record(stage) for stage in layout.stages],
        }
        return cls._sealed(fields | {"training": msgpack.packb(training)})

    @classmethod
    def _sealed(cls, fields: dict[str, Any]) -> "IntegerModel":
        device = {key: value for key, value in fields.items() if key not in ("motelet", "id", "training", "crc32")}
        identity = zlib.crc32(msgpack.packb(device)) >> 2  # 30 bits, which MicroPython holds without allocating
        return cls(seal({"id": identity} | device | {"training": fields["training"]}, msgpack.packb))

    def with_fields(self, **fields: Any) -> "IntegerModel":
        """A copy with fields added or replaced."""
        return self._sealed({"training": msgpack.packb({})} | self.fields | fields)

    @classmethod
    def open(cls, path: str | os.PathLike) -> "IntegerModel":
        try:
            with Path(path).open("rb") as stream:
                data = stream.read(min(os.fstat(stream.fileno()).st_size or LARGEST, LARGEST) + 1)
        except OSError as error:
            raise ModelError(f"cannot load {path}: {error.strerror or error}") from error
        return cls(data, str(path))

    def save(self, path: str | os.PathLike) -> None:
        write_files({Path(path): self.data})

    @cached_property
    def labels(self) -> np.ndarray:
        return np.array(self.fields["labels"])

    @cached_property
    def spec(self) -> InputSpec:
        by_channel: dict[str, Any] = {name: tuple(self.fields[name]) for name in ("channels", "units", "unit_scales")}
        timing = {name: self.fields[name] for name in ("rate_hz", "window", "hop", "takes")}
        levels = self.fields["levels"]
        return InputSpec(**by_channel, **timing, levels=tuple(zip(levels[::2], levels[1::2], strict=True)))

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling(tuple(self.fields["scales"]), tuple(self.fields["offsets"]))

    @property
    def shape(self) -> tuple[int, int]:
        """A window's (channels, time)."""
        return len(self.fields["channels"]), self.fields["window"]

    @cached_property
    def used_channels(self) -> list[int]:
        """The channels that the model reads. Firmware may fill the others with anything."""
        return sorted({stage.params[0] for stage in self.stages if stage.name == "condition"})

    @cached_property
    def training(self) -> dict[str, Any]:
        """What the trainer kept for itself; empty in an exported copy."""
        try:
            return dict(msgpack.unpackb(self.fields["training"])) if "training" in self.fields else {}
        except (ValueError, TypeError) as error:
            raise ModelError("the model's training record is damaged; train it again") from error

    def counts(self, X: np.ndarray) -> np.ndarray:
        """Windows in the training data's values, as the int16 counts that a device takes."""
        if X.shape[1:] != self.shape:
            raise MoteletError(f"the model takes windows of (channels, time) = {self.shape}, not {X.shape[1:]}")
        if X.dtype.kind == "f" and X.size and not (np.isfinite(X.min()) and np.isfinite(X.max())):
            case, channel, step = np.argwhere(~np.isfinite(X))[0]
            raise MoteletError(f"window {case} has NaN or infinity in channel {channel}, at sample {step}")
        return self.scaling.counts(X)

    def cells_after(self, counts: np.ndarray, keep: dict[int, Span]) -> np.ndarray:
        """For each window, the spans `keep[i]` as they stood after stage i, side by side."""
        return _run(self.stages[: max(keep) + 1], self.fields["cells"], counts, keep)

    def decide(self, counts: np.ndarray) -> np.ndarray:
        """Class index, distance and margin of each window: int16 (cases, 3)."""
        return self.cells_after(counts, {len(self.stages) - 1: Span(self.stages[-1].out.at, DECISION)})

    def trace(self, counts: np.ndarray) -> np.ndarray:
        """Every stage's output, side by side."""
        return self.cells_after(counts, {i: stage.out for i, stage in enumerate(self.stages)})

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.labels[self.decide(self.counts(X))[:, 0]]
