"""The estimation methods by name, and their size limits."""

from collections.abc import Callable

from knownet.errors import LimitError, ParameterError
from knownet.graphs.estimation import cooccurrence
from knownet.graphs.estimation.lists import EncodedLists, Endpoints
from knownet.graphs.estimation.tmfg import estimate_tmfg
from knownet.graphs.estimation.uinvite import estimate_uinvite

MAX_MATRIX_ITEMS = 10_000  # for the methods that store a value for every pair
MAX_LIST_LENGTH = 1000
MAX_UINVITE_RESPONSES = 30_000
MAX_UINVITE_LIST_LENGTH = 150

type Estimator = Callable[[EncodedLists], Endpoints]

ESTIMATORS: dict[str, Estimator] = {
    "first_edge": cooccurrence.estimate_first_edge,
    "naive_random_walk": cooccurrence.estimate_naive_random_walk,
    "conceptual": cooccurrence.estimate_conceptual,
    "pathfinder": cooccurrence.estimate_pathfinder,
    "tmfg": estimate_tmfg,
    "uinvite": estimate_uinvite,
}


def resolve_method(method: str) -> str:
    """Return the key of `ESTIMATORS` that `method` names, ignoring case and separators."""
    for name in ESTIMATORS:
        if name.replace("_", "") == "".join(filter(str.isalpha, str(method).lower())):
            return name
    raise ParameterError(f"method must be one of {', '.join(ESTIMATORS)}, not {method!r}")


def check_size(lists: EncodedLists, method: str) -> None:
    """Raise `LimitError` if `lists` exceeds a limit of `method`."""
    max_length = MAX_UINVITE_LIST_LENGTH if method == "uinvite" else MAX_LIST_LENGTH
    if (length := lists.lengths.max(initial=0)) > max_length:
        raise LimitError(
            f"a list has {length:,} items, and the limit for {method} is {max_length:,}; "
            "check that each list has its own participant or list number"
        )
    if method in ("pathfinder", "tmfg", "uinvite") and lists.node_count > MAX_MATRIX_ITEMS:
        raise LimitError(
            f"the lists have {lists.node_count:,} distinct items, and the limit for {method} is "
            f"{MAX_MATRIX_ITEMS:,}; raise min_count (--min-count), or use conceptual"
        )
    if method == "uinvite" and len(lists.items) > MAX_UINVITE_RESPONSES:
        raise LimitError(
            f"the lists have {len(lists.items):,} responses, and the limit for uinvite is "
            f"{MAX_UINVITE_RESPONSES:,}; use fewer lists, or another method"
        )
