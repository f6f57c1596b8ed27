"""What only the C stream and learner have to show."""

import re
import struct
import zlib
from array import array

import pytest

from edge_runtime import load
from edge_runtime.errors import MoteletError
from edge_runtime.learning import Learner
from firmware_export import c_header as header_module
from firmware_export.c_header import c_header
from firmware_export.runners import cortex
from firmware_export.runners.process import run, scratch_folder, window_bytes
from tests.firmware_export.test_c_header import COMPILERS
from tests.support.models import every_stage
from tests.support.runtimes import SANITIZED, STRICT
from tests.support.streams import activity_classifier, gesture_classifier, windows_of

CALLER = """#include "model.h"
static model_stream stream;
static model_learner learner;
int use_all(const int16_t *samples, uint8_t *block);
int use_all(const int16_t *samples, uint8_t *block) {
    static const model_stream_config config = { "y,-x,z", { MODEL_SCALE(0, 1.0 / 8192), 0, 0 }, 2, 0, 0 };
    int result = model_stream_self_test(&stream) + model_stream_init(&stream, &config);
    model_learner_init(&learner);
    model_stream_use(&stream, &learner);
    model_stream_push(&stream, samples);
    result += (int)(model_stream_poll(&stream) | model_stream_reset(&stream));
    result += model_learner_predict(&learner, samples, &stream.workspace) + model_enrol(&learner, &stream.workspace, 1);
    model_learner_save(&learner, block);
    return result + model_learner_restore(&learner, block, MODEL_LEARNED_BYTES);
}
"""
ENTRY = "int entry(const int16_t *samples, uint8_t *block) { return use_all(samples, block); }"

RESTORE_EACH = """
static model_learner learner;
static model_workspace workspace;
static uint8_t block[MODEL_LEARNED_BYTES + 1];
int16_t window[MODEL_WINDOW * MODEL_CHANNELS];
uint32_t size;
if (fread(window, sizeof window, 1, input) != 1) return 1;
model_learner_init(&learner);
while (fread(&size, 4, 1, input) == 1 && fread(block, 1, size, input) == size) {
    const int taken = model_learner_restore(&learner, block, size);
    printf("%d%d ", taken, model_learner_predict(&learner, window, &workspace));
}
for (int label = 5; label > -2; label--) printf("%d", model_enrol(&learner, &workspace, label));
"""


def printed_by(model, statements, data=b""):
    source = f"""#include <stdio.h>
#include "model.h"
static int work(FILE *input) {{ (void)input; {statements} return 0; }}
int main(void) {{ FILE *input = fopen("input.bin", "rb"); const int code = work(input); return fclose(input) | code; }}
"""
    with scratch_folder({"model.h": c_header(model, "model"), "main.c": source, "input.bin": data}) as folder:
        run(["cc", "-std=c99", *SANITIZED, "main.c", "-o", "main"], folder)
        return run([str(folder / "main")], folder)


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("classifier", [activity_classifier, gesture_classifier], ids=["activities", "gestures"])
def test_strict_builds_are_clean(classifier, compiler):
    program, *flags = COMPILERS[compiler]
    with scratch_folder({"model.h": c_header(classifier().model_, "model"), "main.c": CALLER}) as folder:
        optimised = [] if any(flag.startswith("-O") for flag in flags) else ["-O2"]
        run([program, *flags, *optimised, *STRICT, "-c", "main.c", "-o", "main.o"], folder)
        assert (folder / "main.o").stat().st_size


@pytest.mark.parametrize("cpu", cortex.CPUS)
def test_all_of_it_links_with_no_library(cpu):
    firmware = cortex.Firmware(
        {"model.h": c_header(gesture_classifier().model_, "model"), "main.c": CALLER + ENTRY}, cpu
    )
    assert firmware.call(bytes(1000)) >= 4  # the self-test, the start, the enrolment and the restoring all succeed


def test_firmware_that_only_predicts_pays_nothing_for_the_stream(monkeypatch):
    model = gesture_classifier().model_
    whole = cortex.predictor(model, "cortex-m0")
    monkeypatch.setattr(header_module, "stream_code", lambda *_: ("", ""))
    assert "model_stream" not in c_header(model, "model")
    bare = cortex.predictor(model, "cortex-m0")
    assert (whole.flash, whole.static_ram) == (bare.flash, bare.static_ram)


def test_no_stage_can_take_a_name_of_the_streams():
    def functions(model):
        return set(re.findall(r"^(?:static|MODEL_[A-Z]+ )[^=(]*?model_(\w+)\(", c_header(model, "model"), re.MULTILINE))

    own = re.compile("stream_|learner_|enrol$")
    assert not any(map(own.match, functions(every_stage())))  # its lanes differ, so it has no stream
    assert "stream_push" in functions(gesture_classifier().model_)


def test_the_streams_self_test_can_fail_and_a_refused_stream_never_decides():
    statements = """static model_stream s; static const model_stream_config bad = { "x,y", { 0 }, 0, 0, 0 };
    const int16_t sample[3] = { 0 };
    unsigned news = 0;
    printf("%d", model_stream_self_test(&s));
    printf("%d", model_stream_init(&s, &bad));
    model_stream_reset(&s);
    for (int i = 0; i < 999; i++) { model_stream_push(&s, sample); news |= model_stream_poll(&s); }
    printf("%u", news);"""
    model = activity_classifier().model_
    assert printed_by(model, statements) == "100"
    assert printed_by(model.with_fields(self_test=[*model.fields["self_test"][:-1], 0]), statements) == "000"


def test_both_languages_restore_only_a_whole_block_of_this_model():
    model = activity_classifier().model_
    window = window_bytes(model.counts(windows_of("spin", 1)))
    learner = Learner(load(model.data))
    factory = learner.predict(array("h", window))
    learner.enrol(3)
    good = learner.save()

    def forged(at, replacement):
        body = good[:at] + replacement + good[at + len(replacement) : -4]
        return body + struct.pack("<I", zlib.crc32(body))

    bad = [b"", good[:-1], good + b"\0", bytes(len(good)), b"\xff" * len(good)]
    bad += [good[:at] + bytes([good[at] ^ 1 << at % 8]) + good[at + 1 :] for at in range(len(good))]
    bad += [forged(0, b"MTL2"), forged(4, b"else"), forged(8, b"\x0f"), forged(13, b"\1")]  # a class after a gap
    bad += [forged(15, b"\1\0"), forged(17, b"\0\x08"), forged(len(good) - 6, b"\0\xf8")]
    learner.forget()
    for block in bad:
        with pytest.raises(MoteletError, match="enrol again"):
            learner.restore(block)
    assert learner.predict(array("h", window)) == factory
    learner.restore(good)
    assert learner.predict(array("h", window)) == 3

    data = window + b"".join(struct.pack("<I", len(block)) + block for block in [*bad, good, bad[-1]])
    assert printed_by(model, RESTORE_EACH, data).split() == [f"0{factory}"] * len(bad) + ["13", "03", "0111110"]
