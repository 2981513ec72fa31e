"""A driver that fails is an exception, and the interpreter goes on. `tests/watch` plays it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import QUICK

WATCH = Path(__file__).parents[2] / "tests/watch/run"
SCRIPT = f"""
import xgcn_gpu

try:
    xgcn_gpu.train("edges.csv", progress=False, **{QUICK})
except xgcn_gpu.DeviceError as error:
    print(error)
"""


def watched(edges, fault, afterwards=""):
    edges.to_csv("edges.csv", index=False)
    done = subprocess.run(
        [WATCH, sys.executable, "-c", SCRIPT + afterwards],
        env={**os.environ, fault: "3"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "panicked" not in done.stderr, done.stderr
    return done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="the faults are played through Vulkan")
class TestFaults:
    def test_a_lost_device_raises(self, named):
        assert "the device was lost" in watched(named, "WATCH_LOSE")

    def test_dropped_work_raises_and_the_next_training_gets_a_new_device(self, named):
        again = f"print(len(xgcn_gpu.train('edges.csv', progress=False, **{QUICK}).ids), 'nodes')"
        printed = watched(named, "WATCH_DROP", again)
        assert "dropped some of the device's work" in printed and "300 nodes" in printed
