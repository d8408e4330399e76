"""examples/embeddings on Ray, on this machine's loopback address only."""

import subprocess
import sys
import time

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.programs import ROOT

sys.path += [str(ROOT / "examples/embeddings"), str(ROOT / "bench")]
import embed  # noqa: E402
import psutil  # noqa: E402 (Ray brings it.)
from python_workloads import paragraphs  # noqa: E402
from ray.cluster_utils import Cluster  # noqa: E402


def write_texts(folder, count):
    texts = [None, "", *paragraphs(count - 2)]
    pq.write_table(pa.table({"id": range(count), "text": texts}), folder / "texts.parquet")
    return texts


def start_job(folder, *options):
    with (folder / "log").open("w") as log:
        command = [sys.executable, embed.__file__, "texts.parquet", "embedded", *options]
        return subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)


def assert_every_row_is_there_once(job, folder, texts):
    assert job.wait(120) == 0, (folder / "log").read_text()
    rows = pq.read_table(folder / "embedded").sort_by("id").to_pydict()
    assert (rows["id"], rows["text"]) == (list(range(len(texts))), texts)
    alone = embed.Embedder()
    assert rows["embedding"] == [None if text is None else alone(text).tolist() for text in texts]


@pytest.fixture
def two_nodes():
    with embed.on_this_machine_only():
        cluster = Cluster()
        for _ in range(2):
            cluster.add_node(num_cpus=1, object_store_memory=500 << 20)
        yield cluster
        cluster.shutdown()


def actors_of(node):
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    return [worker for worker in raylet.children(recursive=True) if "AddEmbeddings" in "".join(worker.cmdline())]


def test_two_nodes_and_an_actor_that_is_killed(tmp_path, two_nodes):
    texts = write_texts(tmp_path, 400)
    job = start_job(tmp_path, "--address", two_nodes.address)
    try:
        deadline = time.monotonic() + 120
        while not list(tmp_path.glob("embedded/*.parquet")):
            assert job.poll() is None and time.monotonic() < deadline, (tmp_path / "log").read_text()
            time.sleep(0.05)
        actors = [actors_of(node) for node in two_nodes.list_all_nodes()]
        assert [len(found) for found in actors] == [1, 1]
        actors[1][0].kill()
        files_by_then = len(list(tmp_path.glob("embedded/*.parquet")))
        assert_every_row_is_there_once(job, tmp_path, texts)
        assert files_by_then < len(list(tmp_path.glob("embedded/*.parquet"))) - 2, "the work was all but done"
    finally:
        job.kill()


def test_a_cluster_of_its_own(tmp_path):
    texts = write_texts(tmp_path, 10)
    assert_every_row_is_there_once(start_job(tmp_path), tmp_path, texts)


def test_texts_that_mean_the_same_lie_close():
    cat, kitten, tax = map(embed.Embedder(), ["A cat sleeps.", "The kitten is taking a nap.", "File your taxes."])
    assert np.dot(cat, kitten) > 0.5 > 0.2 > np.dot(cat, tax)
