"""Forks and terminals."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import command

pty = pytest.importorskip("pty")

FORK = """
import os, sys, xgcn_gpu
model = xgcn_gpu.train([(1, 2), (2, 3), (3, 4)], model="popularity", progress=False)
if os.fork() == 0:
    try:
        model.recommend(1)
    except RuntimeError as error:
        print(error)
    sys.exit()
assert os.wait()[1] == 0 and len(model.recommend(1)) == 2
"""


def test_a_forked_child_raises_and_ends():
    done = subprocess.run([sys.executable, "-c", FORK], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0 and "spawn" in done.stdout, done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "train edges.csv --model=popularity --out=other",
        "recommend run --all --explain",
        "recommend run --all --json",
        "score run edges.csv",
    ],
)
def test_no_id_steers_a_terminal(arguments):
    Path("edges.csv").write_text("from,to\n\x1b]0;x\x07,b\nb,\x9b2J\n\x9b2J,d\n", "utf-8")
    command("train", "edges.csv", "--model=popularity", "--out=run")
    ours, theirs = pty.openpty()
    subprocess.run(["xgcn-gpu", *arguments.split()], stdout=theirs, stderr=theirs, check=True)
    shown = os.read(ours, 1 << 16).decode()
    assert shown and "\x1b]0" not in shown and "\x9b" not in shown
    piped = subprocess.run(["xgcn-gpu", "recommend", "run", "--all"], capture_output=True)
    assert b"\x1b]0;x\x07\t" in piped.stdout
