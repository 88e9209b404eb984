"""Times the lab in Chromium, from the key that changes a number until the pin shows its first new figures."""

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

EDITS = 8
PINS = {"A duel": ("knight@5", "mage@5", "< 1 s"), "4 v 4": ("rivals", "", "< 3 s")}


def time_edits(page, label, party, foes, target):
    """Each edit comes while the fighters still practise the last one. The whole game is pinned too."""
    page.get_by_label("Party", exact=True).fill(party)
    page.get_by_label("Foes", exact=True).fill(foes)
    page.keyboard.press("Enter")
    pin, seconds = f".pin[aria-label^='{party}']", []
    page.wait_for_selector(f"{pin}.final")
    for _ in range(EDITS):
        began = time.perf_counter()
        page.locator(".fields input").press("ArrowDown")
        page.wait_for_function("pin => document.querySelector(pin)?.matches(':not(.stale)')", arg=pin)
        seconds.append(time.perf_counter() - began)
        time.sleep(1)
    page.wait_for_selector(f"{pin}.final")
    show(f"{label}: first figures, median", f"{statistics.median(seconds):.2f} s", target)
    show(f"{label}: first figures, slowest", f"{max(seconds):.2f} s", target)
    show(f"{label}: final figures of the last edit", f"{time.perf_counter() - began:.1f} s")
    page.locator(pin).get_by_label("Unpin").click()


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        running_lab(Path(folder)) as (_, address),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(bypass_csp=True)  # for the function that waits
        page.set_default_timeout(180_000)
        began = time.perf_counter()
        page.goto(f"{address}#/entry/constants/regain_percent")
        page.wait_for_selector(".pin:not(.stale)")
        show(f"Over {EDITS} edits", "measured", "target")
        show("From opening the page to the whole game's first figures", f"{time.perf_counter() - began:.1f} s")
        page.get_by_text("Pin a fight").click()
        for label, pinned in PINS.items():
            time_edits(page, label, *pinned)
