"""The CMake package: as bare-metal firmware under QEMU, installed, and as far as Zephyr and ESP-IDF can be imitated."""

import pytest

from firmware_export.runners.process import run
from tests.support.boards import wrist
from tests.support.boards.emulators import build_for_qemu, run_on_qemu

USER = """#include <wrist.h>
static wrist_stream stream;
int main(void) { return !wrist_stream_self_test(&stream); }
"""


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return wrist.exported("cmake", tmp_path_factory.mktemp("with space"))


@pytest.fixture(scope="module")
def firmware(package, tmp_path_factory):
    return build_for_qemu(tmp_path_factory.mktemp("qemu") / "project", package, "wrist", wrist.motion())


def test_the_classifier_gives_the_desktops_events_on_bare_metal(firmware):
    wrist.assert_classified(run_on_qemu(firmware / "classifier.elf").decode())


def test_the_logger_prints_in_the_training_datas_names_and_units(firmware, tmp_path):
    recording = wrist.assert_logged(run_on_qemu(firmware / "logger.elf"), tmp_path)
    assert (recording.channels, recording.units) == (wrist.model().spec.channels, wrist.model().spec.units)


def build_and_run(folder, commands):
    folder.mkdir()
    (folder / "main.c").write_text(USER)
    project = "cmake_minimum_required(VERSION 3.13)\nproject(user C)\nadd_executable(app main.c)\n"
    (folder / "CMakeLists.txt").write_text(project + commands)
    run(["cmake", "-B", "build"], folder)
    run(["cmake", "--build", "build"], folder)
    run([str(folder / "build/app")], folder)


def test_it_installs_and_is_found(package, tmp_path):
    run(["cmake", "-S", str(package), "-B", "build"], tmp_path)
    run(["cmake", "--install", "build", "--prefix", "prefix"], tmp_path)
    commands = f'find_package(wrist REQUIRED PATHS "{tmp_path}/prefix")\ntarget_link_libraries(app motelet::wrist)'
    build_and_run(tmp_path / "user", commands)


def test_with_stand_ins_for_the_commands_of_zephyr_and_esp_idf(package, tmp_path):
    assert "cmake: zephyr\n" in (package / "zephyr/module.yml").read_text()
    zephyr = (
        "function(zephyr_include_directories path)\ntarget_include_directories(app PRIVATE ${path})\nendfunction()\n"
    )
    build_and_run(tmp_path / "zephyr", f'{zephyr}add_subdirectory("{package}/zephyr" module)')
    idf = """set(ESP_PLATFORM 1)
function(idf_component_register)
  cmake_parse_arguments(GIVEN "" "" INCLUDE_DIRS ${ARGN})
  target_include_directories(app PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/${GIVEN_INCLUDE_DIRS})
endfunction()
"""
    build_and_run(tmp_path / "idf", f'{idf}add_subdirectory("{package}" component)')
    # ESP-IDF first includes the file in script mode, where project() and add_library() are errors.
    script = f'set(ESP_PLATFORM 1)\nmacro(idf_component_register)\nendmacro()\ninclude("{package}/CMakeLists.txt")'
    (tmp_path / "early.cmake").write_text(script)
    run(["cmake", "-P", "early.cmake"], tmp_path)
