import sys
import time
from types import SimpleNamespace

from termvec.runtime import progress


def test_a_notebook_gets_one_output_that_ends_empty(monkeypatch, capsys):
    created, shown = [], []

    def display(content, raw, display_id):
        created.append(content)
        return SimpleNamespace(update=lambda content, raw: shown.append(content))

    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=None)))
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    monkeypatch.delenv("TERMVEC_PROGRESS", raising=False)
    monkeypatch.setattr(progress, "SECONDS_BEFORE_SHOWING", 0.01)
    with progress.progress("Working", 2) as advance:
        time.sleep(0.15)  # longer than tqdm waits between two drawings
        advance()
    assert len(created) == 1 and created[0]["text/plain"].startswith("Working  50%")
    assert shown[-1] == {}
    assert capsys.readouterr().err == ""
