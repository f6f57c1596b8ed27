"""Builds firmware with each ecosystem's own tools, and runs it on an emulator."""

import atexit
import json
import shutil
import subprocess
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from firmware_export.runners.process import run

HERE = Path(__file__).parent
_ARDUINO = ["-hardware", "/usr/share/arduino/hardware", "-hardware", "/usr/share/arduino-builder", "-tools", "/usr/bin"]
_FIRMWARE = """cmake_minimum_required(VERSION 3.13)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_FLAGS "-mcpu=cortex-m0 -mthumb -std=c99 -O2 -ffreestanding")
project(firmware C)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -pedantic -Werror)
add_subdirectory(${PACKAGE} package)
foreach(example logger classifier)
  add_executable(${example}.elf ${SUPPORT}/qemu_board.c)
  target_include_directories(${example}.elf PRIVATE .)
  target_link_libraries(${example}.elf ${NAME}_${example} -nostdlib -T${CMAKE_SOURCE_DIR}/link.ld gcc)
endforeach()
"""
_LINKER_SCRIPT = """MEMORY { FLASH : ORIGIN = 0, LENGTH = 256K  RAM : ORIGIN = 0x20000000, LENGTH = 16K }
SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.ARM.ex*) . = ALIGN(4); } > FLASH
    .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
    .bss : { *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .; } > RAM
    data_load = LOADADDR(.data);
}"""


@cache
def _scratch():
    """Holds what is built once: the simulator, and Arduino's core."""
    folder = Path(mkdtemp(prefix="motelet-"))
    atexit.register(shutil.rmtree, folder)
    run(["cc", "-O2", "-I/usr/include/simavr", str(HERE / "simavr_board.c"), "-lsimavr", "-o", "simavr_board"], folder)
    return folder


def run_on_avr(elf, mcu="atmega328p", motion=None):
    """The serial output, and what simavr_board.c measured."""
    if motion is not None:
        motion.astype("<i2").tofile(elf.parent / "motion.bin")
    command = [str(_scratch() / "simavr_board"), mcu, elf.name, *(["motion.bin"] * (motion is not None))]
    measured = json.loads(run(command, elf.parent).splitlines()[-1])
    return (elf.parent / "serial.bin").read_bytes(), measured


def build_for_uno(sketch, libraries):
    """The ELF file, and the compiler's warnings."""
    build = Path(mkdtemp(dir=_scratch()))
    command = ["arduino-builder", "-compile", *_ARDUINO, "-libraries", libraries, "-fqbn", "arduino:avr:uno"]
    command += ["-prefs=compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"]  # which Debian's core lacks
    command += ["-warnings", "all", "-build-cache", _scratch(), "-build-path", build, sketch]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return build / f"{sketch.name}.ino.elf", done.stdout + done.stderr


def build_for_qemu(folder, package, name, motion):
    """A user's project in `folder`, which makes logger.elf and classifier.elf of the package."""
    folder.mkdir()
    (folder / "CMakeLists.txt").write_text(_FIRMWARE)
    (folder / "link.ld").write_text(_LINKER_SCRIPT)
    (folder / "motion.inc").write_text("".join(f"{{{','.join(map(str, row))}}},\n" for row in motion.tolist()))
    run(["cmake", "-B", "build", f"-DPACKAGE={package}", f"-DNAME={name}", f"-DSUPPORT={HERE}"], folder)
    run(["cmake", "--build", "build"], folder)
    return folder / "build"


def run_on_qemu(elf):
    command = ["qemu-system-arm", "-M", "microbit", "-display", "none", "-monitor", "none", "-serial", "null"]
    command += ["-semihosting", "-kernel", elf]
    return subprocess.run(command, capture_output=True, timeout=100, check=True).stderr
