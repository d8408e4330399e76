"""A Llama in the form that onnxruntime-genai writes gives ONNX Runtime's logits and cache, step after step."""

import pytest
from support.programs import failures_of


@pytest.mark.parametrize("options", [[], ["--threads", "2"], ["--no-optimize"]], ids=" ".join)
def test_prompt_and_steps(cli, small_decoder, options):
    assert failures_of(cli, [small_decoder], *options) == {}
