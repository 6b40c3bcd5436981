import gc
import itertools
import os
import random
import signal
import time
import weakref

import numpy as np
import pytest

import dovetail

ON_CPU = {"backend": "cpu", "machine": "ideal"}


def twice(task):
    source, target = map(np.from_dlpack, task)
    np.multiply(source, 2, out=target)


def doubling(source, target, constant=False):
    graph = dovetail.Graph()
    x, y = (graph.constant if constant else graph.buffer)("x", source), graph.buffer("y", target)
    graph.task("twice", [x.read(), y.write()], twice, time=1)
    return graph, x, y


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int64", "float16", "float32", "float64", "complex64"])
@pytest.mark.parametrize("shape", [(), (5,), (3, 4), (2, 1, 3)])
def test_a_task_gets_the_type_and_shape_of_its_arrays(dtype, shape):
    source, target, seen = np.full(shape, 3, dtype), np.zeros(shape, dtype), []
    graph = dovetail.Graph()
    x, y, between = graph.buffer("x", source), graph.buffer("y", target), graph.temporary("t", shape, source.dtype)
    graph.task("first", [x.read(), between.write()], twice, time="1us")
    graph.task("look", [between.read()], lambda task: seen.append(np.from_dlpack(task[0]).copy()), time=1)
    graph.task("second", [between.read(), y.write()], twice, time=1)
    assert graph.plan(**ON_CPU).run() > 0
    assert [(array.dtype, array.shape) for array in seen] == [(dtype, shape)]
    assert np.all(target == 12)


def test_a_product_in_plain_loops_runs_in_a_quarter_of_its_size():
    n, tile = 256, 32
    a, b, c = np.random.default_rng(1).random((3, n, n))
    expected = c + a @ b

    def multiply(task):
        total, left, right = map(np.from_dlpack, task)
        total += left @ right

    graph = dovetail.Graph()
    left, right, total = graph.buffer("a", a), graph.buffer("b", b), graph.buffer("c", c)
    for i, j, k in itertools.product([slice(at, at + tile) for at in range(0, n, tile)], repeat=3):
        graph.task("multiply", [total[i, j].update(), left[i, k].read(), right[k, j].read()], multiply)
    limit = 3 * a.nbytes // 4
    program = graph.plan(**ON_CPU, scheduler="reuse", memory_limit=limit)
    program.run()
    assert np.allclose(c, expected)
    assert program.backend == "cpu"
    assert program.prediction.peak_device_bytes <= limit


@pytest.mark.parametrize("seed", range(20))
def test_parts_of_an_array_are_those_that_numpy_takes(seed):
    rng = random.Random(seed)
    actual, expected = np.arange(2 * 6 * 9).reshape(6, 18), np.arange(2 * 6 * 9).reshape(6, 18)
    columns = rng.choice([slice(None), slice(2, 11)])

    def some_of(count, step):
        first = rng.randrange(count)
        return rng.choice([slice(None), first, first - count, slice(first, rng.randint(first + 1, count), step)])

    def change(array):
        array[...] = 3 * array + np.arange(array.size).reshape(array.shape)

    graph = dovetail.Graph()
    data = graph.buffer("x", actual[:, columns])
    for _ in range(6):
        index = some_of(6, rng.choice([1, 2])), some_of(data.shape[1], 1)
        change(expected[:, columns][(*index, ...)])
        device = rng.choice([None, "host"])
        graph.task(
            "change", [data[index].update()], lambda task: change(np.from_dlpack(task[0])), time=1, device=device
        )
    graph.plan(**ON_CPU, scheduler="reuse").run()
    assert np.array_equal(actual, expected)


def test_a_buffer_is_read_anew_and_a_constant_only_after_rebind():
    for constant, after_change in [(False, 10), (True, 2)]:
        source, target = np.ones(100_000), np.zeros(100_000)
        graph, x, _ = doubling(source, target, constant)
        graph.constant("unused", np.ones(1))
        program = graph.plan(**ON_CPU, iterations=100)
        program.run()
        source[:] = 5
        program.run()
        assert np.all(target == after_change)
        program.rebind(x, source)
        program.run()
        assert np.all(target == 10)


def test_arrays_live_as_long_as_a_program_uses_them():
    source, target = np.ones(1000), np.zeros(1000)
    graph, x, _ = doubling(source, target)
    program, first = graph.plan(**ON_CPU), weakref.ref(source)
    del graph, source
    program.run()
    assert first() is not None and np.all(target == 2)

    source = np.full(1000, 4.0)
    program.rebind(x, source)
    second = weakref.ref(source)
    del source
    program.run()
    assert first() is None and np.all(target == 8)
    del program
    assert second() is None


