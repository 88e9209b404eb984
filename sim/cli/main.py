"""Runs one command line, and returns its exit status."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Mapping
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from typing import Any

from sim.arguments import call, make_parser, parse_arguments
from sim.cli.failures import INTERRUPTED, NOT_PASSED, report_failure
from sim.cli.streams import QuietStream
from sim.commands import declaration_of
from sim.common.wording import printable
from sim.errors import InputError
from sim.output.destination_checks import checking_destination


def main(words: list[str] | None = None) -> int:
    if words is None:  # run as a program: collecting garbage among numba's many objects would slow its start and end
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    with redirect_stdout(QuietStream(sys.stdout)) as output, redirect_stderr(QuietStream(sys.stderr)):
        try:
            try:
                return _start(sys.argv[1:] if words is None else words, output)
            finally:
                output.raise_if_lost("standard output")
        except Exception as error:
            return report_failure(error)
        except KeyboardInterrupt as stop:
            print("sim: stopped.", *getattr(stop, "__notes__", ()), file=sys.stderr, flush=True)
            if words is None:  # a normal exit would free memory that other threads are still using
                os._exit(INTERRUPTED)
            return INTERRUPTED


def _start(words: list[str], output: QuietStream) -> int:
    parser = make_parser()
    options = parse_arguments(parser, words)
    if "command" not in options:
        parser.print_help()
    elif options.pop("watch", False):
        from sim.cli.watching import watch

        watch(options, partial(_run_and_carry_on, output))
    else:
        return _run(options)
    return 0


def _run_and_carry_on(output: QuietStream, options: Mapping[str, Any]) -> bool:
    """Runs once under --watch, where bad input is not the end. Returns whether the output is still being read."""
    try:
        _run(dict(options))
    except InputError as error:
        report_failure(error)
    output.flush()
    return output.error is None


def _run(options: dict[str, Any]) -> int:
    from sim.output.terminal import on_one_screen

    command, style, table = options.pop("command"), options.pop("format", "table"), options.pop("table", None)
    out = options.pop("out", None) if declaration_of(command).saves_result else None
    if "cluster" in options:
        logging.getLogger("distributed.client").disabled = True  # its tracebacks would bury our own message
    with checking_destination(command, out):
        result = call(command, options)
    text = on_one_screen(result) if (style, table) == ("table", None) else result.to_text(style, table)
    try:
        result.save(out, table)  # first, so that the file does not wait for a slow reader
    finally:
        print(text, end="", flush=True)
    if style == "csv":  # CSV has no place for the game's name, the warnings or the notes
        source = [f"Game: {result.meta['source']}"] * (result.meta["source"] is not None)
        for line in source + [f"Warning: {each}" for each in result.meta.get("warnings", ())] + result.meta["notes"]:
            print(printable(line), file=sys.stderr)
    if out is not None:
        print(f"Saved {printable(out)}", file=sys.stderr)
    return NOT_PASSED if result.meta.get("verdict", "pass") != "pass" else 0
