"""Times the lab's sliders in Chromium, from the key that moves one until the new figures are on the page."""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from measuring import show
from playwright.sync_api import sync_playwright

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from labs import running_lab

MOVES = 10
MATCHUPS = {"knight@1 v berserker@1": "Sides of my own choosing"}
MATCHUPS |= {name: f"Encounter: {name}" for name in ("rivals", "ledge")}
_TIMED = """value => new Promise(done => {
  const began = performance.now(), panel = document.querySelector(".lab-panel");
  const watch = new MutationObserver(() => {
    const status = panel.querySelector(".current .status");
    if (!status || !panel.querySelector(".command")?.textContent.includes(`regain_percent=${value} `)) return;
    watch.disconnect();
    done([(performance.now() - began) / 1000, +status.textContent.match(/from ([\\d,]+)/)[1].replace(",", "")]);
  });
  watch.observe(panel, { childList: true, subtree: true });
  const handle = [...panel.querySelectorAll(".noUi-handle")].at(-1);
  handle.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", bubbles: true }));
})"""


def sliders(page):
    """Each move is to a new value, and comes while the last one's figures are still being refined."""
    for name, choice in MATCHUPS.items():
        page.select_option(".lab-choice select", label=choice)
        page.get_by_role("button", name="Reset").click()
        page.wait_for_selector(f".current .matchup:has-text('{name}')")
        page.wait_for_selector(".current .verdict:has-text('Nothing is tweaked')")
        seconds, fights = zip(*(page.evaluate(_TIMED, 49 - move) for move in range(MOVES)), strict=True)
        show(f"{name}: first figures, median", f"{statistics.median(seconds):.2f} s", "< 1 s")
        show(f"{name}: first figures, slowest", f"{max(seconds):.2f} s", "< 1 s")
        show(f"{name}: pairs of fights in them, median", f"{statistics.median(fights):,.0f}")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        running_lab(Path(folder)) as (_, address),
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        ).new_page()
        began = time.perf_counter()
        page.goto(address)
        page.wait_for_selector(".current", timeout=120_000)
        show(f"Over {MOVES} moves", "measured", "target")
        show("from opening the page to the first figures", f"{time.perf_counter() - began:.1f} s")
        sliders(page)
