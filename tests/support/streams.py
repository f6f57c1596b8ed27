"""Made-up motion, models trained on it, and every runtime that can play a stream's script."""

import sys
from functools import cache, partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from firmware_export.runners import streams
from firmware_export.runners.process import run, scratch_folder
from tests.support.boards.emulators import run_on_avr
from tests.support.runtimes import MICROPYTHON, MICROPYTHON_32, SANITIZED, STRICT
from trainer.compact import CompactClassifier
from trainer.input_spec import InputSpec
from trainer.methods import classifier_class

WINDOW, HOP, RATE = 48, 24, 25.0
AXES = ("acc_x", "acc_y", "acc_z")
ACTIVITIES = ("rest", "shake", "sway")
GESTURES = ("dip", "flick", "lift")
# By channel: gravity, the size of the swing, and radians a sample. "spin" and "stir" are in no training set.
_MOTIONS = {
    "rest": ((0, 0, 1), (0, 0, 0), 0),
    "shake": ((0.3, 0, 0.9), (0.9, 0.1, 0.2), 0.7),
    "sway": ((0, 0.5, 0.8), (0.1, 0.5, 0.1), 0.25),
    "spin": ((-0.9, -0.3, 0), (0.2, 0.2, 1.2), 0.45),
    "stir": ((0, 0.5, 0.8), (0.5, 0.1, 0.1), 0.25),
}


def motion(*bouts, seed=0):
    """Samples (time, 3) in g, for pairs of a motion's name and a length."""
    rng, parts = np.random.default_rng(seed), []
    for name, length in bouts:
        gravity, swing, speed = _MOTIONS[name]
        wave = np.sin(speed * rng.uniform(0.9, 1.1) * np.arange(length)[:, None] + [0, 1, 2])
        parts.append(gravity + wave * swing * rng.uniform(0.9, 1.1) + rng.normal(0, 0.004, (length, 3)))
    return np.vstack(parts)


def windows_of(name, count, seed=0):
    return sliding_window_view(motion((name, WINDOW + HOP * (count - 1)), seed=seed), WINDOW, axis=0)[::HOP]


def activity_windows(names=ACTIVITIES, wearers=5):
    """X, y and wearers."""
    X = np.concatenate([windows_of(name, 8, seed) for seed in range(wearers) for name in names])
    return X, np.tile(np.repeat(names, 8), wearers), np.repeat(np.arange(wearers), 8 * len(names))


def take(name, rng):
    """One gesture, (WINDOW, 3). Half a flick is a lift, and the other half a dip; "twist" is in no training set."""
    time = np.linspace(-3, 3, WINDOW) * rng.uniform(0.9, 1.1) + rng.uniform(-0.3, 0.3)
    bump = np.exp(-(time**2))
    shapes = {"lift": (bump, 0.3 * bump, 0 * bump), "dip": (-bump, -0.3 * bump, 0 * bump)}
    shapes |= {"flick": (-2.3 * time * bump, -0.7 * time * bump, 0 * bump), "twist": (0 * bump, -bump, time * bump)}
    return (0, 0, 1) + np.transpose(shapes[name]) * rng.uniform(0.8, 1.2) + rng.normal(0, 0.01, (WINDOW, 3))


def spliced(names, seed=1):
    """Samples with these gestures at odd places in rest, and where each starts."""
    rng, parts = np.random.default_rng(seed), []
    for name in names:
        parts += [motion(("rest", rng.integers(WINDOW, 2 * WINDOW)), seed=len(parts)), take(name, rng)]
    return np.vstack([*parts, motion(("rest", 2 * WINDOW))]), np.cumsum([len(part) for part in parts])[::2]


def spec(**changes):
    return InputSpec(**{"channels": AXES, "units": ("g",) * 3, "rate_hz": RATE, "hop": HOP} | changes)


@cache
def activity_classifier(method="compact", zero=0.0):
    """With `zero`, readings lie to one side as an analog sensor's do, and the model's counts have an offset."""
    X, y, wearers = activity_windows()
    budget = {"compact": {"max_instructions": 6000}, "nsds": {"max_bytes": 2000}}.get(method, {})
    return classifier_class(method)(random_state=0, input_spec=spec(), **budget).fit(X + zero, y, wearers)


@cache
def gesture_classifier():
    rng, y = np.random.default_rng(0), np.repeat(GESTURES, 15)
    X = np.array([take(name, rng).T for name in y])
    return CompactClassifier(max_instructions=6000, random_state=0, input_spec=spec(takes=True)).fit(X, y)


_ON_AVR = """#define EMULATED
#include "main.c"
#include <avr/io.h>
#include <avr/sleep.h>
static const int16_t script[][1 + MODEL_CHANNELS] PROGMEM = {
#include "script.inc"
};
static void send(const void *data, unsigned size) {
    for (const uint8_t *at = (const uint8_t *)data; size--; UDR0 = *at++) loop_until_bit_is_set(UCSR0A, UDRE0);
}
int main(void) {
    static uint8_t block[MODEL_LEARNED_BYTES];
    int16_t row[1 + MODEL_CHANNELS];
    int32_t report[10];
    UCSR0B = 1 << TXEN0;
    if (start()) {
        for (unsigned i = 0; i < sizeof script / sizeof row; i++) {
            memcpy_P(row, script[i], sizeof row);
            if (obey(row, i, report)) send(report, sizeof report);
        }
        model_learner_save(&learner, block);
        send(block, sizeof block);
    }
    sleep_mode();
}
"""


def on_avr(model, script, settings=streams.DEFAULTS):
    """Where `int` has 16 bits and tables must be read from flash."""
    rows = "".join(f"{{{','.join(map(str, row))}}},\n" for row in script.tolist())
    with scratch_folder(streams.c_sources(model, script, settings) | {"avr.c": _ON_AVR, "script.inc": rows}) as folder:
        run(["avr-gcc", "-std=c99", "-Os", "-mmcu=atmega1284p", *STRICT, "avr.c", "-o", "main.elf"], folder)
        return streams.played(model, run_on_avr(folder / "main.elf", "atmega1284p")[0])


PLAYERS = {
    "cpython": partial(streams.in_interpreter, command=[sys.executable, "-S"]),
    "viper": partial(streams.in_interpreter, command=[*MICROPYTHON, "-X", "heapsize=64M"], viper=True),
    "bytecode": partial(streams.in_interpreter, command=[*MICROPYTHON, "-X", "heapsize=64M"]),
    "32-bit": partial(streams.in_interpreter, command=MICROPYTHON_32),
    "host C": partial(streams.on_host, flags=SANITIZED),
    "cortex-m0": partial(streams.on_cortex, cpu="cortex-m0"),
    "avr": on_avr,
}
