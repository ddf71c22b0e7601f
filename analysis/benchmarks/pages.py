"""The CPU time of one frame of the report at 5,000 nodes, in Chromium without a GPU.

python -m analysis.benchmarks.pages
"""

import shutil
import sys
import tempfile
from pathlib import Path

import networkx as nx
from playwright.sync_api import sync_playwright

import knownet as kn

NODE_COUNT = 5_000
FRAME_COUNT = 40
# 30 frames per second for gestures, and the shortest interval of playback at normal speed.
MAX_MILLISECONDS = {"pan": 33, "zoom": 33, "step": 120}

_ACTIONS = {
    "pan": "network.camera.panBy(i % 2 ? 3 : -3, 0)",
    "zoom": "network.camera.zoomBy(i % 2 ? 1.1 : 1 / 1.1)",
    "step": "store.setStepIndex(i % 10)",
}
_RUN_FRAMES = """async () => {{
    const {{ store, network }} = viewer.components;
    for (let i = 0; i < {frame_count}; i++) {{
        {action};
        network.requestCameraDraw();
        await new Promise(requestAnimationFrame);
    }}
}}"""


def measure_frame_times(path: Path) -> dict[str, float]:
    """Return the milliseconds per frame of each action, summed over the browser's processes."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        session = browser.new_browser_cdp_session()

        def get_cpu_seconds() -> float:
            processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
            return float(sum(process["cpuTime"] for process in processes))

        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(path.as_uri())
        page.evaluate("""() => {
            const { store, network } = viewer.components;
            store.filters.maxNodes = 0;
            store.emit("display");
            network.camera.fitLayout(network.layout);
            network.finishAnimation();
        }""")
        milliseconds = {}
        for name, action in [*_ACTIONS.items()] * 2:  # The first round warms up the compiler.
            start = get_cpu_seconds()
            page.evaluate(_RUN_FRAMES.format(frame_count=FRAME_COUNT, action=action))
            milliseconds[name] = 1000 * (get_cpu_seconds() - start) / FRAME_COUNT
        browser.close()
    return milliseconds


def main(directory: Path) -> bool:
    graph = nx.barabasi_albert_graph(NODE_COUNT, 2, seed=0)
    kn.save_spreading(graph, kn.spread(graph, {0: 100}, 10), directory)
    milliseconds = measure_frame_times(directory / "report.html")
    for name, value in milliseconds.items():
        print(f"{name}: {value:.0f} ms per frame, {graph.number_of_edges():,} links")
    return all(value <= MAX_MILLISECONDS[name] for name, value in milliseconds.items())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        sys.exit(not main(Path(temporary_directory)))
