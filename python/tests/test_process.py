"""Threads, signals and forks."""

import subprocess
import sys
import threading

import numpy as np
import pytest

PRELUDE = """
import multiprocessing, os, signal, threading, numpy as np, secant
rays = np.random.default_rng(1).normal(size=(2, 20000, 3))
def build(backend="auto"):
    return secant.Scene(rays[0, :3000], np.arange(3000).reshape(-1, 3), backend)
"""


def run(script):
    return subprocess.run([sys.executable, "-c", PRELUDE + script], capture_output=True, text=True, timeout=120)


def test_other_threads_run_and_ctrl_c_interrupts_a_call_that_would_take_minutes():
    outcome = run("""
scene = build("cpu")
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
scene.any_hit(rays[0, :, None], np.broadcast_to(rays[1], (20, 1, 20000, 3)))
""")
    assert outcome.stderr.rstrip().endswith("KeyboardInterrupt")


def test_progress_reaches_the_total(ball, rays, capsys):
    calls = []
    ball.count(rays[0, :100, None], rays[1], progress=lambda *call: calls.append(call))
    assert calls == sorted(calls) and calls[-1] == (600_000, 600_000)
    ball.inside(rays[0], progress=True)
    assert "100%" in capsys.readouterr().err


def test_threads_share_a_scene(ball, rays):
    results = []
    threads = [threading.Thread(target=lambda: results.append(ball.count(*rays))) for _ in range(8)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    np.testing.assert_array_equal(results, [ball.count(*rays)] * 8)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.parametrize(("backend", "expected"), [("auto", "True"), ("gpu", "forked from one that had used a GPU")])
def test_a_forked_worker_answers_or_says_why_not(backend, expected):
    outcome = run(f"""
scene, fresh = build({backend!r}), build
expected = scene.cast(*rays).primitive
def work(count):
    assert (fresh().cast(*rays[:, :count]).primitive == expected[:count]).all()
    try:
        return (scene.cast(*rays[:, :count]).primitive == expected[:count]).all()
    except RuntimeError as error:
        return error
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(*pool.map(work, [1, 1500, 20000]), sep="\\n")
""")
    assert [expected in line for line in outcome.stdout.splitlines()] == [True] * 3, outcome.stderr
