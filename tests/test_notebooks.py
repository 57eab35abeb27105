import nbformat
import pytest
from conftest import ROOT
from nbclient import NotebookClient

import duanci


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_plots(path):
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": path.parent}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)


def test_tables_keep_markup_as_text(reader, cedict):
    text = "<b>才能"
    for table in (
        duanci.show_words(reader.annotate(text)),
        duanci.show_lattice(text, "zh-fast", cedict),
    ):
        assert "&lt;" in table._repr_html_()
        assert "<td><" not in table.replace("<td><td", "")
    assert "talent" in reader.lookup(text, 3, 5)._repr_html_()
