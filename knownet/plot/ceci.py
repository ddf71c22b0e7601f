"""The figures of CECI."""

from knownet.plot.propositional import *  # noqa: F403
