import re

import numpy as np
import pytest

from edge_runtime.errors import MoteletError
from firmware_export.c_header import c_header
from firmware_export.runners import cortex
from firmware_export.runners.host import ZIG
from firmware_export.runners.process import run, scratch_folder
from tests.support.models import AWKWARD, every_stage, hard_windows, small_model
from tests.support.runtimes import STRICT, run_beside_export

CALLER = """#include "model.h"
#include "model.h"
int classify(int16_t *window, model_workspace *workspace);
int classify(int16_t *window, model_workspace *workspace) {
    return model_predict(window, workspace) + model_self_test(window, workspace) + *model_label_name(0);
}
"""
COMPILERS = {
    "C99": ["cc", "-std=c99"],
    "C++11": ["c++", "-std=c++11", "-xc++"],
    "M0": ["arm-none-eabi-gcc", "-std=c99", "-ffreestanding", "-mcpu=cortex-m0", "-mthumb"],
    "M4 unoptimised": ["arm-none-eabi-gcc", "-std=c99", "-ffreestanding", "-mcpu=cortex-m4", "-mthumb", "-O0"],
    "M4 C++": ["arm-none-eabi-g++", "-std=c++11", "-xc++", "-ffreestanding", "-mcpu=cortex-m4", "-mthumb", "-Os"],
    "M4 Clang": [*ZIG, "-std=c99", "-target", "thumb-freestanding-eabi", "-mcpu=cortex_m4"],
    "AVR": ["avr-gcc", "-std=c99", "-mmcu=atmega2560"],
}


def printed_by(model, statements):
    source = f'#include <stdio.h>\n#include "model.h"\nint main(void) {{ {statements} return 0; }}\n'
    with scratch_folder({"model.h": c_header(model, "model"), "main.c": source}) as folder:
        run(["cc", "-std=c99", *STRICT, "main.c", "-o", "main"], folder)
        return run([str(folder / "main")], folder)


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("caller", [CALLER, '#include "model.h"\n'], ids=["used", "unused"])
def test_strict_builds_are_clean(compiler, caller):
    program, *flags = COMPILERS[compiler]
    with scratch_folder({"model.h": c_header(every_stage(), "model"), "main.c": caller}) as folder:
        optimised = [] if any(flag.startswith("-O") for flag in flags) else ["-O2"]
        run([program, *flags, *optimised, *STRICT, "-c", "main.c", "-o", "main.o"], folder)
        assert (folder / "main.o").stat().st_size


def test_only_the_stages_in_use_are_there_and_every_name_is_prefixed():
    header = c_header(small_model(), "wrist")
    code = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
    assert "wrist_mean(" in code
    assert not re.search(r"shapelet|project|correlation|\b(float|double|malloc|int64_t)\b", code)
    defined = re.findall(r"^#define (\w+)|^(?:static|WRIST_KERNEL)[^=(]*?(\w+)[(\[]", code, re.MULTILINE)
    assert {"".join(name)[:6].lower() for name in defined} == {"wrist_"}


def test_users_text_stays_text():
    for at in range(0, len(AWKWARD), 3):
        texts = AWKWARD[at : at + 3]
        model = small_model(texts, texts).with_fields(units=list(texts), method=texts[0])
        loop = 'for (int i = 0; i < MODEL_LABELS; i++) { for (const char *c = model_label_name(i); *c; c++) printf("%02x", (unsigned char)*c); puts(""); }'  # noqa: E501
        assert printed_by(model, loop).splitlines() == [text.encode().hex() for text in texts]
        script = "from model_example import model\nprint([label.encode().hex() for label in model.labels])"
        assert run_beside_export(model, script).endswith(f"{[text.encode().hex() for text in texts]}\n")


def test_labels_name_the_enum_and_numbers_keep_their_values():
    statements = 'printf("%d %d %s", MODEL_LABEL_MINUS_2, MODEL_LABEL_7, model_label_name(MODEL_LABEL_7));'
    assert printed_by(small_model((-2, 0, 7)), statements) == "0 2 7"
    assert printed_by(small_model(), 'printf("%d%d", !model_label_name(-1), !model_label_name(3));') == "11"


def test_the_self_test_can_fail():
    statements = 'static int16_t w[48]; model_workspace s; printf("%d", model_self_test(w, &s));'
    assert printed_by(small_model(), statements) == "1"
    assert printed_by(small_model().with_fields(self_test=[0] * 12), statements) == "0"


@pytest.mark.parametrize("name", ["", "2fast", "my-model", "../up", "a b", "é", "_x", "model\n"])
def test_a_name_must_be_an_identifier(name):
    with pytest.raises(MoteletError, match="cannot name"):
        c_header(small_model(), name)


@pytest.mark.parametrize("cpu", cortex.CPUS)
def test_clang_from_pip_gives_the_same_answers(cpu, monkeypatch):
    monkeypatch.setattr(cortex, "GCC", "no-such-compiler")
    assert cortex.compiler_name() == "zig cc"
    model, counts = every_stage(), hard_windows()
    np.testing.assert_array_equal(cortex.trace(model, counts, cpu)[:, :-1], model.trace(counts))


def test_every_class_is_reached_on_the_core_and_all_ram_is_counted():
    counts = np.array([-20000, 0, 20000], np.int16)[:, None, None] * np.ones((3, 16), np.int16)
    found = cortex.measure(small_model(), counts, "cortex-m0")
    assert found.labels == [0, 1, 2]
    assert (found.workspace, found.input) == (2 * small_model().fields["cells"], 96)
    assert 0 < found.stack < 200
    assert 100 < found.mean_instructions < 1000
