"""Compares onnxlite with ONNX Runtime and onnx.reference on random single operators and small graphs.

A case follows from its operator, `--seed` and its number, whichever others run. Where the two oracles disagree with
each other, either answer passes; `-rP` lists those cases, to be checked against the specification. pytest keeps the
folder of a test that fails, for `onnxlite test`.
"""

import faulthandler
import multiprocessing
import shutil
import signal

import onnx
import pytest
from case import Case, every_generator
from oracles import write_case
from support.programs import Crash, failures_of

GENERATORS = every_generator()
SECONDS_FOR_A_CASE = 10
# These have the most code paths behind them.
EXTRA_TURNS = dict.fromkeys(
    "Conv ConvTranspose MatMul Gemm Resize MaxPool AveragePool Attention QLinearConv".split(), 3
)
EXTRA_TURNS |= {"convolutional_graph": 16, "transformer_graph": 10, "movement_graph": 8}
EXTRA_TURNS |= {"matmul_of_blocks": 3, "product_of_dequantized_blocks": 1}
SETTINGS = [[], ["--threads", "2"], ["--isa", "scalar"], ["--no-optimize"]]


def generate(folder, op, seed):
    domain, generator = GENERATORS[op]
    case = Case(op, domain, seed)
    outputs = generator(case)
    try:
        model = case.model(outputs)
    except onnx.shape_inference.InferenceError:
        return
    write_case(folder, case, model)


def generate_all(op, seeds_by_folder):
    """In a child process, since an oracle may crash or hang. Such a case is dropped."""
    jobs = list(seeds_by_folder.items())
    forking = multiprocessing.get_context("fork")
    started = forking.RawValue("i", 0)

    def generate_the_rest():
        faulthandler.disable()
        for folder, seed in jobs[started.value :]:
            started.value += 1
            signal.alarm(SECONDS_FOR_A_CASE)
            generate(folder, op, seed)

    while started.value < len(jobs):
        child = forking.Process(target=generate_the_rest)
        child.start()
        child.join()
        assert child.exitcode <= 0, "the generator is broken"
        if child.exitcode < 0:
            shutil.rmtree(jobs[started.value - 1][0], ignore_errors=True)


@pytest.mark.slow
@pytest.mark.parametrize("op", sorted(GENERATORS))
def test_random_cases(cli, pytestconfig, tmp_path, op):
    count = pytestconfig.option.rounds * (1 + EXTRA_TURNS.get(op, 0))
    seeds = {tmp_path / str(number): f"{op} {pytestconfig.option.seed} {number}" for number in range(1, count + 1)}
    generate_all(op, seeds)
    answers_by_case = [sorted(folder.iterdir()) for folder in seeds if folder.exists()]
    assert answers_by_case, "neither oracle answers any case"
    for options in SETTINGS:
        reasons = failures_of(cli, [answer for answers in answers_by_case for answer in answers], *options, timeout=120)
        assert not [reason for reason in reasons.values() if isinstance(reason, Crash)]
        wrong = [answers[-1] for answers in answers_by_case if all(answer in reasons for answer in answers)]
        assert not wrong, "\n".join(f"{answer} {' '.join(options)}: {reasons[answer]}" for answer in wrong)
        for answer in reasons if not options else []:
            print(f"the oracles differ on case {answer.parent.name}, and we are unlike the {answer.name}")
