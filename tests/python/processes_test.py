"""Threads, signals, pickles and child processes."""

import copy
import multiprocessing
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from small_models import COUNT, ENDLESS, LAYER, SQUARE, assert_identical, floats, model, proto, python, session

import onnxlite as ort

FEW_TURNS = {"turns": 3, "x": 1}


def test_many_threads_share_a_session():
    square = session(SQUARE, intra_op_num_threads=4)
    inputs = [floats(size, size) for size in range(60, 160)]
    expected = [square.run(None, {"x": x}) for x in inputs]

    def run(x):
        results = square.run(None, {"x": x})
        square.release_memory()
        return results

    with ThreadPoolExecutor(8) as pool:
        assert_identical(list(pool.map(run, inputs)), expected)


def test_a_run_leaves_python_and_the_session_free_until_it_is_terminated():
    count, options = session(COUNT), ort.RunOptions()
    with ThreadPoolExecutor(1) as pool:
        endless = pool.submit(count.run, None, ENDLESS, options)
        time.sleep(0.05)
        assert count.run(None, FEW_TURNS) == [4]
        options.terminate = True
        assert endless.exception(30).code == ort.ErrorCode.CANCELLED
    options.terminate = False
    assert count.run(None, FEW_TURNS, options) == [4]


def test_ctrl_c_stops_a_run():
    count = session(COUNT)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
        count.run(None, ENDLESS)
    signal.signal(signal.SIGINT, previous)
    assert count.run(None, FEW_TURNS) == [4]


def test_a_handler_may_use_the_session_and_ends_the_run_only_by_raising():
    count, results = session(COUNT), []

    def handle(*_):
        results.append(count.run(None, FEW_TURNS))
        if len(results) == 2:
            raise TimeoutError
        signal.setitimer(signal.ITIMER_REAL, 0.05)

    previous = signal.signal(signal.SIGALRM, handle)
    with pytest.raises(TimeoutError):
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        count.run(None, ENDLESS)
    signal.signal(signal.SIGALRM, previous)
    assert results == [[4], [4]]


def test_python_may_end_while_daemon_threads_run():
    program = """
        import sys, threading, time, numpy, onnxlite
        square = onnxlite.InferenceSession(bytes.fromhex(sys.argv[1]))
        def serve():
            while True:
                square.run(None, {"x": numpy.ones((64, 64), "f")})
        for _ in range(4):
            threading.Thread(target=serve, daemon=True).start()
        time.sleep(0.05)
    """
    assert python(program, model(SQUARE).hex()) == ""


def saved_with_external_data(folder):
    source = proto(LAYER)
    source.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(floats(2, 2), "w"))
    onnx.save(source, folder / "net.onnx", save_as_external_data=True, location="net.data", size_threshold=0)
    return folder / "net.onnx"


@pytest.mark.parametrize("duplicate", [lambda value: pickle.loads(pickle.dumps(value)), copy.copy, copy.deepcopy])
def test_a_pickle_holds_the_weights_and_the_options(tmp_path, duplicate):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 3
    options.add_free_dimension_override_by_name("N", 5)
    first = ort.InferenceSession(saved_with_external_data(tmp_path), options)
    first.label = "mine"
    for file in tmp_path.iterdir():
        file.unlink()
    second = duplicate(first)
    assert (second.get_session_options(), second.get_inputs()[0].shape, second.label) == (options, [5, 2], "mine")
    assert_identical(second.run(None, {"x": floats(5, 2)}), first.run(None, {"x": floats(5, 2)}))


def test_a_model_beyond_2_gb_pickles_as_its_path(tmp_path, monkeypatch):
    source = proto(LAYER)
    unused = source.graph.initializer.add(name="unused", data_type=onnx.TensorProto.UINT8, dims=[2**31])
    unused.data_location = onnx.TensorProto.EXTERNAL
    unused.external_data.add(key="location", value="hole")
    (tmp_path / "net.onnx").write_bytes(source.SerializeToString())
    with (tmp_path / "hole").open("wb") as hole:
        hole.truncate(2**31)
    monkeypatch.chdir(tmp_path)
    layer = ort.InferenceSession("net.onnx")
    monkeypatch.chdir("/")
    assert pickle.loads(pickle.dumps(layer)).run(["y"], {"x": [[1, 2]]})[0].tolist() == [[7, 10]]


def test_a_session_outlives_its_file_but_pickles_no_other_model(tmp_path):
    path = tmp_path / "net.onnx"
    path.write_bytes(model(LAYER))
    layer = ort.InferenceSession(path)
    path.write_bytes(b"")
    assert layer.run(["y"], {"x": [[1, 2]]})[0].tolist() == [[7, 10]]
    assert layer.get_modelmeta().graph_name == "g"
    for use in (pickle.dumps, ort.draw):
        with pytest.raises(ort.Error, match="net.onnx"):
            use(layer)


def run_and_send(square, results):
    results.put(square.run(None, {"x": floats(200, 200)}))


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_child_process_runs_the_session(method):
    square, context = session(SQUARE, intra_op_num_threads=2), multiprocessing.get_context(method)
    expected, results = square.run(None, {"x": floats(200, 200)}), context.Queue()
    child = context.Process(target=run_and_send, args=(square, results))
    child.start()
    assert_identical(results.get(timeout=60), expected)
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
def test_a_child_that_is_forked_during_a_run_has_a_working_session():
    count, options = session(COUNT, intra_op_num_threads=2), ort.RunOptions()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(count.run, None, ENDLESS, options)
        time.sleep(0.05)
        child = multiprocessing.get_context("fork").Process(
            target=lambda: np.testing.assert_equal(count.run(None, FEW_TURNS), [4])
        )
        child.start()
        child.join(60)
        options.terminate = True
    assert child.exitcode == 0
