"""Conversion of the parser's statements to the rows of a table of propositions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from knownet.core.display import Passage
from knownet.text.inference import derive_inferences, find_contradictions
from knownet.text.notation import NEGATION_PREFIX, format_concept
from knownet.text.parser.statements import Statement
from knownet.utils.names import normalize_label

_HEADER = (
    *("id", "cycle", "proposition", "kind", "premises", "contradicts", "prior"),
    *("label", "sentence"),
)


def build_statement_rows(
    statements: Sequence[Statement], passages: Sequence[Passage], priors: Mapping[int, float]
) -> list[list[str]]:
    """Return a header and rows in order of cycles, with inferences and contradictions added.

    `statements` has those of the text first. The rest are beliefs, whose indices key `priors`.
    """
    inferences = derive_inferences(statements, len(statements) - len(priors))
    premises = {i: inference[1:] for i, inference in enumerate(inferences, len(statements))}
    statements = [*statements, *(inference.conclusion for inference in inferences)]
    order = sorted(range(len(statements)), key=lambda i: statements[i].cycle)
    ids = _assign_ids(statements, order)
    rivals = defaultdict(list)
    for i, j in find_contradictions([statements[i] for i in order]):
        rivals[order[j]].append(ids[order[i]])

    rows, previous_cycle = [list(_HEADER)], -1
    for i in order:
        statement = statements[i]
        arguments = (
            ids[a] if isinstance(a, int) else format_concept(a) for a in statement.arguments
        )
        predicate = NEGATION_PREFIX * statement.is_negated + statement.predicate
        is_first = statement.cycle != previous_cycle
        rows.append(
            [
                ids[i],
                str(statement.cycle + 1),
                normalize_label(f"{predicate}({', '.join(arguments)})"),
                statement.kind,
                " ".join([ids[j] for j in premises.get(i, ())]),
                " ".join(rivals.get(i, ())),
                str(priors.get(i, "")),
                normalize_label(statement.label),
                normalize_label(passages[statement.cycle].text) if is_first else "",
            ]
        )
        previous_cycle = statement.cycle
    return rows


def _assign_ids(statements: Sequence[Statement], order: Sequence[int]) -> dict[int, str]:
    """Number T statements in reading order, and K and INF statements in their own order.

    In a table of units, the statements of unit 3 are T3, T3.1, T3.2 and so on.
    """
    ids: dict[int, str] = {}
    counts: Counter[str | int] = Counter()
    text_indices = [i for i in order if statements[i].kind == "T"]
    for i in (*text_indices, *range(len(text_indices), len(statements))):
        kind, unit = statements[i].kind, statements[i].unit
        if kind == "T" and unit is not None:
            ids[i] = f"T{unit + 1}.{counts[unit]}".removesuffix(".0")
            counts[unit] += 1
        else:
            counts[kind] += 1
            ids[i] = f"{kind}{counts[kind]}"
    return ids
