import json
import subprocess

import pandas as pd
import pytest

# Settings that make a training take under a second.
QUICK = dict(dim=16, hidden=16, batch=128, negatives=32, epochs=3, final_epochs=1, smoothing=3)
QUICK_FLAGS = [f"--{key.replace('_', '-')}={value}" for key, value in QUICK.items()]


def command(*arguments):
    done = subprocess.run(
        ["xgcn-gpu", *map(str, arguments), "--json"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def synthetic(folder, *flags):
    path = folder / "generated.txt"
    command("generate", "--nodes=300", "--edges=2400", "--out", path, *flags)
    return pd.read_csv(path, sep="\t", names=["source", "target"])


@pytest.fixture(scope="session")
def numbered(tmp_path_factory):
    return synthetic(tmp_path_factory.mktemp("numbered"), "--directed")


@pytest.fixture(scope="session")
def named(tmp_path_factory):
    return synthetic(tmp_path_factory.mktemp("named"), "--names")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
