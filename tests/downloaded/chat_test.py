"""The example `chat`, with SmolLM2-135M-Instruct."""

import random
import subprocess
from pathlib import Path
from pydoc_data.topics import topics

import pytest
from exports import build
from huggingface_hub import hf_hub_download
from language_models_test import SMOLLM2, smollm2
from tokenizers import Tokenizer

TEXTS = [
    "I'm sure they'll say \"it's 1,234.56 €\" -- DON'T they?\r\n\r\n\tif (x[10] != y) {\n        return  0x1F;\n}  ",
    "naïve cafe\u0301 Straße Ελληνικά русский العربية हिन्दी ไทย 日本語の文章。한국어 ½ ²³ Ⅷ ٣٤",
    "👩‍👩‍👧 🇳🇴 👍🏽 \u00a0\u2003\u3000\u2028\x85\x0b\x1c\x00\x04\x7f\ufeff\U000f0000",
    "<|im_start|>user\nhi<|im_end|>\n<|im_start|<|endoftext|><|endoftext|> <repo_name>x",
    " " * 50_000 + "a" * 50_000 + "ab" * 50_000 + "7" * 1000 + "\n" * 1000,
    "".join(topics.values()),
]


def chat(cli, *arguments, text):
    command = [cli.parent / "examples" / "chat" / "chat", *arguments]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout.decode()


@pytest.mark.parametrize("repository", [SMOLLM2, "distilbert/distilgpt2"])
def test_token_ids(cli, repository):
    path = hf_hub_download(repository, "tokenizer.json")
    shuffled = "".join(random.Random(0).choices("".join(TEXTS[:4]), k=100_000))
    for text in ["", "<|endoftext|>".join([*TEXTS, shuffled])]:
        ids = chat(cli, "--ids", path, text=text).strip()
        assert [int(word) for word in ids.split(",") if word] == Tokenizer.from_file(path).encode(text).ids


def test_conversation(cli):
    lines = "What is the capital of France?\n/again\nAnd what is the capital of Italy?\n"
    answers = chat(cli, build(smollm2(), "smollm2"), Path(smollm2(), "tokenizer.json"), "0", text=lines)
    first = answers[: answers.index("\n") + 1]
    assert "Paris" in first and answers.count(first) == 2 and "Rome" in answers, answers
