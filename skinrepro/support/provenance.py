"""A digest of the code that made a result, so that the result can be told from one of other code."""

import ast
from functools import lru_cache
from pathlib import Path

from skinrepro.support.files import PACKAGE, Stamp, fingerprint, stamp

_PLUMBING = "skinrepro.support"  # it moves files and threads about, and changes no number
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


def _source_file(module: str) -> Path | None:
    """The file of one of the kit's modules or packages, found without importing it."""
    top, *rest = module.split(".")
    if top != PACKAGE.name or module.startswith(_PLUMBING):
        return None
    place = PACKAGE.joinpath(*rest)
    candidates = (place.with_suffix(".py"), place / "__init__.py")
    return next((path for path in candidates if path.is_file()), None)


@lru_cache(maxsize=512)
def _parsed(source: Stamp) -> tuple[str, tuple[str, ...]]:
    """A digest of a file's statements, without comments, docstrings or layout; and what it may import."""
    tree = ast.parse(Path(source.path).read_bytes())
    imported: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node) is not None:
            del node.body[0]
        elif isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                imported.append(submodule if _source_file(submodule) else node.module)
    return fingerprint(ast.unparse(tree)), tuple(imported)


def code_digest(*modules: str) -> str:
    """A short digest of these modules of the kit, and of every one that they import, directly or not.

    Args:
        modules: Dotted names, such as "skinrepro.two_stage.skinnet". Names outside the kit are passed over.
    """
    digests: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        path = _source_file(module)
        if path and module not in digests:
            digests[module], imported = _parsed(stamp(path))
            waiting += imported
    return fingerprint(digests)
