"""The error for an optional dependency that is not installed."""

from importlib.metadata import distributions
from pathlib import Path
from urllib.request import url2pathname

from knownet.errors import KnownetError


def build_missing_extra_error(feature: str, extra: str) -> KnownetError:
    """Return an error with the command that installs `extra`, which `feature` requires."""
    return KnownetError(f"{feature} requires the extra {extra!r}: {format_install_command(extra)}")


def format_install_command(extra: str) -> str:
    """Return the pip command for `extra`, with the location that knownet was installed from.

    knownet is not on PyPI, so a requirement by name alone could install another package.
    """
    origin = next((package.origin for package in distributions(name="knownet")), None)
    if origin is not None and hasattr(origin, "vcs_info"):
        return f'pip install "knownet[{extra}] @ {origin.vcs_info.vcs}+{origin.url}"'
    if origin is not None and origin.url.startswith("file:"):
        path = Path(url2pathname(origin.url, require_scheme=True))
        is_editable = getattr(getattr(origin, "dir_info", None), "editable", False)
        if path.exists():
            return f'pip install {"-e " if is_editable else ""}"{path}[{extra}]"'
    return f'in a clone of knownet, run pip install ".[{extra}]"'