def test_a_program_that_its_task_refers_to_is_collected():
    class Model:
        def __init__(self):
            graph = dovetail.Graph()
            graph.task("step", [graph.buffer("x", np.ones(4)).update()], lambda task: self, time=1)
            self.program = graph.plan(**ON_CPU)
            self.program.run()

    model = weakref.ref(Model())
    gc.collect()
    assert model() is None


def test_a_tasks_exception_reaches_the_caller_with_nothing_left_running():
    failures, running = [ZeroDivisionError("mine")], set()

    def work(task):
        running.add(task)
        time.sleep(0.005)
        running.remove(task)
        if failures:
            raise failures.pop()
        np.from_dlpack(task[0])[:] = 1

    values, graph = np.zeros(8), dovetail.Graph()
    x = graph.buffer("x", values)
    for at in range(8):
        graph.task("work", [x[at : at + 1].write()], work, time="5ms", share=0.25)
    program, failure = graph.plan(**ON_CPU), failures[0]
    with pytest.raises(ZeroDivisionError) as raised:
        program.run()
    assert raised.value is failure and not running
    program.run()
    assert np.all(values == 1)


def test_an_exception_while_timing_keeps_no_array_of_the_scratch_memory():
    def fail(task):
        array = np.from_dlpack(task[0])
        raise KeyError(float(array.sum()))

    graph = dovetail.Graph()
    graph.task("fail", [graph.buffer("x", np.ones(8)).read()], fail)
    with pytest.raises(KeyError, match=r"0\.0") as raised:
        graph.plan(**ON_CPU)
    assert raised.traceback[-1].name == "fail" and "array" not in raised.traceback[-1].locals


@pytest.mark.parametrize("task_time", [1, None], ids=["running", "timing"])
def test_ctrl_c_stops_the_tasks(task_time):
    count, calls = 300, []

    def work(_):
        if not calls:
            os.kill(os.getpid(), signal.SIGINT)
        calls.append(time.sleep(0.01))

    graph = dovetail.Graph()
    x = graph.buffer("x", np.ones(1))
    for at in range(count):
        graph.task(f"work{at}", [x.update()], work, time=task_time)
    with pytest.raises(KeyboardInterrupt):
        graph.plan(**ON_CPU, scheduler="serial").run()
    assert len(calls) < count


def test_after_orders_tasks_that_share_no_data():
    graph, order = dovetail.Graph(), []
    first = graph.task("slow", [], lambda _: order.append(time.sleep(0.02) or 1), time=1, share=0.1)
    graph.task("quick", [], lambda _: order.append(2), time=1, share=0.1, after=[first])
    graph.plan(**ON_CPU).run()
    assert order == [1, 2]


def test_a_saved_plan_runs(tmp_path):
    target = np.zeros(4)
    graph, _, _ = doubling(np.ones(4), target)
    graph.plan(**ON_CPU).save(tmp_path / "plan.json")
    graph.plan(**ON_CPU, plan=tmp_path / "plan.json").run()
    assert np.all(target == 2)


def test_a_task_cannot_write_what_it_reads_or_use_its_memory_later():
    graph, kept = dovetail.Graph(), []
    x = graph.buffer("x", np.ones(4))
    graph.task("keep", [x.read()], lambda task: kept.extend([task, np.from_dlpack(task[0]).flags.writeable]), time=1)
    graph.plan(**ON_CPU).run()
    task, writeable = kept
    assert task.stream is None and not writeable
    with pytest.raises(dovetail.InputError, match="has ended"):
        np.from_dlpack(task[0])


def test_a_task_cannot_run_its_own_program():
    graph = dovetail.Graph()
    graph.task("again", [], lambda _: program.run(), time=1)
    program = graph.plan(**ON_CPU)
    with pytest.raises(dovetail.Error, match="is running"):
        program.run()


