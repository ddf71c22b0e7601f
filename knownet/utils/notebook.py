"""The hook through which objects of any layer display as HTML in a notebook."""

from collections.abc import Callable

_render_html: Callable[[object], str | None] | None = None


def set_html_renderer(render_html: Callable[[object], str | None]) -> None:
    """Set the function that returns the HTML of a `NotebookDisplay`, or None if it has none."""
    global _render_html
    _render_html = render_html


class NotebookDisplay:
    """A mixin that implements IPython's rich display with the registered renderer."""

    def _repr_html_(self) -> str | None:
        return _render_html(self) if _render_html else None
