"""Reads one TOML file, and explains its syntax errors. For `lint` it also recovers what it can of a faulty file."""

import re
import tomllib
from contextlib import suppress
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from sim.errors import InputError
from sim.game import limits
from sim.game.validation.problems import Place, Problems

_FAULTS = (ValueError, RecursionError)
_HEADER_OR_PROSE = re.compile(r'""".*?"""|^(?=\[[^\n,=]*$)|^(?=\[[^\n,=]*\][ \t]*#)', re.MULTILINE | re.DOTALL)
_MOST_FAULTS = 100


def read_text(file: Path) -> str:
    try:
        if file.stat().st_size > limits.FILE_BYTES:
            raise InputError(f"{file}: larger than the limit of {limits.FILE_BYTES:,} bytes. Split it up.")
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{file}: cannot be read ({error.strerror}). Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{file}: not UTF-8 text. Save it again with the encoding UTF-8.") from None


def parse_toml(file: Path, text: str, problems: Problems) -> tuple[dict[str, Any], str]:
    """The values, and the text that they were read from, in which a faulty line is left blank."""
    try:
        return tomllib.loads(text), text
    except _FAULTS as fault:
        if not problems.gather:
            raise _syntax_error(file, fault, text.split("\n")) from None
    # Each table is tried by itself, so that a bracket left open spoils no other.
    lines = text.split("\n")
    offsets = [0, *(match.start() for match in _HEADER_OR_PROSE.finditer(text) if not match[0])]
    starts = sorted({0, *accumulate(text.count("\n", *span) for span in pairwise(offsets)), len(lines)})
    for start, end in (span for span in pairwise(starts) if _fault_in(lines[slice(*span)])):
        lines[start:end] = _without_faults(file, [""] * start + lines[start:end], [start, end], problems)[start:]
    text = "\n".join(_without_faults(file, lines, starts, problems))
    return tomllib.loads(text), text


def _fault_in(lines: list[str]) -> Exception | None:
    try:
        tomllib.loads("\n".join(lines))
    except _FAULTS as fault:
        return fault
    return None


def _without_faults(file: Path, lines: list[str], starts: list[int], problems: Problems) -> list[str]:
    """Blanks each faulty line. If the fault may run on to later lines, it blanks the rest of that table."""
    for _ in range(_MOST_FAULTS):
        if not (fault := _fault_in(lines)):
            return lines
        at = _line_in(fault, lines) - 1
        start, end = next(span for span in pairwise(starts) if at < span[1])
        first = next((index for index in range(at, start, -1) if not _fault_in(lines[start:index])), start)
        is_open = "(at end of document" in str(fault)
        problems.add(_syntax_error(file, fault, lines, first + 1 if is_open else None))
        is_header = first == start and lines[start].lstrip().startswith("[")
        alone = first == at and not is_header and _stands_alone(lines[at])
        end = at + 1 if alone else end
        lost = "\n".join(lines[first:end])
        problems.mark_unreadable(_damaged_entry(lines[start], lines[first] if alone else "", lost, is_header), lost)
        lines[first:end] = [""] * (end - first)
    problems.mark_unreadable(())
    return [""] * len(lines)


def _stands_alone(line: str) -> bool:
    """Whether the line neither leaves a bracket open nor looks like an item of a list."""
    is_closed = all(line.count(left) <= line.count(right) for left, right in ("[]", "{}"))
    return is_closed and not re.search(r'''"""|^\s*(\{|"[^=]*$)''', line)


def _damaged_entry(header: str, line: str, lost: str, is_header: bool) -> Place | None:
    """The entry that the blanked text belonged to. It is () if the text had an include, and None if it is unknown."""
    keys = re.findall(r"[^][\s.\"'=]+", header.partition("#")[0]) if header.lstrip().startswith("[") else []
    with suppress(*_FAULTS):
        table, keys = tomllib.loads(header if keys else ""), []
        while isinstance(table, dict) and table:
            key, table = next(iter(table.items()))
            keys.append(key)
    if not keys and re.search(r"(?im)^\s*include\b", lost):
        return ()
    keys += [] if is_header else re.findall(r"[^\s.\"']+", line.partition("=")[0])
    return tuple(keys[:2]) or None


def _line_in(fault: Exception, lines: list[str]) -> int:
    at = re.search(r"at line (\d+), column (\d+)", str(fault))
    if at and not ("Unclosed array" in str(fault) and not lines[int(at[1]) - 1][: int(at[2]) - 1].strip()):
        return int(at[1])
    # A comma or a bracket is missing from the last line before.
    before = lines[: int(at[1]) - 1] if at else lines
    return max((number for number, line in enumerate(before, 1) if line.partition("#")[0].strip()), default=1)


def _syntax_error(file: Path, fault: Exception, lines: list[str], number: int | None = None) -> InputError:
    number = number or _line_in(fault, lines)
    return InputError(f"{file}:{number}: not valid TOML: {fault}. {_hint(str(fault), lines[number - 1])}")


def _hint(message: str, line: str) -> str:
    if re.search("[“”‘’]", line):  # noqa: RUF001
        return 'That line has curly quotes: use straight ones (").'
    if re.search(r"[^\S \t\r]|\u200b", line):
        return "That line has a no-break or invisible space, as pasted text can. Type its spaces again."
    if line.startswith("```"):
        return "Remove the ``` lines that came with the pasted text."
    if "twice" in message or "overwrite" in message or "Duplicate" in message:
        return "A key or id is defined twice: rename or remove one."
    if re.search(r"=\s*-?\d+,\d+\s*(#.*)?$", line):
        return "Write decimals with a point (1.5), and no separator in thousands."
    bare = re.sub(r"\"[^\"]*\"|'[^']*'|#.*", "", line)
    if re.search(r"^\s*\[[^]=,]*([^\x00-\x7f]|\w +\w)|(^|[{,])[^=,]*([^\x00-\x7f]|\w +\w)[^=,]*=", bare):
        return 'A name with spaces, or letters beyond A to Z, needs quotes, as in [weapons."épée longue"].'
    if "\\" in line and re.search("Unescaped|hex value|Unicode", message):
        return 'In a path, write / for \\, as in "skills/arms.toml".'
    if re.search(r"=\s*(True|False|TRUE|FALSE)\b", bare):
        return "Write true and false in lower case."
    if "table declaration" in message:
        return "A heading ends with ], as in [weapons.club]."
    if "Unclosed array" in message or "(at end of document" in message:
        return "A list needs a comma between its items and a ] at its end, and text a closing quote."
    return 'Text and formulas need quotes, as in damage = "1d8", and a { } table must stay on one line.'
