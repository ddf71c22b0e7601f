"""The time from a slider's move in the explorer to the updated picture, on each model's sample.

    python -m analysis.benchmarks.explorer

Needs Chromium and the extra `test`. Each figure is the median over the moves of the main sliders.
"""

import json
import shutil
import subprocess
import sys
from statistics import median

import psutil
from playwright.sync_api import CDPSession, Page, sync_playwright

from knownet.classroom.explorer.controls import build_controls
from knownet.models.registry import MODELS

TARGET_MILLISECONDS = 200
STEP_OFFSETS = (1, 2, 3, -1, -2, 0)

# Resolves after the frame that follows the update has been drawn.
_MOVE_SLIDER = """async ([name, value]) => {
  const slider = document.querySelector(`[type=range][aria-describedby=help-${name}]`);
  const result = document.getElementById("result");
  const start = performance.now();
  slider.value = value;
  for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type, { bubbles: true }));
  await new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (result.ariaBusy === "false") resolve(observer.disconnect());
    }).observe(result, { attributes: true });
  });
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  if (document.getElementById("error").textContent) throw new Error("the run failed");
  return performance.now() - start;
}"""


def get_cpu_seconds(server: psutil.Process, session: CDPSession) -> tuple[float, float]:
    """Return the CPU time of the server, and of the page's main thread."""
    metrics = {m["name"]: m["value"] for m in session.send("Performance.getMetrics")["metrics"]}
    return sum(server.cpu_times()[:2]), metrics["ThreadTime"]


def measure_model(name: str, page: Page, server: psutil.Process) -> list[float]:
    """Return the median wall time, server CPU time and page CPU time, in milliseconds."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")
    page.select_option("#model", name)
    page.wait_for_selector("#result[aria-busy=false]", timeout=120_000)
    rows = []
    for control in build_controls(name):
        if control["isMain"] and control["kind"] == "slider":
            for offset in STEP_OFFSETS:
                value = control["default"] + offset * control["step"]
                before = get_cpu_seconds(server, session)
                wall_time = page.evaluate(_MOVE_SLIDER, [control["name"], value])
                after = get_cpu_seconds(server, session)
                rows.append(
                    [wall_time, *(1e3 * (b - a) for a, b in zip(before, after, strict=True))]
                )
    return [median(column) for column in zip(*rows, strict=True)]


def main() -> None:
    command = [sys.executable, "-m", "knownet", "explore", "--no-browser", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, sync_playwright() as driver:
        try:
            executable = shutil.which("chromium") or shutil.which("google-chrome")
            browser = driver.chromium.launch(executable_path=executable)
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.goto(json.loads(server.stdout.readline())["url"])
            print(f"Milliseconds; the target is {TARGET_MILLISECONDS}.\n")
            print("| Model | Wall | Server CPU | Page CPU |\n|---|--:|--:|--:|")
            for name in MODELS:
                times = measure_model(name, page, psutil.Process(server.pid))
                print(f"| {name} | {' | '.join(f'{time:.0f}' for time in times)} |", flush=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
