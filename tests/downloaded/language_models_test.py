"""`onnxlite generate` against ONNX Runtime, on what the real exporters write for several families of models."""

import json
from pydoc_data.topics import topics

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
import transformers
from exports import WORK, build, export
from huggingface_hub import snapshot_download
from support.programs import run

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
TINY = {"vocab_size": 512, "hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 2}
TINY |= {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 512}
TINY |= {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
FAMILIES = {
    "llama": {},
    "qwen2": {"tie_word_embeddings": True},  # It has biases.
    "qwen3": {"head_dim": 128},
    "mistral": {"head_dim": 48, "sliding_window": 16},
    "gemma2": {"head_dim": 80, "query_pre_attn_scalar": 80, "sliding_window": 16},
    "phi3": {"original_max_position_embeddings": 512, "sliding_window": 24},
}


def smollm2():
    return snapshot_download(SMOLLM2, allow_patterns=["*.json", "*.txt", "*.safetensors"])


def tiny(family):
    """A checkpoint with random weights, none of which is as idle as a fresh bias or gain."""
    folder = WORK / "checkpoints" / family
    if not (folder / "tokenizer.json").exists():
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(family, **TINY, **FAMILIES[family])
        network = transformers.AutoModelForCausalLM.from_config(config)
        for weights in network.parameters():
            weights.data += 0.08 * torch.randn_like(weights)
        network.save_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained(smollm2()).save_pretrained(folder)
    return folder


def with_float_products(path):
    model = onnx.load(path, load_external_data=False)
    for attribute in (attribute for node in model.graph.node for attribute in node.attribute):
        if attribute.name == "accuracy_level":
            attribute.i = 0
    path.with_name("exact.onnx").write_bytes(model.SerializeToString())
    return path.with_name("exact.onnx")


class Reference:
    """ONNX Runtime, with the sizes of the cache from the exporter's own configuration."""

    def __init__(self, model):
        options = onnxruntime.SessionOptions()
        options.enable_mem_reuse = False  # It trusts declared shapes, and the builder's float16 has wrong ones.
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self.length = 0
        self.cache = {}
        settings = model.with_name("genai_config.json")
        decoder = json.loads(settings.read_text())["model"]["decoder"] if settings.exists() else {}
        for port in self.session.get_inputs():
            if port.name.startswith("past"):
                rows = decoder["sliding_window"]["window_size"] if port.shape[2] == "past_sliding_length" else 0
                shape = (1, port.shape[1], rows, decoder.get("head_size", port.shape[3]))
                self.cache[port.name] = np.zeros(shape, np.float16 if "16" in port.type else np.float32)

    def read(self, ids):
        """The logits after each of the tokens."""
        positions = np.arange(self.length, self.length + len(ids))[None]
        self.length += len(ids)
        known = {"input_ids": np.int64([ids]), "attention_mask": np.ones((1, self.length), np.int64)}
        known |= {"position_ids": positions} | self.cache
        outputs = self.session.run(None, {port.name: known[port.name] for port in self.session.get_inputs()})
        named = dict(zip((port.name for port in self.session.get_outputs()), outputs, strict=True))
        self.cache = {name: named[name.replace("past_key_values", "present")] for name in self.cache}
        return named["logits"][0].astype(np.float64)


def generate(cli, model, ids, *options):
    return json.loads(run(cli, "generate", model, "--ids", ",".join(map(str, ids)), "--json", *options))


def check_against_reference(cli, model, folder, prompt, tolerance=1e-4):
    """`tolerance` is a share of the largest logit. With a wide one, the greedy tokens may differ."""
    options = ["--max-tokens", 24, "--piece-length", 32, "--logits", folder / "logits.npy"]
    ids = generate(cli, model, prompt, *options)["ids"]
    reference = Reference(model)
    expected = np.array([reference.read(fresh)[-1] for fresh in [prompt, *([token] for token in ids[:-1])]])
    np.testing.assert_allclose(np.load(folder / "logits.npy"), expected, rtol=0, atol=tolerance * abs(expected).max())
    assert ids == expected.argmax(1).tolist() or tolerance > 1e-4


def random_prompt():
    return np.random.default_rng(0).integers(3, TINY["vocab_size"], 75).tolist()


def real_text(count):
    return transformers.AutoTokenizer.from_pretrained(smollm2())(topics["execmodel"])["input_ids"][:count]


@pytest.mark.parametrize("family", ["llama", "qwen2", "mistral", "gemma2"])
def test_optimum(cli, tmp_path, family):
    model = export(tiny(family), "text-generation-with-past", "model.onnx")
    check_against_reference(cli, model, tmp_path, random_prompt())


@pytest.mark.parametrize(
    "family, block", [("qwen2", 64), ("qwen3", 32), ("mistral", 128), ("gemma2", 16), ("phi3", 32)]
)
def test_builder(cli, tmp_path, family, block):
    model = build(tiny(family), family, "int4", f"block_size={block}")
    check_against_reference(cli, with_float_products(model), tmp_path, random_prompt())


def test_builder_in_float16(cli, tmp_path):
    check_against_reference(cli, build(tiny("llama"), "llama", "fp16"), tmp_path, random_prompt(), tolerance=5e-3)


def test_distilgpt2(cli, tmp_path):
    model = export("distilbert/distilgpt2", "text-generation-with-past", "model.onnx")
    check_against_reference(cli, model, tmp_path, [464, 2068, 7586, 21831])
    with pytest.raises(AssertionError, match="at most 1024 tokens"):
        generate(cli, model, [1] * 1025)


def test_smollm2_with_float_products(cli, tmp_path):
    check_against_reference(cli, with_float_products(build(smollm2(), "smollm2")), tmp_path, real_text(80))


def test_smollm2_perplexity(cli):
    model, ids = build(smollm2(), "smollm2"), real_text(512)
    logits = torch.from_numpy(Reference(model).read(ids))
    expected = torch.nn.functional.cross_entropy(logits[:-1], torch.tensor(ids[1:])).exp().item()
    actual = generate(cli, model, ids, "--max-tokens", 0, "--perplexity")["perplexity"]
    print(f"perplexity {actual:.3f}, and ONNX Runtime's {expected:.3f}")
    assert actual == pytest.approx(expected, rel=0.01)
