"""The Arduino library, built by arduino-builder and run under simavr with a mock sensor on the I2C bus."""

import json

import numpy as np
import pytest

from firmware_export.c_header import c_header
from firmware_export.runners.process import run, window_bytes
from motelet.exporting import export
from tests.support.boards import wrist
from tests.support.boards.emulators import build_for_uno, run_on_avr
from tests.support.cli import run_cli
from tests.support.models import build, every_stage, hard_windows
from trainer.integer import stages

TRACER = """#include <avr/interrupt.h>
#include <avr/sleep.h>
static void traced_trace(const int16_t *cells, int count) {
    for (const uint8_t *byte = (const uint8_t *)cells; byte < (const uint8_t *)(cells + count); byte++) {
        loop_until_bit_is_set(UCSR0A, UDRE0);
        UDR0 = *byte;
    }
}
#include "traced.h"
static const uint8_t windows[] PROGMEM = {%s};
static int16_t window[TRACED_WINDOW * TRACED_CHANNELS];
static traced_workspace workspace;
int main(void) {
    UCSR0B = _BV(TXEN0);
    for (unsigned at = 0; at < sizeof windows; at += sizeof window) {
        memcpy_P(window, windows + at, sizeof window);
        traced_predict(window, &workspace);
    }
    cli();
    sleep_mode();
}
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return wrist.exported("arduino", tmp_path_factory.mktemp("libraries"))


@pytest.fixture(scope="module")
def classifier(library):
    elf, messages = build_for_uno(library / "examples/classifier", library.parent)
    assert [line for line in messages.splitlines() if "warning" in line.lower() and "/usr/" not in line] == []
    return elf


def test_the_classifier_gives_the_desktops_events_on_an_uno(classifier):
    printed, measured = run_on_avr(classifier, motion=wrist.motion())
    wrist.assert_classified(printed.decode())
    assert measured["period_us"] == 1e6 / wrist.RATE
    assert measured["spare"] > 0  # the stack never reached the variables


def test_tables_are_in_flash(classifier):
    symbols = [line.split() for line in run(["avr-nm", classifier.name], classifier.parent).splitlines()]
    tables = [int(line[0], 16) for line in symbols if "wrist_" in line[-1] and line[-1].split(".")[0][-1].isdigit()]
    assert tables
    assert max(tables) < 0x800000  # where the linker puts RAM


def test_without_a_sensor_it_says_so(classifier):
    assert b"check the sensor's wiring" in run_on_avr(classifier, motion=np.zeros((0, 6)))[0]


def test_the_logger_needs_no_model_and_record_reads_it(tmp_path):
    assert run_cli("export", "--logger", "--target", "arduino", "-o", tmp_path).code == 0
    elf, _ = build_for_uno(tmp_path / "logger", tmp_path)
    printed, measured = run_on_avr(elf, motion=wrist.motion())
    recording = wrist.assert_logged(printed, tmp_path, list(range(6)), 1)
    assert recording.units == ("g",) * 3 + ("deg/s",) * 3
    assert measured["period_us"] == 1e6 / wrist.RATE


def test_the_manifests(library):
    properties = dict(line.split("=", 1) for line in (library / "library.properties").read_text().splitlines())
    required = {"name", "version", "author", "maintainer", "sentence", "paragraph", "category", "url", "architectures"}
    assert required <= set(properties)
    manifest = json.loads((library / "library.json").read_text())
    assert (manifest["name"], manifest["version"]) == (properties["name"], properties["version"]) == ("wrist", "1.0.0")
    assert (library / "src" / properties["includes"]).exists()
    assert all((sketch / f"{sketch.name}.ino").exists() for sketch in (library / "examples").iterdir())


def test_every_stage_is_the_same_where_int_has_16_bits(tmp_path):
    model, windows = every_stage(), hard_windows()
    (tmp_path / "traced.h").write_text(c_header(model, "traced", trace=True))
    (tmp_path / "main.c").write_text(TRACER % ",".join(map(str, window_bytes(windows))))
    run(["avr-gcc", "-mmcu=atmega1284p", "-std=gnu99", "-Os", "-Wall", "-Werror", "main.c", "-o", "main.elf"], tmp_path)
    found = np.frombuffer(run_on_avr(tmp_path / "main.elf", "atmega1284p")[0], "<i2").reshape(len(windows), -1)
    owners = np.repeat(
        [f"{at} {stage.name}" for at, stage in enumerate(model.stages)], [s.out.size for s in model.stages]
    )
    assert list(dict.fromkeys(owners[(found != model.trace(windows)).any(0)])) == []


def test_a_model_that_would_overflow_the_unos_ram_does_not_build(tmp_path):
    """Its variables alone would fit, so the linker would let it through."""
    signal = stages.condition((3, 400), 0, 1, 0, 30000)
    export(
        build(stages.nearest(stages.mean(signal), np.eye(3, 1, dtype=int), [0, 1, 2]), (3, 400)),
        "arduino",
        "m",
        tmp_path / "m",
    )
    with pytest.raises(AssertionError, match=r"(?s)ram_short_by<\d+.*too little RAM"):
        build_for_uno(tmp_path / "m/examples/classifier", tmp_path)
