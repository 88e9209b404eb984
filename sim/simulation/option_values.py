"""Reads the numbers that options take, such as `--fights 1e5` and `--precision 0.5%`."""

import hashlib
import math
import os
import re
from contextlib import suppress
from decimal import Decimal

from sim.errors import InputError
from sim.game import limits

SEED = 1
PRACTICE_VARIABLE = "SIM_PRACTICE"
_LEAST_PRACTICE, _MOST_PRACTICE = 0.01, 100
_LEAST_EFFORT, _MOST_EFFORT = 0.1, 1_000


def whole(option: str, value: object, least: int, most: int) -> int:
    """A count as people type it: 100000, 100,000, 100_000 or 1e5."""
    text = str(value).strip()
    with suppress(ArithmeticError):
        number = Decimal(text.replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+", text) else text)
        if least <= number <= most and number % 1 == 0:
            return int(number)
    raise InputError(f"--{option} {value}: give a whole number from {least:,} to {most:,}.")


def read_seed(seed: int | str | None) -> int:
    return whole("seed", SEED if seed is None else seed, 0, 2**64 - 1)


def read_precision(value: str | float) -> float:
    text = str(value).strip().lstrip("±")
    try:
        precision = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        precision = math.nan
    if not 1e-6 <= precision <= 0.2:
        raise InputError(f"--precision {value}: give the ± of the win rate with a % sign, from 0.0001% to 20%.")
    return precision


def derived_seed(seed: int, *purpose: object) -> int:
    """A seed for one purpose, such as confirming a result, that shares no luck with the original."""
    return int.from_bytes(hashlib.sha256(repr((seed, *purpose)).encode()).digest()[:8])


def read_workers(workers: int | str | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return whole("workers", min(cores, limits.WORKERS) if workers is None else workers, 1, limits.WORKERS)


def read_digits(digits: int | str | None) -> int | None:
    return None if digits is None else whole("digits", digits, 0, 10)


def read_effort(value: float | str | None) -> float:
    return _factor(
        f"--effort {value}",
        1 if value is None else value,
        _LEAST_EFFORT,
        _MOST_EFFORT,
        "the study is four times as long as usual",
    )


def practice_factor() -> float:
    """How many times as long as usual to practise."""
    text = os.environ.get(PRACTICE_VARIABLE) or "1"
    return _factor(
        f"{PRACTICE_VARIABLE}={text}", text, _LEAST_PRACTICE, _MOST_PRACTICE, "practice is four times as long"
    )


def _factor(typed: str, value: float | str, least: float, most: float, at_four: str) -> float:
    with suppress(TypeError, ValueError):
        if least <= (factor := float(value)) <= most:
            return factor
    raise InputError(f"{typed}: give a number from {least} to {most:,}. At 4, {at_four}.")
