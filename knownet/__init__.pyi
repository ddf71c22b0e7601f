# The public names. `knownet/__init__.py` imports each from here on first use.

from knownet import plot as plot
from knownet._version import __version__ as __version__
from knownet.classroom.lessons.catalogue import list_lessons as list_lessons
from knownet.classroom.lessons.generation import make_lesson as make_lesson
from knownet.classroom.lessons.marking import check_lesson as check_lesson
from knownet.classroom.map_grading.compare import compare_maps as compare_maps
from knownet.core.display import Chart as Chart
from knownet.core.display import Display as Display
from knownet.core.learner import Learner as Learner
from knownet.core.network import MatrixNetwork as MatrixNetwork
from knownet.core.parameters import Parameters as Parameters
from knownet.core.parameters import parameter as parameter
from knownet.core.result import Result as Result
from knownet.core.simulation import Simulation as Simulation
from knownet.errors import EditError as EditError
from knownet.errors import InputError as InputError
from knownet.errors import KnownetError as KnownetError
from knownet.errors import KnownetWarning as KnownetWarning
from knownet.errors import LimitError as LimitError
from knownet.errors import OutputError as OutputError
from knownet.errors import ParameterError as ParameterError
from knownet.graphs import metrics as metrics
from knownet.graphs import pathfinding as pathfinding
from knownet.graphs.pathfinding import pathfinder as pathfinder
from knownet.graphs.spreading import spread as spread
from knownet.graphs.spreading_network import SpreadingNetwork as SpreadingNetwork
from knownet.io.documents.corpus import read_corpus as read_corpus
from knownet.io.graphs.files import read_graph as read_graph
from knownet.io.graphs.files import read_graphs as read_graphs
from knownet.io.graphs.files import write_graph as write_graph
from knownet.io.graphs.gexf.writer import write_timeline as write_timeline
from knownet.io.proximities.reader import read_proximities as read_proximities
from knownet.io.proximities.reader import read_raters as read_raters
from knownet.models.ceci.model import CECI as CECI
from knownet.models.ceci.parameters import CECIParameters as CECIParameters
from knownet.models.concept_map.ensemble import grow_maps as grow_maps
from knownet.models.concept_map.model import ConceptMapGrowth as ConceptMapGrowth
from knownet.models.construction_integration.model import (
    ConstructionIntegration as ConstructionIntegration,
)
from knownet.models.construction_integration.parameters import CIParameters as CIParameters
from knownet.models.landscape.model import Landscape as Landscape
from knownet.models.landscape.parameters import LandscapeParameters as LandscapeParameters
from knownet.models.landscape.recall import predict_recall as predict_recall
from knownet.models.memory.memory import Memory as Memory
from knownet.models.memory.model import AssociativeMemory as AssociativeMemory
from knownet.models.memory.parameters import MemoryParameters as MemoryParameters
from knownet.models.multiplication.model import Multiplication as Multiplication
from knownet.models.multiplication.parameters import (
    MultiplicationParameters as MultiplicationParameters,
)
from knownet.models.propositional.outcomes import find_flips as find_flips
from knownet.models.propositional.scoring import score_recall as score_recall
from knownet.report.directory import save as save
from knownet.report.spreading import save_spreading as save_spreading
from knownet.samples import sample as sample
from knownet.studies.map_fit import fit_maps as fit_maps
from knownet.studies.multiplication_answers import classify_answers as classify_answers
from knownet.studies.probes import probe as probe
from knownet.studies.recall import evaluate as evaluate
from knownet.sweeps.result import Sweep as Sweep
from knownet.sweeps.runner import sweep as sweep
from knownet.text.lsa import train_space as train_space
from knownet.text.propositions import Propositions as Propositions
from knownet.text.reading import read_text as read_text
from knownet.text.units import Text as Text
from knownet.text.vectors import read_space as read_space
from knownet.utils.progress import quiet as quiet
