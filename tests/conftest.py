"""What the Python tests share: the programs under test, and the suites that they run on."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def pytest_addoption(parser):
    parser.addoption(
        "--cli",
        default=os.environ.get("ONNXLITE_CLI"),
        help="the command line to test (default: $ONNXLITE_CLI, or else build/onnxlite)",
    )


@pytest.fixture(scope="session")
def cli(pytestconfig):
    """The path of the command line. That it was not built is a failure, and no reason to skip."""
    path = Path(pytestconfig.getoption("cli") or ROOT / "build/onnxlite").resolve()
    if not path.is_file():
        pytest.fail(f"{path} does not exist: build it, or name another with --cli", pytrace=False)
    return path


@pytest.fixture(scope="session")
def shared():
    """The folder of real models and acceptance cases beside the checkout."""
    path = ROOT.parent / "shared"
    if not path.is_dir():
        pytest.skip("there is no ../shared")
    return path
