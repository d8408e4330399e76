"""Numbers are the same text with either standard library, in any locale."""

import re

import pytest
from portability.programs import HERE, ROOT, compile_object, library_sources, run, work_folder

# A comma, and a point of two bytes.
LOCALES = ["de_DE", "ps_AF"]


@pytest.fixture(scope="module")
def locales():
    """The environment that selects each."""
    folder = work_folder("locales")
    for name in LOCALES:
        if not (folder / name).exists():
            run("localedef", "-i", name, "-f", "UTF-8", folder / name)
    return [{"LOCPATH": str(folder), "LC_ALL": name} for name in LOCALES]


def build(library, sources, folder):
    objects = [compile_object("clang++-19", path, folder / f"{path.stem}.o", f"-stdlib={library}") for path in sources]
    run("clang++-19", f"-stdlib={library}", "-pthread", *objects, "-o", folder / "program")
    return folder / "program"


@pytest.mark.slow
@pytest.mark.parametrize("library", ["libstdc++", "libc++"])
def test_number_text_ignores_the_locale(library, locales, tmp_path):
    program = build(library, [ROOT / "tests/support/main.cpp", ROOT / "tests/platform/number_text_test.cpp"], tmp_path)
    for locale in locales:
        run(program, "[numbers],[other_point]", **locale)


@pytest.mark.slow
def test_casts_with_libcxx(locales, tmp_path):
    program = build("libc++", [HERE / "casts.cpp"], tmp_path)
    for locale in locales:
        assert run(program, "3.5", "-1.25e-7", "1e5", "1.5e99", **locale).split() == [
            "3.5",
            "-1.25e-07",
            "100000",
            "INF",
        ]
    # The libc++ of macOS before 13.3 does not have these.
    assert not re.findall(r"(?:to|from)_chars.*", run("nm", "--undefined-only", "--demangle", program))


def test_nothing_else_converts_real_numbers():
    converter = re.compile(r"\b((to|from)_chars|strto(f|d|ld)|sto(f|d|ld)|atof|v?sn?printf|sscanf)\(|stringstream")
    users = {path.name for path in library_sources() if converter.search(path.read_text())}
    assert users == {"number_text.hpp", "real_text.hpp"}
