"""The `sim` command."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Mapping
from typing import Any

import sim
from sim.cli.arguments import make_parser, parse_arguments
from sim.errors import InputError
from sim.wording import printable

CHECK_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_OWN_OUT = ("report", "baseline", "tune")  # these write more than their Result


def main(words: list[str] | None = None) -> int:
    if words is None:  # the process is ours, and need not search all of numba for garbage as it starts and ends
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    parser, status = make_parser(), 0
    try:
        options = parse_arguments(parser, sys.argv[1:] if words is None else words)
        if "command" not in options:
            parser.print_help()
        elif options.pop("watch", False):
            from sim.cli.watching import watch

            watch(options, _run_and_carry_on)
        else:
            status = _run(options)
        sys.stdout.flush()
    except InputError as error:
        _complain(error)
        return BAD_INPUT
    except KeyboardInterrupt as stop:
        print("sim: stopped.", *getattr(stop, "__notes__", ()), file=sys.stderr, flush=True)
        if words is None:  # Python's own way out would tear down what other threads are still running
            os._exit(INTERRUPTED)
        return INTERRUPTED
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status


def _complain(error: InputError) -> None:
    print("\n".join(f"sim: {printable(line)}" for line in str(error).split("\n")), file=sys.stderr)


def _run_and_carry_on(options: Mapping[str, Any]) -> None:
    try:
        _run(dict(options))
    except InputError as error:
        _complain(error)


def _run(options: dict[str, Any]) -> int:
    from sim.game.overrides import parse_setting
    from sim.output.formats import check_ending

    command, style, table = options.pop("command"), options.pop("format", "table"), options.pop("table", None)
    out = None if command in _OWN_OUT else options.pop("out", None)
    if out is not None:
        check_ending(out, command)
    if "cluster" in options:
        logging.getLogger("distributed.client").disabled = True  # its tracebacks would bury our own message
    if "set" in options:
        options["set"] = dict(map(parse_setting, options["set"]))
    leading = [] if command in ("init", "odds") else [options.pop("game", None)]
    leading += options.pop("names", ())
    result: sim.Result = getattr(sim, command)(*leading, **options)
    text = result.to_text(style, table)
    sys.stdout.write(text)
    if style == "csv":  # which has no room for them
        for line in [f"Game: {result.meta['source']}"] * (result.meta["source"] is not None) + result.meta["notes"]:
            print(printable(line), file=sys.stderr)
    if out is not None:
        result.save(out, table)
        print(f"Saved {printable(out)}", file=sys.stderr)
    return CHECK_FAILED if result.meta.get("verdict", "pass") != "pass" else 0
