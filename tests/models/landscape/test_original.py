import numpy as np
import pandas as pd
import pytest

import knownet as kn
from knownet.models.landscape.equations import simulate_reading

STORY = kn.sample("lighthouse.txt")
CONNECTIONS = kn.sample("lighthouse_connections.csv")
TEXT = kn.Text.from_prose("Ruth bought a car. Ruth visited the bank. The clerk smiled.")


def get_history(result):
    table = result.tables["activation"].pivot(index="step", columns="node", values="activation")
    return table[list(result.model.text.units)].to_numpy()


def simulate_levels(levels, cosines, **parameters):
    """Return the equations' history and unit strengths for a cycle-by-unit matrix of `levels`."""
    cycles = [dict(enumerate(row)) for row in levels]
    history, strengths = simulate_reading(cosines, cycles, kn.LandscapeParameters(**parameters))
    return history, strengths.sum(axis=1) - strengths.diagonal()


@pytest.mark.parametrize("space", [None, "none"])
def test_typed_connections_match_equations(space):
    result = kn.Landscape(STORY, connections=CONNECTIONS, space=space, max_activation=0.9).run()
    text = result.model.text
    unit_count, get_index = len(text.units), text.units.index
    values = {"referential": 0.8, "causal": 0.6, "enablement": 0.3, "associative": 0.2}
    links = np.eye(unit_count)
    for source, target, kind in pd.read_csv(CONNECTIONS).to_numpy():
        links[get_index(source), get_index(target)] = links[
            get_index(target), get_index(source)
        ] = values[kind]
    cosines = (
        np.zeros((unit_count, unit_count))
        if space
        else result.model.cosines.compute_rows(0, unit_count)
    )
    expected, strength = simulate_levels(
        [links[units].max(axis=0) for units in text.cycles], cosines, max_activation=0.9
    )
    assert get_history(result) == pytest.approx(expected, abs=1e-5)
    assert result.learner.strength.to_numpy() == pytest.approx(strength, abs=1e-4)


def test_custom_types_inflected_names_and_inferred_concepts_resolve():
    rows = [
        ("Bought", "loan", "Causal", ""),
        ("cars", "road", "spatial", 0.45),
        ("bank", "Road", "spatial", ""),
    ]
    table = pd.DataFrame(rows, columns=["Source", "Target", "Type", "Activation"])
    model = kn.Landscape(TEXT, connections=table, space="none")
    model.step()
    assert model.learner.activation[["buy", "loan", "road"]].tolist() == [1, 0.6, 0.45]
    assert dict(model.graph.nodes(data="kind"))["loan"] == "inferred" and "bank" not in model.graph
    assert "'loan', 'road'" in model.run().notes[0]


def test_typed_connections_apply_across_windows():
    result = kn.Landscape(STORY, connections=CONNECTIONS, window=12, capacity=100).run()
    assert result.tables["activation"].query("node == 'shipwreck'")["activation"].max() >= 0.6


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("car,bank,casual,", "row 3: unknown type 'casual'"),
        ("car,bank,mine,4", "row 3: the activation must lie between 0 and 1"),
        ("car,bank,causal,0.5", "row 3: .* already has the activation 0.7"),
        ("cat,dog,causal,", "row 3: neither 'cat' nor 'dog'"),
        ("car,,causal,", "row 3: a connection needs"),
    ],
)
def test_errors_name_the_row(file, row, message):
    path = file("c.csv", f"source,target,type,activation\nbuy,bank,causal,0.7\n{row}\n")
    with pytest.raises(kn.InputError, match=message):
        kn.Landscape(TEXT, connections=path)


def test_a_concept_by_cycle_table_is_the_input(data):
    path = data / "reading/knight_activation.tsv"
    result = kn.Landscape(path, space="none").run()
    levels = pd.read_csv(path, sep="\t", index_col=0).loc[list(result.model.text.units), "c1":]
    expected, _ = simulate_levels(levels.to_numpy().T / 5, np.zeros((23, 23)))
    assert get_history(result) == pytest.approx(expected, abs=1e-5)
    assert "recall" not in result.tables


def test_totals_row_is_not_a_unit(file):
    text = kn.read_text(file("a.csv", "concept,1,2\nsun,4,2\nrain,,4\nTotal,4,6\n"))
    assert (text.units, text.levels) == (("sun", "rain"), ((1,), (0.5, 1)))


def test_read_command_accepts_connections_and_rejects_invalid_tables(cli, file):
    assert (
        cli("read", STORY, "--connections", CONNECTIONS, "--space", "none", "--out", "out")[0] == 0
    )
    assert "shipwreck" in pd.read_csv("out/nodes.csv")["Id"].tolist()
    status, _, error = cli("read", file("a.csv", "concept,1,2\nsun,5,-1\n"))
    assert status == 2 and "row 2" in error
    status, _, error = cli("read", file("p.csv", 'id,cycle,proposition\nP1,1,"HOT[sun]"\n'))
    assert status == 2 and "--model ci" in error
