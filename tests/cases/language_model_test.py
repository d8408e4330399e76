"""A Llama in the form that onnxruntime-genai writes gives ONNX Runtime's logits and cache, step after step."""

import sys

import pytest
from support.programs import failures_of, run

SIZES = "--layers 2 --hidden 64 --heads 4 --kv-heads 2 --intermediate 128 --vocabulary 256"


@pytest.mark.parametrize("options", [[], ["--threads", "2"], ["--no-optimize"]], ids=" ".join)
def test_prompt_and_steps(cli, shared, tmp_path, options):
    arguments = f"{SIZES} --accuracy-level 0 --steps 7 1 1 3".split()
    run(sys.executable, shared / "bench/make_llm.py", tmp_path, *arguments)
    assert failures_of(cli, [tmp_path], *options) == {}
