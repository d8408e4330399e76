"""Each test here runs in an empty folder."""

import pytest

pytest.register_assert_rewrite("echo")

from echo import Echo  # noqa: E402


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def echo(cli):
    return Echo(cli)
