"""Self-contained pages. Jinja2 escapes every value, so a file name stays text."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from skinrepro.support.files import write_text


def data_uri(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def write_page(path: Path, template: Path, **values: Any) -> None:
    """Fill in a template, which may extend the shared "page.html", and write the page to `path`."""
    loader = jinja2.FileSystemLoader([template.parent, Path(__file__).parent / "templates"])
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    write_text(path, pages.get_template(template.name).render(**values))
