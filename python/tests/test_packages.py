"""The packages, built and used outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
# Sharing the compiled dependencies saves minutes.
SHARED = {**os.environ, "CARGO_TARGET_DIR": str(ROOT / "target")}


def test_pip_installs_the_committed_tree_from_its_git_url():
    subprocess.run([sys.executable, "-m", "venv", "env"], check=True)
    subprocess.run(["env/bin/pip", "install", f"git+{ROOT.as_uri()}"], check=True, env=SHARED)
    subprocess.run(["env/bin/xgcn-gpu", "demo"], check=True)
    program = "import xgcn_gpu; print(*xgcn_gpu.train([(1, 2), (2, 3)]).recommend(1).target)"
    assert subprocess.check_output(["env/bin/python", "-c", program]) == b"3\n"


def test_the_crate_builds_from_its_archive():
    subprocess.run(["cargo", "package", "--locked", "--allow-dirty"], check=True, cwd=ROOT)
