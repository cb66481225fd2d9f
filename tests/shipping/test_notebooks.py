import nbformat
import pytest
from nbclient import NotebookClient

from tests.support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_is_stored_without_outputs_and_runs(path, project, study_file, encoder_file):
    notebook = nbformat.read(path, 4)
    settings, *cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in [settings, *cells])
    small = {"study": {"path": str(study_file)}, "splits": {"folds": 2}}
    if "policy" in path.stem:
        small = {"encoder_weights": encoder_file, "flights": {"scenes": ["seen"]}}
    settings.source += f"\nPARAMETERS = {small!r}"
    if "generator" not in path.stem:  # That one makes a project of its own.
        settings.source += "\nENV = 'test'"
    NotebookClient(notebook, resources={"metadata": {"path": project.folder}}).execute()
    said = " ".join(
        output.get("text") or output.data.get("text/plain", "")
        for cell in cells
        for output in cell.outputs
    )
    assert "for Jupyter support" not in " ".join(said.split())
    assert {"image/png", "text/html"} & set(cells[-1].outputs[-1].data)
