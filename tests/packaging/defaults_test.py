"""What a user gets who configures with no options: no download, optimised code, and warnings that stay warnings."""

import json
import shlex

import pytest
from support.programs import ROOT, need, run

pytestmark = pytest.mark.slow
NO_CATCH2_OR_NETWORK = ["-DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON", "-DFETCHCONTENT_FULLY_DISCONNECTED=ON"]


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("CMAKE_BUILD_TYPE", "CXXFLAGS"):
        monkeypatch.delenv(name, raising=False)


def flags_of(build, target):
    """For each of the target's sources."""
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = [shlex.split(entry["command"]) for entry in entries]
    found = [words for words in commands if target in words[words.index("-o") + 1]]
    assert found
    return found


def levels_of(build, target):
    """The last -O of a command is the one that counts."""
    return {["-O0", *(word for word in words if word.startswith("-O"))][-1] for words in flags_of(build, target)}


def assert_is_fit_for_users(build, target):
    assert levels_of(build, target) == {"-O2"}
    assert not any("-Werror" in words for words in flags_of(build, target))


@pytest.mark.parametrize("options", [[], NO_CATCH2_OR_NETWORK], ids=["as installed", "without Catch2"])
def test_cmake_in_the_checkout(tmp_path, options):
    run(need("cmake"), "-S", ROOT, "-B", tmp_path, *options)
    assert_is_fit_for_users(tmp_path, "onnxlite-compiled")
    assert_is_fit_for_users(tmp_path, "onnxlite-cli")
    assert not (tmp_path / "_deps").exists()


@pytest.mark.parametrize(("build_type", "level"), [("", "-O2"), ("Debug", "-O0"), ("Release", "-O3")])
def test_cmake_as_a_subproject(tmp_path, build_type, level):
    project = f'cmake_minimum_required(VERSION 3.21)\nproject(user CXX)\nadd_subdirectory("{ROOT}" onnxlite)\n'
    (tmp_path / "CMakeLists.txt").write_text(project)
    options = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", f"-DCMAKE_BUILD_TYPE={build_type}"]
    run(need("cmake"), "-S", tmp_path, "-B", tmp_path / "build", *options)
    assert levels_of(tmp_path / "build", "onnxlite-compiled") == {level}


def test_meson_in_the_checkout_with_no_library_installed(tmp_path):
    nothing = tmp_path / "nothing"
    run("env", f"PKG_CONFIG_LIBDIR={nothing}", f"CMAKE={nothing}", need("meson"), "setup", tmp_path / "build", ROOT)
    assert_is_fit_for_users(tmp_path / "build", "onnxlite-compiled")


def test_meson_as_a_subproject(tmp_path):
    project = "project('user', 'cpp', default_options: ['cpp_std=c++20'])\nsubproject('onnxlite')\n"
    (tmp_path / "meson.build").write_text(project)
    (tmp_path / "subprojects").mkdir()
    (tmp_path / "subprojects/onnxlite").symlink_to(ROOT)
    run(need("meson"), "setup", tmp_path / "build", tmp_path)
    assert_is_fit_for_users(tmp_path / "build", "onnxlite-compiled")
