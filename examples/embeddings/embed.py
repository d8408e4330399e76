#!/usr/bin/env python3
"""Embeds a Parquet file of texts with MiniLM on Ray Data, with one actor for each core of the cluster."""

import argparse
import contextlib
import os
from collections.abc import Iterator
from unittest import mock

# Otherwise Ray may report how it is used.
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

import numpy as np
import pyarrow as pa
import ray
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import onnxlite

MODEL = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 256  # As many as the model was trained on.
# Enough that the actors finish together, and that one which dies loses little work.
BLOCKS_PER_CORE = 16


class Embedder:
    """It pickles with its session and weights, so only the machine that starts the job downloads the model."""

    def __init__(self) -> None:
        options = onnxlite.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxlite.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MOST_TOKENS)

    def __call__(self, text: str) -> np.ndarray:
        """One text at a time spends no work on padding, and gives the same bits however the rows are shared out."""
        ids = np.array([self.tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self.session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


class AddEmbeddings:
    """Ray makes one in each actor, and again if the actor dies."""

    def __init__(self, embedders: list[ray.ObjectRef], column: str) -> None:
        (self.embed,) = ray.get(embedders)
        self.column = column

    def __call__(self, rows: pa.Table) -> pa.Table:
        vectors = [None if text is None else self.embed(text) for text in rows[self.column].to_pylist()]
        return rows.append_column("embedding", pa.array(vectors, pa.list_(pa.float32())))


def embed_file(source: str, output: str, column: str) -> None:
    cores = int(ray.cluster_resources()["CPU"])
    texts = ray.data.read_parquet(source)
    schema = texts.schema().base_schema
    if column not in schema.names or "string" not in str(schema.field(column).type):
        raise SystemExit(f"{source} has no column of text named {column!r}; --column takes one of {schema.names}")
    # The actors take every core, so the texts are read first, and writing asks for none. Ray spills what does not fit.
    blocks = texts.repartition(BLOCKS_PER_CORE * cores).materialize()
    embedded = blocks.map_batches(
        AddEmbeddings,
        fn_constructor_args=([ray.put(Embedder())], column),
        compute=ray.data.ActorPoolStrategy(size=cores),
        num_cpus=1,
        batch_format="pyarrow",
    )
    # Ray would otherwise add to the files of an earlier job, and every row would be there twice.
    embedded.write_parquet(output, mode=ray.data.SaveMode.ERROR, concurrency=cores, ray_remote_args={"num_cpus": 0})


@contextlib.contextmanager
def on_this_machine_only() -> Iterator[None]:
    """A cluster that starts in here listens on 127.0.0.1, and has no dashboard process.

    That process asks the metadata addresses of three clouds where it runs, even with usage reports turned off.
    """
    with (
        mock.patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        mock.patch("ray._private.node.Node.start_api_server"),
    ):
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="a Parquet file, or a folder of them")
    parser.add_argument("output", help="a new folder, for Parquet files with the further column 'embedding'")
    parser.add_argument("--column", default="text", help="the column to embed (default: text)")
    parser.add_argument("--address", help="HOST:PORT of a running cluster, or 'auto' (default: start one here)")
    arguments = parser.parse_args()
    with contextlib.nullcontext() if arguments.address else on_this_machine_only():
        ray.init(arguments.address or "local")
    # The nodes do not share this process's current folder.
    source, output = (path if "://" in path else os.path.abspath(path) for path in (arguments.source, arguments.output))
    embed_file(source, output, arguments.column)


if __name__ == "__main__":
    main()
