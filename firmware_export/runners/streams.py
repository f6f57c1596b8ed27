"""Runs an export's stream and learner for real, in any runtime, by one script.

A script is int16 rows of an `Order` and a sample. A poll or reset that has news gives a report: the row's number, the
news, the label, the confidence, and then the label, start and end of `current` and of `ended`.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from edge_runtime.errors import MoteletError
from edge_runtime.listing import Listing
from firmware_export.c_header import c_header
from firmware_export.c_stream import Lens
from firmware_export.micropython import micropython_files
from firmware_export.runners.cortex import Firmware
from firmware_export.runners.host import compiler
from firmware_export.runners.process import run, scratch_folder
from firmware_export.templating import environment

REPORT = 10  # int32 values
_REFUSED = "the stream failed its self-test, or refused its settings"


class Order(IntEnum):
    FEED = 0  # push the sample, and poll
    PUSH = 1
    POLL = 2
    RESET = 3
    ENROL = 4  # the last window, as the label in the sample's first value
    FORGET = 5


@dataclass(frozen=True)
class Settings:
    """The arguments of `edge_runtime.stream.Stream`."""

    axes: str = ""
    multiple: int = 1
    scales: tuple[float, ...] | None = None
    accept_unfamiliar: bool = False
    never_skip: bool = False


DEFAULTS = Settings()


class Played(NamedTuple):
    reports: list[list[int]]
    learned: bytes  # as the learner saves it at the end; empty for a model that cannot learn


def script_of(samples: np.ndarray, order: Order = Order.FEED) -> np.ndarray:
    """A row for each of (time, channels)."""
    return np.column_stack([np.full(len(samples), order), samples]).astype("<i2")


def replay_script(samples: np.ndarray) -> np.ndarray:
    """Feeds the samples, and then resets."""
    return np.vstack([script_of(samples), script_of(np.zeros((1, samples.shape[1])), Order.RESET)])


def _learned_bytes(model: Listing) -> int:
    return Lens.of(model).block_size if "learning" in model.fields else 0


def _harness(language: str, model: Listing, script: np.ndarray, settings: Settings) -> str:
    values: dict[str, Any] = {"settings": settings, "arguments": ascii(asdict(settings)), "rows": len(script)}
    values |= {"orders": {order.name: order.value for order in Order}, "width": REPORT, "refused": _REFUSED}
    return environment.get_template(f"harness/stream.{language}.j2").render(values, learned_bytes=_learned_bytes(model))


def played(model: Listing, results: bytes) -> Played:
    end = len(results) - _learned_bytes(model)
    return Played(np.frombuffer(results[:end], "<i4").reshape(-1, REPORT).tolist(), results[end:])


def c_sources(model: Listing, script: np.ndarray, settings: Settings) -> dict[str, str]:
    return {"model.h": c_header(model, "model"), "main.c": _harness("c", model, script, settings)}


def in_interpreter(
    model: Listing, script: np.ndarray, settings: Settings = DEFAULTS, *, command: Sequence[str], viper: bool = False
) -> Played:
    """In MicroPython the heap is locked while each row is obeyed."""
    inputs = {"harness.py": _harness("py", model, script, settings).encode(), "script.bin": script.tobytes()}
    with scratch_folder(micropython_files(model, "model", viper) | inputs) as folder:
        run([*command, "harness.py"], folder)
        return played(model, (folder / "results.bin").read_bytes())


def on_host(
    model: Listing, script: np.ndarray, settings: Settings = DEFAULTS, *, flags: Sequence[str] = ("-O2",)
) -> Played:
    with scratch_folder({**c_sources(model, script, settings), "script.bin": script.tobytes()}) as folder:
        run([*compiler(), "-std=c99", *flags, "main.c", "-o", "main.exe"], folder)
        run([str(folder / "main.exe")], folder)
        return played(model, (folder / "results.bin").read_bytes())


def on_cortex(model: Listing, script: np.ndarray, settings: Settings = DEFAULTS, *, cpu: str) -> Played:
    firmware = Firmware(c_sources(model, script, settings), cpu)
    size = firmware.call(script.tobytes(), len(script))
    if size < 0:
        raise MoteletError(_REFUSED)
    return played(model, firmware.output(size + _learned_bytes(model)))
