"""Every valid case gives its stored outputs, but for the known failures, each of which has to fail."""

import fnmatch

import pytest
from support import suites
from support.programs import failures_of

EVERY_SUITE = ["backend", "digits", suites.RETIRED_BACKEND_TESTS, *suites.VALID_CASES]


@pytest.mark.cases(*EVERY_SUITE, failing="expect")
def test_default_options(check):
    check()


@pytest.mark.slow
@pytest.mark.cases(*EVERY_SUITE)
def test_each_instruction_set(check, isa):
    check("--isa", isa)


def without_need_of_fusion(cases):
    """These spell LogSoftmax out in float16, and expect a result that rounding after each node cannot give."""
    pattern = "test_logsoftmax_small_log_probability_float16_*_expanded*"
    return [case for case in cases if not case.match(pattern) or case.name.endswith("_ver29")]


@pytest.mark.cases(*EVERY_SUITE, choose=without_need_of_fusion)
def test_unoptimised_on_two_threads(check):
    check("--no-optimize", "--threads", "2")


@pytest.mark.cases(*EVERY_SUITE)
def test_with_no_back_end(check, cli):
    check(program=cli.with_stem("onnxlite-plain"))


@pytest.mark.cases("shared/conformance/node", "shared/conformance/simple", failing="expect")
def test_stored_backend_tests(check):
    """These are the cases of the suite `backend`, as another program wrote them out, so one run is enough."""
    check()


@pytest.mark.slow
@pytest.mark.cases("shared/models", failing="expect")
@pytest.mark.parametrize("threads", ["1", "2"])
def test_real_models(check, isa, threads):
    check("--isa", isa, "--threads", threads)


@pytest.mark.slow
@pytest.mark.cases("shared/models", failing="expect")
def test_real_models_unoptimised(check):
    check("--no-optimize")


@pytest.mark.slow
@pytest.mark.parametrize("threads", ["1", "2"])
def test_full_size_architectures(cli, architectures, isa, threads):
    cases = suites.cases_under(architectures)
    assert cases
    assert failures_of(cli, cases, "--isa", isa, "--threads", threads) == {}


def test_each_known_failure_names_a_case_and_a_reason(shared):
    names = [case.name for suite in ("backend", "shared/cases", "shared/models") for case in suites.cases_of(suite)]
    listed = suites.known_failures().items()
    assert [pattern for pattern, reason in listed if not reason or not fnmatch.filter(names, pattern)] == []
