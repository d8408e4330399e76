"""Puts the tests' own Vulkan loader, with the validation layer, in front of the command line."""

import pytest


@pytest.fixture
def disguise():
    """What the device passes for: see tests/support/vulkan_loader.hpp. Tests may take it as a parameter."""
    return None


@pytest.fixture(autouse=True)
def validated(cli, disguise, monkeypatch):
    folder = cli.parent / "test-loader"
    if not folder.is_dir():
        pytest.skip("the build found no Vulkan")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folder))
    if disguise:
        monkeypatch.setenv("TEST_VULKAN_DISGUISE", disguise)
