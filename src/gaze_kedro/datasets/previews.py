"""What kedro-viz shows of an entry."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any, NewType

# kedro-viz picks its widget by these types' names.
TablePreview = NewType("TablePreview", dict[str, Any])
HTMLPreview = NewType("HTMLPreview", str)


# The side panel is narrower than the box that kedro-viz puts a preview in.
_FITTED = "max-width:330px; overflow-wrap:anywhere"


def paragraphs(texts: Iterable[str], pictures: Iterable[str] = ()) -> HTMLPreview:
    # kedro-viz reads the text as Markdown too, where a label could make itself a link.
    texts = [text.replace("](", "] (") for text in texts]
    parts = [f'<p style="{_FITTED}">{escape(text)}</p>' for text in texts]
    parts += [f'<p><img style="{_FITTED}" src="{source}"></p>' for source in pictures]
    return HTMLPreview("".join(parts))


def listed(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}: {value}" for name, value in values.items()]
