"""Writes what the peers of language_models.py need to run a model of the same sizes: language_twins.py MODEL FOLDER.

MODEL is a Llama-shaped decoder as onnxruntime-genai's builder writes it. FOLDER gets a copy and a configuration
for onnxruntime-genai, and for llama.cpp a file of random Q4_0 blocks. The sizes are printed as JSON.
"""

import json
import math
import shutil
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

import gguf
import numpy as np
import onnx

Q4_0_WEIGHTS, Q4_0_BYTES = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType.Q4_0]


@dataclass
class Sizes:
    layers: int
    hidden: int
    heads: int
    cache_heads: int
    head_size: int
    intermediate: int
    vocabulary: int
    context: int
    is_tied: bool
    onnx_bytes: int  # Of the weights that each token's products read.
    gguf_bytes: int


def read_sizes(model: Path) -> Sizes:
    graph = onnx.load(model, load_external_data=False).graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    attentions = [node for node in graph.node if node.op_type == "GroupQueryAttention"]
    products = [node for node in graph.node if node.op_type == "MatMulNBits"]

    def number(node: onnx.NodeProto, name: str) -> int:
        return int(onnx.helper.get_node_attr_value(node, name))

    def bytes_of(name: str) -> int:
        return int(
            math.prod(tensors[name].dims) * onnx.helper.tensor_dtype_to_np_dtype(tensors[name].data_type).itemsize
        )

    head = next(node for node in products if "logits" in node.output)
    after_attention = next(node for node in products if node.input[0] == attentions[0].output[0])
    heads = number(attentions[0], "num_heads")
    return Sizes(
        layers=len(attentions),
        hidden=number(head, "K"),
        heads=heads,
        cache_heads=number(attentions[0], "kv_num_heads"),
        head_size=number(after_attention, "K") // heads,
        intermediate=max(number(node, "K") for node in products),
        vocabulary=number(head, "N"),
        context=tensors[attentions[0].input[7]].dims[0],
        is_tied=sum(head.input[1] in node.input for node in graph.node) > 1,
        onnx_bytes=sum(bytes_of(name) for node in products for name in node.input[1:] if name),
        gguf_bytes=sum(number(node, "K") * number(node, "N") for node in products) // Q4_0_WEIGHTS * Q4_0_BYTES,
    )


def write_genai_folder(model: Path, sizes: Sizes, folder: Path) -> None:
    """onnxruntime-genai wants the model and its external data beside the configuration."""
    for file in model.parent.glob(f"{model.name}*"):
        shutil.copy(file, folder)
    decoder = {
        "filename": model.name,
        "head_size": sizes.head_size,
        "hidden_size": sizes.hidden,
        "num_attention_heads": sizes.heads,
        "num_hidden_layers": sizes.layers,
        "num_key_value_heads": sizes.cache_heads,
    }
    about = {"type": "llama", "context_length": sizes.context, "vocab_size": sizes.vocabulary, "decoder": decoder}
    tokens = {"bos_token_id": 1, "eos_token_id": 0, "pad_token_id": 0}
    config = {"model": about | tokens, "search": {"do_sample": False, "past_present_share_buffer": True}}
    (folder / "genai_config.json").write_text(json.dumps(config))


def write_gguf(sizes: Sizes, path: Path) -> None:
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(sizes.layers)
    writer.add_context_length(sizes.context)
    writer.add_embedding_length(sizes.hidden)
    writer.add_feed_forward_length(sizes.intermediate)
    writer.add_head_count(sizes.heads)
    writer.add_head_count_kv(sizes.cache_heads)
    writer.add_key_length(sizes.head_size)
    writer.add_value_length(sizes.head_size)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_vocab_size(sizes.vocabulary)
    writer.add_tokenizer_model("none")
    random = np.random.default_rng(0)

    def matrix(name: str, depth: int, width: int) -> None:
        """A block is a float16 scale and its weights. These keep a product's variance near its input's."""
        blocks = random.integers(0, 256, (width, depth // Q4_0_WEIGHTS, Q4_0_BYTES), np.uint8)
        scales = blocks.view(np.float16)[..., 0]
        scales[:] = random.choice([-1, 1], scales.shape) / (4.5 * depth**0.5)
        writer.add_tensor(f"{name}.weight", blocks.reshape(width, -1), raw_dtype=gguf.GGMLQuantizationType.Q4_0)

    def gains(name: str) -> None:
        writer.add_tensor(f"{name}.weight", np.ones(sizes.hidden, np.float32))

    for name in ["token_embd"] if sizes.is_tied else ["token_embd", "output"]:
        matrix(name, sizes.hidden, sizes.vocabulary)
    gains("output_norm")
    queries, keys = sizes.heads * sizes.head_size, sizes.cache_heads * sizes.head_size
    for layer in range(sizes.layers):
        gains(f"blk.{layer}.attn_norm")
        gains(f"blk.{layer}.ffn_norm")
        widths = {"attn_q": queries, "attn_k": keys, "attn_v": keys}
        for name, width in (widths | {"ffn_gate": sizes.intermediate, "ffn_up": sizes.intermediate}).items():
            matrix(f"blk.{layer}.{name}", sizes.hidden, width)
        matrix(f"blk.{layer}.attn_output", queries, sizes.hidden)
        matrix(f"blk.{layer}.ffn_down", sizes.intermediate, sizes.hidden)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    model, folder = (Path(argument).resolve() for argument in sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    sizes = read_sizes(model)
    twin = folder / "twin.gguf"
    if not twin.exists() or twin.stat().st_mtime < model.stat().st_mtime:
        write_genai_folder(model, sizes, folder)
        write_gguf(sizes, twin.with_suffix(".part"))
        twin.with_suffix(".part").replace(twin)
    print(json.dumps(asdict(sizes)))


if __name__ == "__main__":
    main()
