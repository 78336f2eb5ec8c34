"""Self-contained pages. Jinja2 escapes every value, so a file name stays text."""

import base64
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from skinrepro.support.files import write_text


def data_uri(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def write_page(path: Path, template: Path, **values: Any) -> None:
    """Fill in a template, which may extend the shared "page.html", and write the page to `path`."""
    import jinja2

    loader = jinja2.FileSystemLoader([template.parent, Path(__file__).parent / "templates"])
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    write_text(path, pages.get_template(template.name).render(**values))


def captioned_pictures(headline: str, pictures: Mapping[str, bytes]) -> str:
    """HTML for a notebook: a line of text above JPEG pictures in a row, each over its caption."""
    figures = [
        f'<figure style="margin:0;flex:1 1 200px;max-width:480px"><img src="{data_uri(content, "jpeg")}" '
        f'alt="{escape(caption)}" style="width:100%"><figcaption>{escape(caption)}</figcaption></figure>'
        for caption, content in pictures.items()
    ]
    return f'<p>{escape(headline)}</p><div style="display:flex;flex-wrap:wrap;gap:8px">{"".join(figures)}</div>'
