"""Matplotlib figures. Each draws on the given Axes, or on new ones, and returns them."""

import lazy_loader

# The public names are listed in __init__.pyi. Matplotlib loads when the first one is used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