def test_an_operand_on_a_gpu_refuses_every_stream_but_the_tasks():
    access = dovetail.Graph().temporary("t", 4, "float32").write()
    task = dovetail.Task((access,), [(0x1000, 16)], stream=0x20, device=3)
    assert task.stream.__cuda_stream__() == (0, 0x20)
    assert task[0].__dlpack_device__() == (2, 3)
    assert dovetail._native.take_capsule(task[0].__dlpack__(stream=0x20)).device_type == 2
    with pytest.raises(dovetail.InputError, match="not the current one"):
        task[0].__dlpack__(stream=1)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda graph: graph.buffer("x", np.ones((3, 4), order="F")), "Fortran"),
        (lambda graph: graph.buffer("x", np.ones(4)[::-1]), "contiguous"),
        (lambda graph: graph.buffer("x", np.broadcast_to(np.ones(4), (3, 4))), "contiguous"),
        (lambda graph: graph.buffer("x", np.ones((3, 4, 5)))[:, :2, :2], "contiguous"),
        (lambda graph: graph.buffer("x", np.ones(0)), "'x' is empty"),
        (lambda graph: graph.buffer("x", np.ones(4))[2:2], "'x' is empty"),
        (lambda graph: graph.buffer("x", np.array(["a"])), "'x' cannot be shared"),
        (lambda graph: graph.buffer("x", np.frombuffer(b"12345678")).write(), "read-only"),
        (lambda graph: graph.constant("x", np.ones(4)).update(), "is a constant"),
        (lambda graph: graph.temporary("t", 4, "real"), "unknown dtype 'real'"),
        (lambda graph: graph.temporary("t", (2**40, 2**40), np.int8), "too large"),
        (lambda graph: graph.task("t", [dovetail.Graph().buffer("x", np.ones(1)).read()], print), "another graph"),
        (lambda graph: graph.task("t", [], print, after=[dovetail.Graph().task("u", [], print)]), "this graph"),
        (lambda graph: graph.task("t", [], print, time=float("nan")), "not a time"),
        (lambda graph: doubling(same := np.ones(4), same)[0].plan(**ON_CPU), "overlap"),
    ],
)
def test_a_bad_graph_is_refused(misuse, message):
    with pytest.raises(dovetail.InputError, match=message):
        misuse(dovetail.Graph())


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones(3), "shape"),
        (np.ones(4, np.int64), "dtype"),
        (np.ones(8)[::2], "strides"),
        (np.frombuffer(bytes(32)), "read-only"),
    ],
)
def test_rebind_refuses_an_array_that_does_not_fit(array, message):
    graph, _, y = doubling(np.ones(4), np.ones(4))
    with pytest.raises(dovetail.InputError, match=message):
        graph.plan(**ON_CPU).rebind(y, array)


def test_rebind_says_what_it_needs_in_place_of_a_name():
    with pytest.raises(TypeError, match=r"what graph\.buffer\(\) .* gave, not str"):
        doubling(np.ones(4), np.ones(4))[0].plan(**ON_CPU).rebind("x", np.ones(4))


@pytest.mark.parametrize("index", [..., np.s_[..., 1:], np.s_[1, ...], np.s_[1, ..., 2:], np.s_[1, 2, ..., 1:]])
def test_an_ellipsis_is_as_in_numpy(index):
    values, expected = np.zeros((2, 2, 3, 4))
    expected[index] = 1
    graph = dovetail.Graph()
    graph.task("fill", graph.buffer("x", values)[index].write(), lambda task: np.from_dlpack(task[0]).fill(1), time=1)
    graph.plan(**ON_CPU).run()
    assert np.array_equal(values, expected)


@pytest.mark.parametrize("index", [None, True, 1.0, [0, 1], np.arange(2), (..., ...)])
def test_other_indices_are_refused(index):
    with pytest.raises((TypeError, IndexError), match=r"^an index "):
        dovetail.Graph().buffer("x", np.ones((3, 4)))[index]


@pytest.mark.parametrize("dtype", [bool, int, float, complex])
def test_pythons_types_are_as_in_numpy(dtype):
    graph, seen = dovetail.Graph(), []
    access = graph.temporary("t", 4, dtype).write()
    graph.task("look", [access], lambda task: seen.append(np.from_dlpack(task[0]).dtype), time=1)
    graph.plan(**ON_CPU).run()
    assert seen == [np.dtype(dtype)]


def test_a_task_may_follow_a_single_task():
    graph, order = dovetail.Graph(), []
    first = graph.task("first", [], lambda task: (time.sleep(0.02), order.append(1)), time=1, share=0.1)
    graph.task("second", [], lambda task: order.append(2), time=1, share=0.1, after=first)
    graph.plan(**ON_CPU).run()
    assert order == [1, 2]
