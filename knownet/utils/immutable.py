"""A base class for inputs that copies of a model share."""

from typing import Self


class Immutable:
    """An object that is not modified after construction, so `copy.deepcopy` returns it as is."""

    def __deepcopy__(self, memo: object) -> Self:
        return self
