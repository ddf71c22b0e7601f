"""The figures of CI."""

from knownet.plot.propositional import *  # noqa: F403
