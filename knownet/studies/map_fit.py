"""Fit Koponen's growth model to real maps, and compare each map with the fitted ensemble."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from knownet.errors import InputError
from knownet.graphs import metrics
from knownet.graphs.arrays import GraphArrays, Ints
from knownet.graphs.flux import resolve_introduction_order
from knownet.io.files import PathLike
from knownet.io.graphs.map_sets import MapFile, Maps, read_maps
from knownet.io.manifest import write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.models.concept_map.ensemble import METRICS, grow_ensemble
from knownet.models.concept_map.equations import GrowthPlan
from knownet.models.concept_map.likelihood import LinkSample
from knownet.models.concept_map.model import REFERENCE
from knownet.models.concept_map.parameters import (
    CROSS_MODULE_PARAMETERS,
    WITHIN_MODULE_PARAMETERS,
    GrowthParameters,
)
from knownet.report.figures import encode_figure
from knownet.report.pages.render import render_template
from knownet.utils.formatting import format_count
from knownet.utils.progress import track_progress
from knownet.utils.seeds import resolve_seed
from knownet.utils.threads import limit_blas_threads

ENSEMBLE_SIZE = 2_000
POOLED_NAME = "(all)"

_COLUMNS = ["map", "parameter", "estimate", "low", "high", "on_bound"]


@dataclass(frozen=True)
class MapFit:
    """The result of `fit_maps`.

    Parameters
    ----------
    estimates : pandas.DataFrame
        ``parameter``, ``estimate``, the 95% interval ``low`` to ``high``, and ``on_bound``,
        for all maps together.
    by_map : pandas.DataFrame
        The same columns for each ``map`` alone.
    maps : pandas.DataFrame
        A row for each file: its size, the source of its order, and its ``problem``, if any.
    checks : pandas.DataFrame
        A row for each map and ``metric``: its ``value``, the fitted ensemble's ``low``, ``mean``
        and ``high`` (the central 95%), its ``percentile`` there, and whether it is ``inside``.
    lengths : pandas.DataFrame
        The ``observed`` and ``expected`` number of links at each ``distance``.
    parameters : dict
        The estimates as keywords for `ConceptMapGrowth`, with the first map's modules.
    seed : int
        The seed of the fitted ensemble.
    notes : list of str
        Assumptions, and the maps and links that were omitted.
    inputs : list of dict
        The name and hash of each input file.
    """

    estimates: pd.DataFrame
    by_map: pd.DataFrame
    maps: pd.DataFrame
    checks: pd.DataFrame
    lengths: pd.DataFrame
    parameters: dict[str, Any]
    seed: int
    notes: list[str]
    inputs: list[dict[str, str]]

    def save(self, path: PathLike, *, force: bool = False) -> Path:
        """Write the tables and ``report.html``.

        Parameters
        ----------
        path : path-like
            The output directory. It is written completely or not at all.
        force : bool, default False
            Replace the files of an earlier run in `path`.

        Returns
        -------
        pathlib.Path
            The output directory.
        """
        from knownet.plot.concept_map import link_lengths

        record = {"command": "maps fit", "seed": self.seed, "parameters": self.parameters}
        record |= {"inputs": self.inputs, "notes": self.notes}
        rows_by_map: dict[str, dict[str, dict[str, object]]] = {}
        for table, column in ((self.by_map, "parameter"), (self.checks, "metric")):
            for row in table.to_dict("records"):
                rows_by_map.setdefault(row["map"], {})[row[column]] = row
        with write_result_directory(path, record, force=force) as directory:
            for name in ("estimates", "by_map", "maps", "checks", "lengths"):
                write_csv(getattr(self, name), directory / f"{name}.csv")
            page = render_template(
                "map_fit.html",
                fit=self,
                maps=[row for row in self.maps.to_dict("records") if not row["problem"]],
                rows_by_map=rows_by_map,
                lengths=encode_figure(link_lengths(self.lengths)),
                reference=REFERENCE,
            )
            (directory / "report.html").write_text(page, encoding="utf-8")
        return Path(path)


@dataclass(frozen=True)
class _OrderedMap:
    """A map with distinct links, each from an older concept to a newer one."""

    name: str
    graph: GraphArrays
    sizes: tuple[int, ...]
    summary: dict[str, Any]

    def build_evidence(self, cross: bool) -> LinkSample:
        """Return the links across modules if `cross`, or else those within modules."""
        return LinkSample.from_links(self.graph.source, self.graph.target, self.sizes, cross)


def fit_maps(
    maps: Maps,
    *,
    module_sizes: str | Sequence[int] | None = None,
    rng: int | np.random.Generator | None = None,
    encoding: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    weight_column: str | None = None,
) -> MapFit:
    """Estimate α, λ and N of one map or of a class, by maximum likelihood.

    Parameters
    ----------
    maps : path-like, networkx.Graph, or an iterable or dict of them
        Files, directories, zip files or graphs. The order of introduction is the node attribute
        ``order``, or the number that starts each label; without either, it is derived.
    module_sizes : str or sequence of int, optional
        How many concepts, in that order, belong to each module. By default the node attribute
        ``module`` defines them, and without it there is one module.
    rng : int or numpy.random.Generator, optional
        The seed of the fitted ensemble. The estimates do not depend on it.
    encoding : str, optional
        The encoding of files that are neither Unicode nor in the default code page.
    source_column, target_column, weight_column : str, optional
        The columns of an edge list, as for `read_graph`. The fit ignores the weights.

    Returns
    -------
    MapFit
        The estimates, and each map's position in the fitted ensemble.

    Raises
    ------
    InputError
        If no map can be fitted. Otherwise an invalid map only gets a ``problem``.
    """
    seed, sizes = resolve_seed(rng), None
    if module_sizes is not None:
        sizes = GrowthParameters.from_values({"module_sizes": module_sizes}).sizes
    files = read_maps(
        maps,
        encoding,
        source_column=source_column,
        target_column=target_column,
        weight_column=weight_column,
    )
    usable, rows = [], []
    for file in files:
        try:
            usable.append(_order_map(file, sizes))
            rows.append({"map": file.name, **usable[-1].summary, "problem": ""})
        except InputError as error:
            rows.append({"map": file.name, "problem": str(error)})
    if not usable:
        prefix = f"none of the {len(rows)} maps can be fitted: " if len(rows) > 1 else ""
        raise InputError(prefix + rows[0]["problem"])
    with limit_blas_threads():
        estimates, best = _estimate_parameters(POOLED_NAME, usable)
        if len(usable) == 1:
            by_map = [estimates.assign(map=usable[0].name)]
        else:
            by_map = [
                _estimate_parameters(item.name, [item])[0]
                for item in track_progress(usable, "Fitting")
            ]
        checks, lengths = _compare_with_ensemble(usable, best, seed)
    table = pd.DataFrame(rows, columns=["map", *usable[0].summary, "problem"])
    table = table.astype(dict.fromkeys(table.select_dtypes("number"), "Int64"))
    return MapFit(
        estimates=estimates.drop(columns="map"),
        by_map=pd.concat(by_map, ignore_index=True),
        maps=table,
        checks=checks,
        lengths=lengths,
        parameters={"module_sizes": usable[0].sizes, **best},
        seed=seed,
        notes=[*(note for file in files for note in file.notes), *_build_notes(table, estimates)],
        inputs=[file.source.manifest_entry for file in files],
    )


def _order_map(file: MapFile, sizes: Sequence[int] | None) -> _OrderedMap:
    """Number the concepts of `file` in their order of introduction, and orient its links."""
    if file.graph is None:
        raise InputError(file.problem)
    unweighted = nx.create_empty_copy(file.graph)
    unweighted.add_edges_from(file.graph.edges())
    arrays = GraphArrays.from_networkx(unweighted)
    n, (position, order) = len(arrays.nodes), resolve_introduction_order(arrays)
    u, v = position[arrays.source], position[arrays.target]
    links = np.unique(np.sort([u[u != v], v[u != v]], axis=0), axis=1)
    if not links.size:
        raise InputError(f"{file.name} has no link between two concepts, so nothing can be fitted")
    if sizes is None:
        sizes = _get_module_sizes(arrays, position, order != "derived", file.name)
    elif sum(sizes) != n:
        raise InputError(f"{file.name} has {n} concepts, but the modules add up to {sum(sizes)}")
    graph = GraphArrays(
        range(n), links[0], links[1], np.ones(links.shape[1]), True, False, {"order": np.arange(n)}
    )
    summary = {
        "concepts": n,
        "links": links.shape[1],
        "modules": len(sizes),
        "order": order,
        "backward_links": int((u > v).sum()) if arrays.directed else 0,
        "self_loops": int((u == v).sum()),
    }
    return _OrderedMap(file.name, graph, tuple(sizes), summary)


def _get_module_sizes(graph: GraphArrays, position: Ints, has_order: bool, name: str) -> list[int]:
    """Return the module sizes that the node attribute ``module`` defines."""
    if (column := graph.node_data.get("module")) is None or not has_order:
        return [len(position)]
    modules = column[np.argsort(position)]
    sizes = Counter(map(str, modules))
    if (modules[1:] != modules[:-1]).sum() >= len(sizes):
        raise InputError(
            f"{name} returns to an earlier module, which the model cannot; "
            f"give --module-sizes {len(position)} to fit it as one"
        )
    return list(sizes.values())


def _estimate_parameters(
    name: str, maps: Sequence[_OrderedMap]
) -> tuple[pd.DataFrame, dict[str, float]]:
    """Return the table of estimates, and the best values as model parameters."""
    rows, best = [], dict[str, float]()
    for cross in (False, True)[: 1 + any(len(item.sizes) > 1 for item in maps)]:
        evidence, names = (
            LinkSample.concatenate([item.build_evidence(cross) for item in maps]),
            (WITHIN_MODULE_PARAMETERS, CROSS_MODULE_PARAMETERS)[cross],
        )
        for parameter, estimate in zip(
            [*names, "cross_reach" if cross else "reach"], evidence.compute_estimates(), strict=True
        ):
            rows.append((name, parameter, *estimate))
        values = evidence.best.tolist() if len(evidence.links) else [1.0, 0.0, 0.0]
        best |= dict(zip(names, values, strict=True))
    return pd.DataFrame(rows, columns=_COLUMNS), best


def _compare_with_ensemble(
    maps: Sequence[_OrderedMap], best: dict[str, float], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the tables that compare each map with simulated maps of the same size."""
    max_size = max(len(item.graph.nodes) for item in maps)
    observed, expected = np.zeros(max_size, dtype=np.int64), np.zeros(max_size)
    ensembles, rows = {}, []
    for sizes, count in track_progress(
        Counter(item.sizes for item in maps).items(), "Growing ensembles"
    ):
        params = GrowthParameters.from_values(
            {"module_sizes": sizes, "ensemble": ENSEMBLE_SIZE, **best}
        )
        ensembles[sizes] = grow_ensemble(params, np.random.default_rng([seed, *sizes])).maps
        expected[: sum(sizes)] += (
            count * GrowthPlan.from_parameters(params).compute_expected_lengths()
        )
    for item in maps:
        observed += np.bincount(item.graph.target - item.graph.source, minlength=max_size)
        measured = metrics.summary(item.graph)
        for metric in METRICS:
            value, samples = measured[metric], ensembles[item.sizes][metric].dropna().to_numpy()
            low, high = np.quantile(samples, [0.025, 0.975])
            rank = np.where(np.isclose(samples, value, rtol=1e-9), 0.5, samples < value).mean()
            inside = bool(low - 1e-9 <= value <= high + 1e-9)
            rows.append((item.name, metric, value, low, samples.mean(), high, 100 * rank, inside))
    columns = ["map", "metric", "value", "low", "mean", "high", "percentile", "inside"]
    lengths = {
        "distance": np.arange(1, max_size),
        "observed": observed[1:],
        "expected": expected[1:],
    }
    return pd.DataFrame(rows, columns=columns), pd.DataFrame(lengths)


def _build_notes(maps: pd.DataFrame, estimates: pd.DataFrame) -> list[str]:
    """Return notes on omitted maps, derived orders, changed links and estimates on a bound."""
    notes = [f"Left out: {problem}" for problem in maps["problem"] if problem]
    if derived := (maps["order"] == "derived").sum():
        notes.append(
            f"{derived} of {maps['order'].count()} maps do not say in which order their concepts "
            "came, so an order with few backward links was derived. α, λ and the fluxes then "
            "describe that order, not the student's; number the labels to give the real one."
        )
    backward, loops = maps["backward_links"].sum(), maps["self_loops"].sum()
    if backward:
        notes.append(
            f"Turned round: {format_count(backward, 'link')} from a newer concept to an older."
        )
    if loops:
        notes.append(f"Left out: {format_count(loops, 'self-loop')}.")
    if on_bound := list(estimates.loc[estimates["on_bound"], "parameter"]):
        notes.append(f"At the edge of the search, so not to be trusted: {', '.join(on_bound)}.")
    return notes
