"""Schvaneveldt, Durso and Dearholt's networks of 25 natural concepts, and PyPathfinder's results.

python -m analysis.reproductions.pathfinder
"""

import json

import knownet as kn
from analysis.reproductions.table import Row, get_data_directory, print_rows

TITLE = "Schvaneveldt, Durso and Dearholt (1989): Pathfinder networks"


def _compare_counts(quantity: str, published: int, computed: int) -> Row:
    """Return a row that passes only if the two counts are equal and nonzero."""
    return Row(quantity, str(published), str(computed), "reproduced", computed == published > 0)


def compute_rows() -> list[Row]:
    """Return all rows of this table."""
    directory = get_data_directory()
    golden = json.loads((directory / "golden/pathfinder.json").read_text(encoding="utf-8"))["sets"]
    tables = {
        name: kn.read_proximities(directory / f"pathfinder/{name}.prx.csv", similarities=False)
        for name in golden
    }
    psy, bio = kn.pathfinder(tables["psy"], q=3), kn.pathfinder(tables["bio"], q=5)
    network_matches = [
        set(map(tuple, net["links"]))
        == set(kn.pathfinder(tables[name].to_numpy(), float(net["q"]), float(net["r"])).edges)
        for name in golden
        for net in golden[name]["nets"]
    ]
    # PyPathfinder rounds to three decimals at both stages.
    coherence_matches = [
        abs(kn.pathfinding.coherence(tables[name]) - golden[name]["coherence"]) <= 0.001
        for name in golden
    ]
    return [
        _compare_counts(
            "Links, `psy` ratings, q = 24, r = ∞", 25, len(kn.pathfinder(tables["psy"]).edges)
        ),
        _compare_counts("Links, `psy` ratings, q = 3, r = ∞", 28, len(psy.edges)),
        _compare_counts("Links, `bio` ratings, q = 5, r = ∞", 27, len(bio.edges)),
        _compare_counts(
            "Links that the last two share", 14, int(kn.pathfinding.similarity(psy, bio)["common"])
        ),
        _compare_counts(
            "Networks of PyPathfinder (program output) matched link for link",
            len(network_matches),
            sum(network_matches),
        ),
        _compare_counts(
            "Its coherence values matched to 0.001", len(coherence_matches), sum(coherence_matches)
        ),
    ]


if __name__ == "__main__":
    print_rows(compute_rows())
