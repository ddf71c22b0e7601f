import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from knownet.models.propositional.protocols import load_protocols
from knownet.models.propositional.scoring import INDICES


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1, max_size=12))
def test_the_counts_match_a_loop_over_propositions(rows):
    recall = pd.Series({f"T{i}": value / 5 for i, (value, _) in enumerate(rows)})
    recalled = {f"T{i}" for i, (_, is_recalled) in enumerate(rows) if is_recalled}
    scores = kn.score_recall(recall, recalled)
    for row in scores.itertuples():
        predicted = {name for name, value in recall.items() if value >= row.threshold}
        assert (row.hits, row.misses) == (len(predicted & recalled), len(recalled - predicted))
        assert row.false_alarms == len(predicted - recalled)
        assert row.effectiveness == pytest.approx(1 - len(predicted ^ recalled) / len(rows))
    assert scores["best"].sum() == 1


def test_indices_match_hand_computed_values():
    recall = pd.Series({"T1": 0.9, "T2": 0.7, "T3": 0.7, "T4": 0.2, "T5": 0.1})
    scores = kn.score_recall(recall, ["t1", "T2", "T4", "K7"]).set_index("threshold")
    assert scores.loc[0.7, INDICES].tolist() == pytest.approx([2 / 4, 1 / 2, 3 / 6])
    assert scores.loc[0, "sensitivity"] == 3 / 4  # the simulation lacks K7
    assert scores["best"].idxmax() == 0.2


def test_each_reader_fits_their_own_protocol_and_not_the_others():
    readers = {"one": kn.CECI().run(), "two": kn.CECI(prior_K1=0.1, prior_K2=0.1).run()}
    protocols = {"one": "T1 T5 T6 K1", "two": "T1 T5 T6 INF1"}
    best = kn.score_recall(readers, protocols).query("best")
    is_same_reader = best["simulation"] == best["protocol"]
    assert best.loc[is_same_reader, "effectiveness"].tolist() == [1, 1]
    assert best.loc[~is_same_reader, "effectiveness"].tolist() == [0.8, 0.8]


@pytest.mark.parametrize(
    "content",
    [
        "T1\nK1\n",
        "T1, K1",
        "id\nT1\nK1\n",
        "Recall of Ana\n\nID;Recalled\nT1;yes\nT2;no\nK1;1\n",
        'id,proposition,Ana\nT1,"A(x, y)",x\nT2,B(x),\nK1,C(x),1\n',
        "Student,id\nAna,T1\nAna,K1\n",
        "reader,id,recalled\nAna,T1,1\nAna,T2,0\nAna,K1,TRUE\n",
    ],
)
def test_protocol_file_layouts_give_same_ids(file, content):
    assert load_protocols(file("Ana.csv", content))[0] == {"Ana": ["T1", "K1"]}


def test_invalid_protocol_raises(file):
    with pytest.raises(kn.InputError, match=r"row 3: Ana must be 1 \(recalled\) or 0"):
        kn.CECI(protocol=file("p.csv", "id,Ana\nT1,1\nT2,0.5\n"))
    with pytest.raises(kn.InputError, match="none of the text's ids"):
        kn.CECI(protocol=file("p.txt", "Heat is energy."))


def test_the_misconception_flips_between_the_papers_two_readers():
    group = kn.CECI(vary={"prior_K1": np.linspace(0, 0.4, 21)}).run()
    flip = kn.find_flips(group).iloc[0]
    assert 0.1 <= flip["low"] < flip["high"] <= 0.2
    assert flip[["share_below", "share_above", "explained"]].tolist() == pytest.approx([0, 1, 1])
    above = (group.learners["prior_K1"] > flip["flips_at"]).mean()
    assert group.summary["keeps_misconception"] == pytest.approx(above)


def test_irrelevant_parameter_explains_little_variance():
    vary = {
        "buffer_size": lambda rng: rng.uniform(0, 9),
        "prior_K1": lambda rng: rng.uniform(0, 0.4),
    }
    flips = kn.find_flips(kn.CECI(vary=vary, learners=80, rng=1).run())
    assert flips["parameter"].tolist() == ["prior_K1", "buffer_size"]
    assert flips["explained"].iloc[1] < 0.15
    assert kn.find_flips(kn.CECI(vary={"prior_K1": [0.3, 0.4]}).run()).empty
