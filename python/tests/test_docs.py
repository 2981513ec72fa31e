"""The examples of each page, in order, in a folder of synthetic files.

A block marked `sh` or `python` is run. One marked `console` needs a clone or a download.
"""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [p for p in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if BLOCK.search(p.read_text())]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, named):
    first, second = named.iloc[-1]
    follows = named.replace({first: "alice", second: "bob"})
    follows[20:].to_csv("follows.csv", index=False)
    follows[:20].to_csv("new-follows.csv", index=False)
    traits = follows.groupby("target").size().rename("links").rename_axis("id")
    traits.reindex(sorted({*follows.source, *follows.target}), fill_value=1).to_csv("traits.csv")
    Path("teams.csv").write_text("node,label\nalice,red\nbob,blue\n")
    blocks = BLOCK.findall(page.read_text())
    for language, program in [("sh", ["bash", "-e"]), ("python", [sys.executable])]:
        script = "".join(code for marked, code in blocks if marked == language)
        subprocess.run([*program, "-c", script], check=True)
