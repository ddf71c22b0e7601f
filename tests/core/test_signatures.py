"""Constructors list their keywords for `help`, `inspect.signature` and editors."""

import inspect
import pydoc

import pytest

import knownet as kn
from analysis.generate_stub import STUB_PATH, generate_stub
from knownet.models.registry import MODELS, get_model_class
from tests.core.tree_model import Tree

SETTINGS = ["rng", "learners", "vary", "prior", "links", "frames"]


def get_defaults(model_class):
    parameters = inspect.signature(model_class).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is not each.VAR_KEYWORD}


@pytest.mark.parametrize("name", MODELS)
def test_signature_and_docstring_list_every_keyword(name):
    model_class = get_model_class(name)
    assert getattr(kn, model_class.__name__) is model_class
    defaults, declarations = get_defaults(model_class), model_class.parameter_class.model_fields
    assert {*declarations, *SETTINGS} <= set(defaults)
    for keyword in declarations:
        assert f"\n{keyword} : " in model_class.__doc__
    explicit, implicit = model_class(**defaults), model_class()
    assert explicit.learner.params == implicit.learner.params
    assert (explicit.links, explicit.frame_steps) == (implicit.links, implicit.frame_steps)


def test_user_model_signature_and_help():
    assert get_defaults(Tree) == {"steps": 8, "weight": 1} | dict.fromkeys(SETTINGS) | {
        "links": "all"
    }
    text = pydoc.render_doc(Tree, renderer=pydoc.plaintext)
    assert "weight: float = 1.0" in text
    assert "Weight of a new link. Must be above 0 and at most 10. Symbol: w." in text


def test_parameter_class_documents_its_fields():
    assert get_defaults(Tree.parameter_class) == {"weight": 1}
    assert "weight : float, default 1.0\n    Weight of a new link." in Tree.parameter_class.__doc__


def test_constructor_without_options_lists_only_its_own_arguments():
    class FixedTree(Tree):
        """A summary.

        Parameters
        ----------
        depth : int
            The number of steps.

        Notes
        -----
        A note.
        """

        def __init__(self, depth=2):
            super().__init__(depth)

    assert get_defaults(FixedTree) == {"depth": 2}
    assert FixedTree.__doc__ == (
        "A summary.\n\nParameters\n----------\ndepth : int\n    The number of steps.\n\n"
        "Notes\n-----\nA note."
    )


def test_stub_is_current():
    assert STUB_PATH.read_text(encoding="utf-8") == generate_stub(), (
        "run python -m analysis.generate_stub"
    )
