"""A notebook without its answers."""

import json
import re

_WRITTEN_ANSWER = re.compile(r"\s*<details>\s*<summary>Answer</summary>.*?</details>", re.DOTALL)
_SOLUTION = re.compile(r"### BEGIN SOLUTION.*?### END SOLUTION", re.DOTALL)  # nbgrader's markers
_GAP = "raise NotImplementedError  # your code goes here"


def without_answers(notebook: bytes) -> bytes:
    """A notebook file's content with no folded answers, and with a gap for each coded solution.

    A notebook with such gaps also loses its outputs, which came from the solutions.
    """
    content = json.loads(notebook)
    cells = content["cells"]
    has_solutions = any(_SOLUTION.search("".join(cell["source"])) for cell in cells)
    for cell in cells:
        source = _WRITTEN_ANSWER.sub("", "".join(cell["source"]))
        cell["source"] = _SOLUTION.sub(_GAP, source).splitlines(keepends=True)
        if has_solutions and cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return (json.dumps(content, indent=1, ensure_ascii=False) + "\n").encode()
