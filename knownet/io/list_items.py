"""The marker that starts an item of a typed or pasted list."""

import re

#: A bullet, a number or a letter. U+F0B7 and U+F0A7 are Word's bullets in the Symbol font.
LIST_MARKER = re.compile(r"^\s*(?:[-*•◦▪●–\uf0b7\uf0a7]|\d{1,4}[.)]|[a-z]\))\s+")
