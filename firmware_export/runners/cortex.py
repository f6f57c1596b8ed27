"""Builds C for a Cortex-M, runs it under the Unicorn emulator and counts what it costs."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from edge_runtime.errors import MoteletError
from edge_runtime.listing import Listing
from firmware_export.c_header import c_header
from firmware_export.runners.host import GET_EMULATOR, ZIG, trace_cells, trace_sources
from firmware_export.runners.process import MissingTool, run, scratch_folder, window_bytes

CPUS = ("cortex-m0", "cortex-m4")
GCC = "arm-none-eabi-gcc"
_FLASH_END, _RAM, _AREA = 1 << 28, 0x2000_0000, 1 << 26  # RAM is three areas: data and stack, input, output
INPUT, OUTPUT = _RAM + _AREA, _RAM + 2 * _AREA
_STACK, _PAINT, _RETURN = 1 << 14, b"\xa5", _FLASH_END - 16
_LINKER_SCRIPT = """ENTRY(entry)
SECTIONS {
    .text 0x1000 : { *(.text*) *(.rodata*) }
    . = 0x20000000;
    .data : { *(.data*) }
    .bss : { *(.bss*) *(COMMON) }
    /DISCARD/ : { *(.ARM.ex*) }
}"""
_PREDICT = """#include "model.h"
static model_workspace workspace;
int entry(const int16_t *window) { return model_predict(window, &workspace); }
"""


def compiler_name() -> str:
    """GCC where it is installed, since the cost model describes its code; else the Zig toolchain from pip."""
    if find_spec("unicorn") and find_spec("elftools"):
        if shutil.which(GCC):
            return GCC
        if find_spec("ziglang"):
            return "zig cc"
    raise MissingTool(f"to run on an emulated Cortex-M, {GET_EMULATOR}")


def _build_command(cpu: str) -> list[str]:
    if cpu not in CPUS:
        raise MoteletError(f"cannot emulate {cpu!r}; choose from {', '.join(CPUS)}")
    common = ["-std=c99", "-O2", "-DEMULATED", "-ffunction-sections", "-fdata-sections", "-nostdlib", "main.c"]
    common += ["-Wl,--gc-sections", "-T", "link.ld", "-o", "main.elf"]
    if compiler_name() == GCC:
        floats = ["-mfpu=fpv4-sp-d16", "-mfloat-abi=hard"] if cpu == "cortex-m4" else []
        return [GCC, f"-mcpu={cpu}", "-mthumb", *floats, *common]
    target = ["-target", "thumb-freestanding-eabi", f"-mcpu={cpu.replace('-', '_')}"]
    return [*ZIG, *target, "-g", "-fomit-frame-pointer", "-Wl,-e,entry", *common]


class Firmware:
    """`sources` hold a main.c that defines `int entry(...)`. It gets no library that `options` do not name."""

    def __init__(self, sources: Mapping[str, str], cpu: str, options: Sequence[str] = ()) -> None:
        command = [*_build_command(cpu), *options]
        import unicorn
        from elftools.elf.elffile import ELFFile

        self._arm = unicorn.arm_const
        self.core: Any = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        self.core.ctl_set_cpu_model(getattr(self._arm, f"UC_CPU_ARM_{cpu.upper().replace('-', '_')}"))
        self.core.mem_map(0, _FLASH_END)
        self.core.mem_map(_RAM, 3 * _AREA)
        with scratch_folder({**sources, "link.ld": _LINKER_SCRIPT}) as folder:
            run(command, folder)
            with (folder / "main.elf").open("rb") as stream:
                elf: Any = ELFFile(stream)
                sections = [section for section in elf.iter_sections() if section["sh_flags"] & 2]  # loaded ones
                for section in sections:
                    self.core.mem_write(section["sh_addr"], section.data())
                self.flash: int = sum(s["sh_size"] for s in sections if s["sh_type"] != "SHT_NOBITS")
                self.static_ram: int = sum(s["sh_size"] for s in sections if s["sh_addr"] >= _RAM)
                symbols = [s for s in elf.get_section_by_name(".symtab").iter_symbols() if s["st_size"]]
                self.functions = {s.name: s["st_size"] for s in symbols if s["st_info"]["type"] == "STT_FUNC"}
                self.tables: int = sum(
                    s["st_size"] for s in symbols if s["st_info"]["type"] == "STT_OBJECT" and s["st_value"] < _RAM
                )
                self._entry = elf["e_entry"]
        self.paint_stack()
        self.instructions = 0

    def paint_stack(self) -> None:
        self.core.mem_write(INPUT - _STACK, _PAINT * _STACK)

    def count_instructions(self) -> None:
        """From now on each call leaves its count in `instructions`, and is much slower."""
        import unicorn

        @cache
        def in_block(address: int, size: int) -> int:
            code, at, count = self.core.mem_read(address, size), 0, 0
            while at < size:
                at += 4 if code[at + 1] >= 0xE8 else 2  # Thumb's 32-bit encodings start 0b11101 or above
                count += 1
            return count

        def on_block(_core: Any, address: int, size: int, _data: Any) -> None:
            self.instructions += in_block(address, size)

        self.core.hook_add(unicorn.UC_HOOK_BLOCK, on_block)

    def call(self, data: bytes = b"", *numbers: int) -> int:
        """`entry(input, output, numbers...)`, with `data` at `input`."""
        self.instructions = 0
        self.core.mem_write(INPUT, data)
        for register, value in enumerate((INPUT, OUTPUT, *numbers)):
            self.core.reg_write(getattr(self._arm, f"UC_ARM_REG_R{register}"), value)
        self.core.reg_write(self._arm.UC_ARM_REG_SP, INPUT)
        self.core.reg_write(self._arm.UC_ARM_REG_LR, _RETURN | 1)
        self.core.emu_start(self._entry | 1, _RETURN)
        return int(np.uint32(self.core.reg_read(self._arm.UC_ARM_REG_R0)).view(np.int32))

    def output(self, size: int) -> bytes:
        return bytes(self.core.mem_read(OUTPUT, size))

    @property
    def stack(self) -> int:
        """The deepest that any call has gone since the stack was painted, in bytes."""
        return len(bytes(self.core.mem_read(INPUT - _STACK, _STACK)).lstrip(_PAINT))


@dataclass(frozen=True)
class Measurement:
    cpu: str
    compiler: str
    labels: list[int]  # by window
    instructions: list[int]
    code: int  # bytes, as are the rest
    tables: int
    workspace: int
    stack: int
    input: int

    @property
    def mean_instructions(self) -> int:
        return sum(self.instructions) // len(self.instructions)

    @property
    def flash(self) -> int:
        return self.code + self.tables

    @property
    def ram(self) -> int:
        return self.workspace + self.stack + self.input


def predictor(model: Listing, cpu: str) -> Firmware:
    """Firmware whose `call(window)` gives the label."""
    return Firmware({"model.h": c_header(model, "model"), "main.c": _PREDICT}, cpu)


def measure(model: Listing, counts: np.ndarray, cpu: str) -> Measurement:
    """The whole path from raw samples to label, on each of the windows (cases, channels, time)."""
    return measure_firmware(predictor(model, cpu), counts, cpu)


def measure_firmware(firmware: Firmware, counts: np.ndarray, cpu: str) -> Measurement:
    firmware.count_instructions()
    labels, instructions = [], []
    for window in counts:
        labels.append(firmware.call(window_bytes(window)))
        instructions.append(firmware.instructions)
    sizes = firmware.flash - firmware.tables, firmware.tables, firmware.static_ram, firmware.stack, 2 * counts[0].size
    return Measurement(cpu, compiler_name(), labels, instructions, *sizes)


def trace(model: Listing, counts: np.ndarray, cpu: str) -> np.ndarray:
    firmware = Firmware(trace_sources(model), cpu)
    rows = []
    for window in counts:
        firmware.call(window_bytes(window))
        rows.append(np.frombuffer(firmware.output(2 * trace_cells(model)), "<i2"))
    return np.array(rows)
