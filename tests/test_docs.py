"""Every example in the manual and in docstrings runs."""

import doctest
import importlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import termvec as tv
from termvec.cli.app import main

ROOT = Path(__file__).parent.parent
PACKAGE = Path(tv.__file__).parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITH_EXAMPLES = [path for path in sorted(PACKAGE.rglob("*.py")) if ">>> " in path.read_text(encoding="utf-8")]


def run_line(line):
    words = shlex.split(line, comments=True)
    if words[:1] == ["termvec"] and not {"|", ">", "<"} & set(words):
        assert main(words[1:]) == 0, line
    elif words:
        command = re.sub(r"\btermvec\b", f"{shlex.quote(sys.executable)} -m termvec", line)
        subprocess.run(command, shell=True, check=True, capture_output=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(PACKAGE / "cli" / "reviews.csv", tmp_path)
    names = {}
    for language, block in re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        else:
            for line in block.replace("\\\n", " ").splitlines():
                run_line(line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.stem)
def test_docstring_examples(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = importlib.import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
    failed, attempted = doctest.testmod(module, extraglobs={"tv": tv}, optionflags=doctest.NORMALIZE_WHITESPACE)
    assert attempted and not failed
