"""Write api.md from the docstrings."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import entrospan
import entrospan.outliers
import entrospan.plot

MODULES = (entrospan, entrospan.reference, entrospan.outliers, entrospan.plot)


def markdown(docstring: str) -> str:
    """Turn a NumPy docstring's sections into lists, and its examples into code."""
    text, *sections = re.split(r"^(\w+)\n-{3,}\n", docstring, flags=re.MULTILINE)
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            text += f"```pycon\n{body.strip()}\n```\n\n"
        elif title == "Notes":
            text += body
        else:
            items = re.sub(
                r"^(\S.*)", lambda line: f"- `{line[1].replace('`', '')}`", body, flags=re.MULTILINE
            )
            text += f"{title}:\n\n{items}"
    return text.strip()


def signature(name: str, member: object) -> str:
    if not inspect.isfunction(member):
        return name
    parameters = inspect.signature(member).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def entries(name: str, member: object) -> Iterator[str]:
    has_options = inspect.isclass(member) and "Parameters" in member.__doc__
    yield f"### {name}\n\n`{signature(name, member.__init__ if has_options else member)}`"
    yield markdown(inspect.getdoc(member))
    for label, method in vars(member).items() if inspect.isclass(member) else ():
        method = getattr(method, "fn", method)  # scikit-learn wraps its conditional methods
        if label[0] != "_" and isinstance(method, property | type(entries)) and method.__doc__:
            yield f"**`{signature(f'{name}.{label}', method)}`** {inspect.getdoc(method)}"


def reference() -> str:
    parts = ["# API reference", "Generated from the docstrings by `docs/make_api.py`."]
    for module in MODULES:
        parts.append(f"## {module.__name__}")
        for name in module.__all__:
            if not inspect.ismodule(member := getattr(module, name)):
                parts.extend(entries(name, member))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(reference(), encoding="utf-8")
