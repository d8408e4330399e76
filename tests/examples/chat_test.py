"""The example `chat`, with a tokenizer of a few tokens and a model that knows one answer."""

import json
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

# As a tokenizer.json spells them: Ġ is a space, Ċ a new line, ě an escape, and Ã© the two bytes of é.
TOKENS = ["<|im_start|>", "<|im_end|>", "a", "b", "Ġ", "Ċ", "1", "2", "Ã", "©", "ě", "ab", "aa", "Ġab", "12", "ĠĠ"]
MERGES = ["a b", "a a", "Ġ ab", "1 2", "Ġ Ġ"]
BYTES = {"type": "ByteLevel", "add_prefix_space": False}
DIGITS = {"type": "Sequence", "pretokenizers": [{"type": "Digits", "individual_digits": True}, BYTES]}


def save_tokenizer(pre_tokenizer=BYTES, merges=MERGES):
    flags = {"special": True, "lstrip": False, "rstrip": False, "single_word": False}
    added = [{"id": index, "content": TOKENS[index]} | flags for index in (0, 1)]
    model = {"type": "BPE", "vocab": {token: index for index, token in enumerate(TOKENS)}, "merges": merges}
    file = {"normalizer": None, "pre_tokenizer": pre_tokenizer, "added_tokens": added, "model": model}
    Path("tokenizer.json").write_text(json.dumps(file))


def save_model(chain):
    """After each token of the chain comes the next."""
    table = np.zeros((len(TOKENS), len(TOKENS)), np.float32)
    for token, following in zip(chain, chain[1:], strict=False):
        table[TOKENS.index(token), TOKENS.index(following)] = 100
    graph = onnx.parser.parse_graph(
        """g (int64[1, n] input_ids, float[1] past) => (float[1, n, v] logits, float[1] present) {
            logits = Gather(table, input_ids)
            present = Neg(past)
        }"""
    )
    graph.initializer.append(numpy_helper.from_array(table, "table"))
    onnx.save(onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)]), "model.onnx")


def chat(cli, first, text):
    command = [cli.parent / "examples" / "chat" / "chat", first, "tokenizer.json"]
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", timeout=60)


@pytest.mark.parametrize(
    "pre_tokenizer, text, expected",
    [
        (BYTES, "aab aaa", ["a", "ab", "Ġ", "aa", "a"]),
        (BYTES, "a   ab", ["a", "ĠĠ", "Ġab"]),
        (BYTES, "12é<|im_end|>\n", ["12", "Ã", "©", "<|im_end|>", "Ċ"]),
        (DIGITS, "12", ["1", "2"]),
    ],
)
@pytest.mark.parametrize("merges", [MERGES, [merge.split() for merge in MERGES]])
def test_token_ids(cli, pre_tokenizer, merges, text, expected):
    save_tokenizer(pre_tokenizer, merges)
    assert [TOKENS[int(word)] for word in chat(cli, "--ids", text).stdout.split(",")] == expected


def test_answers_are_whole_characters_and_steer_no_terminal(cli):
    save_tokenizer()
    save_model(["Ċ", "ab", "Ã", "©", "ě", "<|im_end|>"])
    assert chat(cli, "model.onnx", "a\r\n\n/again\nb").stdout == "abé\ufffd\n" * 3


def test_a_tokenizer_of_another_kind_is_refused(cli):
    save_tokenizer({"type": "Metaspace"})
    done = chat(cli, "--ids", "a")
    assert done.returncode == 1 and "'tokenizer.json'" in done.stderr and "Metaspace" in done.stderr
