"""What the Python tests share: the programs under test, and the suites that they run on."""

import os
import sys

import pytest

# Both are read on import. The differential tests fork, which a library's threads would not survive.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
pytest.register_assert_rewrite("support")

from support import programs, suites  # noqa: E402


def pytest_addoption(parser):
    parser.addoption(
        "--cli",
        default=os.environ.get("ONNXLITE_CLI"),
        help="the command line to test (default: $ONNXLITE_CLI, or else build/onnxlite)",
    )
    parser.addoption("--cases", action="append", metavar="FOLDER", help="run on these cases instead; may be repeated")
    parser.addoption("--seed", type=int, default=0, help="of the differential tests")
    parser.addoption("--rounds", type=int, default=16, help="random cases for each operator in the differential tests")


def pytest_generate_tests(metafunc):
    if mark := metafunc.definition.get_closest_marker("cases"):
        metafunc.parametrize("case", list(suites.parameters(mark.args, metafunc.config.option.cases, **mark.kwargs)))
    if "isa" in metafunc.fixturenames:
        metafunc.parametrize("isa", programs.instruction_sets(programs.cli_path(metafunc.config)))


@pytest.fixture(scope="session")
def cli(pytestconfig):
    """The path of the command line. That it was not built is a failure, and no reason to skip."""
    path = programs.cli_path(pytestconfig)
    if not path.is_file():
        pytest.fail(f"{path} does not exist: build it, or name another with --cli", pytrace=False)
    return path


@pytest.fixture(scope="session")
def shared():
    """The folder of real models and acceptance cases beside the checkout."""
    if not suites.SHARED.is_dir():
        pytest.skip("there is no ../shared")
    return suites.SHARED


@pytest.fixture(scope="session")
def architectures(shared, tmp_path_factory):
    """A folder of cases of full-size networks, with seeded weights. They take a minute to make."""
    folder = tmp_path_factory.mktemp("architectures")
    programs.run(sys.executable, shared / "bench/make_cases.py", folder, timeout=1800)
    return folder


@pytest.fixture(scope="session")
def small_decoder(shared, tmp_path_factory):
    """The case of a 4-bit Llama as onnxruntime-genai writes it, with a prompt and the steps after it."""
    folder = tmp_path_factory.mktemp("decoder")
    sizes = "--layers 2 --hidden 64 --heads 4 --kv-heads 2 --intermediate 128 --vocabulary 256"
    arguments = f"{sizes} --accuracy-level 0 --steps 7 1 1 3".split()
    programs.run(sys.executable, shared / "bench/make_llm.py", folder, *arguments)
    return folder


@pytest.fixture(scope="module")
def reports():
    return {}


@pytest.fixture
def check(cli, case, reports, request):
    """Checks the case with some options. One process runs all the cases of a test, when the first of them asks.

    `variant` tells apart the runs that differ in something other than their options.
    """

    def check_with(*options, program=cli, variant=None):
        key = request.function, options, variant
        if key not in reports:
            reports[key] = programs.failures_of(program, suites.selected_cases(request), *options)
        reason = reports[key].get(case)
        if isinstance(reason, programs.Crash):
            raise RuntimeError(reason)
        if reason:
            pytest.fail(reason, pytrace=False)

    return check_with
