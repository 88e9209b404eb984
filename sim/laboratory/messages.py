"""What the lab prints in the terminal that started it."""

import sys

from sim.common.wording import printable


def say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def announce(address: str, opens_browser: bool) -> None:
    lead = "The lab is opening in your browser. If it does not, go to" if opens_browser else "The lab is at"
    print(lead, f"  {address}", "Leave this window open. Ctrl-C here stops the lab.", sep="\n", flush=True)
