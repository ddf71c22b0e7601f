"""Small inputs, model-written for this project."""

from pathlib import Path

from knownet.errors import InputError


def sample(name: str) -> Path:
    """Return the path of a bundled sample.

    Parameters
    ----------
    name : str
        The file or directory name, such as ``"lighthouse.txt"``.

    Returns
    -------
    pathlib.Path
        The path inside the installed package.

    Raises
    ------
    InputError
        If there is no such sample. The message lists the valid names.
    """
    directory = Path(__file__).parent
    names = sorted(
        path.name for path in directory.iterdir() if not path.name.startswith(("_", "."))
    )
    if name not in names:
        raise InputError(f"there is no sample {name!r}; there are {', '.join(names)}")
    return directory / name
