"""Generator, on a model in which each token is followed by the next number."""

import numpy as np
import onnx
import pytest
from small_models import proto

import onnxlite

DECODER = """g (int64[batch, new] input_ids, float[batch, 1, past, 8] "past_key_values.0.key")
    => (float[batch, new, 8] logits, float[batch, 1, total, 8] "present.0.key") <int64[1] head = {1}> {
    logits = Gather(table, input_ids)
    key = Unsqueeze(logits, head)
    "present.0.key" = Concat <axis = 2> ("past_key_values.0.key", key)
}"""


def generator(**options):
    decoder = proto(DECODER)
    decoder.graph.initializer.append(onnx.numpy_helper.from_array(np.roll(np.eye(8, dtype="f"), 1, 1), "table"))
    return onnxlite.Generator(decoder, **options)


@pytest.mark.parametrize("provider", onnxlite.get_available_providers())
def test_it_continues_and_rewinds(provider):
    chat = generator(providers=[provider])
    chat.append(np.array([5, 1]))
    logits = chat.logits()
    assert [chat.next(), *chat.generate(2), *chat.generate(9, stop=[7])] == [2, 3, 4, 5, 6]
    assert (chat.tokens, chat.vocabulary_size, chat.max_length) == ([5, 1, 2, 3, 4, 5, 6, 7], 8, None)
    assert logits.tolist() == [0, 0, 1, 0, 0, 0, 0, 0]
    chat.rewind(1)
    chat.release_memory()
    assert (chat.length, chat.next()) == (1, 6)


def test_a_seed_repeats_the_samples():
    def sample(seed):
        chat = generator(seed=seed)
        chat.append([0])
        return list(chat.generate(30, temperature=1))

    assert sample(1) == sample(1) != sample(2)
    assert sample(None) != sample(None)


def test_errors_leave_the_text_as_it_was():
    chat = generator(max_length=3)
    chat.append([0, 1])
    for mistake, code in [
        (lambda: chat.append([2, 3]), "LIMIT_EXCEEDED"),
        (lambda: chat.append([8]), "INVALID_INPUT"),
        (lambda: chat.rewind(-1), "INVALID_ARGUMENT"),
        (lambda: chat.rewind(3), "INVALID_ARGUMENT"),
    ]:
        with pytest.raises(onnxlite.Error) as caught:
            mistake()
        assert (caught.value.code.name, chat.tokens) == (code, [0, 1])
    assert chat.next() == 2
