import nbformat
from nbclient import NotebookClient

from support.paths import EXAMPLES


def test_the_tour_runs_and_draws():
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": EXAMPLES}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    results = [output.data for output in outputs if output.output_type == "execute_result"]
    assert [result["image/svg+xml"][:4] for result in results] == ["<svg"] * 5
