"""A model does what the commands do, and behaves in an interactive session."""

import os
import signal
import threading
import time
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
import xgcn_gpu
from conftest import QUICK, command

ENDLESS = {**QUICK, "epochs": 100_000, "patience": 100_000}


@pytest.fixture(scope="module")
def model(named):
    return xgcn_gpu.train(named[100:], **QUICK)


def test_lists_metrics_and_scores_are_those_of_the_command(model, named):
    model.save("run")
    ids = model.ids[[5, 2]]
    ours = model.recommend(ids, k=7, explain=True)
    theirs = command("recommend", "run", "--node", *ids, "-k7", "--explain")["recommendations"]
    pd.testing.assert_frame_equal(ours, pd.DataFrame(theirs), check_dtype=False, check_like=True)
    assert list(ours.columns[:4]) == ["source", "rank", "target", "score"]
    np.testing.assert_allclose(model.score(ours), ours.score, atol=1e-4)
    assert np.isnan(model.score([(ids[0], "nobody")])).all()

    test = named[:100][named[:100].isin(model.ids).all(axis=1)]
    test.to_csv("test.csv", index=False)
    assert xgcn_gpu.load("run").evaluate(test, k=5) == command(
        "evaluate", "run", "--test=test.csv", "-k5"
    )


def test_choices_and_mistakes(model, named):
    first, *others = model.recommend(model.ids[0], k=3).target
    assert model.recommend(model.ids[0], k=2, bar=[first]).target.tolist() == others
    assert model.recommend(model.ids[0], allow=others).target.tolist() == others
    assert model.recommend([]).empty
    with pytest.raises(KeyError, match="nobody"):
        model.recommend(["nobody"])
    with pytest.raises(ValueError, match="at least 1"):
        model.recommend(k=0)
    with pytest.warns(UserWarning, match="known links"):
        model.evaluate(named[100:110])
    model.save("run")
    with pytest.raises(FileExistsError, match="force=True"):
        model.save("run")
    with pytest.raises(FileNotFoundError):
        xgcn_gpu.load("nowhere")
    assert "newcomer" in model.update([("newcomer", first)]).recommend("newcomer").source.tolist()


@pytest.mark.parametrize("out", [None, "run"])
def test_other_threads_run_and_ctrl_c_stops_training(named, out):
    def press_after_ticks():
        for _ in range(100):
            time.sleep(0.02)
        os.kill(os.getpid(), signal.SIGINT)

    # A shell's background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press_after_ticks).start()
    with pytest.raises(KeyboardInterrupt):
        xgcn_gpu.train(named, out=out, **ENDLESS)
    assert threading.active_count() <= 3
    assert out is None or xgcn_gpu.load(out).record["interrupted"]
    assert len(xgcn_gpu.train(named, **QUICK).recommend(k=1)) == 300


def test_progress_is_a_widget_in_a_notebook_and_can_be_silenced(named, capfd):
    xgcn_gpu.train(named, progress=False, **QUICK)
    assert capfd.readouterr() == ("", "")
    named.to_csv("edges.csv", index=False)
    cell = nbformat.v4.new_code_cell(f"import xgcn_gpu\nxgcn_gpu.train('edges.csv', **{QUICK})")
    nbclient.execute(nbformat.v4.new_notebook(cells=[cell]), cwd=Path.cwd())
    assert "widget-view" in str(cell.outputs) and "300 nodes" in str(cell.outputs)
