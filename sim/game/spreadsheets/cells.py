"""Reads a cell as the value that TOML would have given. A bad cell raises ValueError."""

import math
import re
import tomllib
from typing import Any

from sim.game.spreadsheets.columns_from_schema import CellKind, Form, header_key
from sim.game.spreadsheets.grids import SPACES, Cell, Unusable

EXACT = "toml:"
DATE = (
    "{} is a date or a time, which a spreadsheet makes of entries such as 1/2. "
    "Format the cell as text and type it again, or write a fraction as 0.5."
)
ERROR = "the spreadsheet shows the error {} here. Mend its formula. If you typed text, format the cell as text first."
PERCENT = "{} could mean that number, or a hundredth of it. Write the number that you mean, in a cell with no % format."

# Spreadsheets save these in the language of their menus.
_TRUE = ("true", "yes", "y", "x", "1", "✓", "✔", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar")
_FALSE = ("false", "no", "n", "0", "falsch", "faux", "falso", "onwaar")
_ERRORS = re.compile(r"#[¡¿]?[A-ZÄÖÜ/0]+[!?]|#N/?[ADV]|(Err|Fehler):\d{3}")
_MONTH = r"(jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATES = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d|\d{4}))([ T]\d\d?:.*)?|\d\d?:\d\d(:\d\d)?( [ap]m)?"
    rf"|0\d[-/]\d\d|\d\d[-/]0\d|\d\d?\.?[- ]{_MONTH}([- ]\d+)?|{_MONTH}[- ]\d\d?(,? \d{{4}})?",
    re.IGNORECASE,
)
_DISTANCES = ("range", "radius", "cone", "line", "width", "distance", "melee_range", "arena_margin")
_SEVERAL_DISTANCES = re.compile(r"(?!1/[24]$)[1-9]\d{0,2}( ?(/|-|–|\.\.|to) ?[1-9]\d{0,2})+ ?(ft\.?|feet|')?")
_STRAIGHT = str.maketrans("“”„‟«»‘’‚−–\xa0\u202f", '""""""\'\'\'--  ')  # noqa: RUF001
_EXAMPLES = {
    Form.TABLES: '[{ damage = "1d6" }, { apply = "cut", turns = 2 }]',
    Form.TABLE: "{ defense = 1, speed = -1 }",
    Form.GROUPS: "strength, speed; strength, mind",
    Form.PAIR: "0.6, 0.8",
}


def read_cell(cell: Cell, kind: CellKind, key: str = "", point_is_decimal: bool = False) -> Any:
    text = as_text(cell)
    if kind.form is Form.NUMBER and key in _DISTANCES:
        _refuse_several_distances(text)
    if isinstance(cell, Unusable):
        if kind.form is Form.PROSE and cell.shown:
            return cell.shown
        raise ValueError(cell.problem)
    if text.startswith(EXACT):
        return _toml(text.removeprefix(EXACT), kind)
    if kind.form is Form.PROSE:
        return text
    if _ERRORS.fullmatch(text):
        raise ValueError(ERROR.format(text))
    if _DATES.fullmatch(text) and not (kind.form is Form.PAIR and text.count("/") == 1):
        raise ValueError(DATE.format(text))
    if kind.form is Form.FLAG:
        return _flag(text)
    if kind.form is Form.COST and (ends := _ends_of_range(text)):
        return [_single(end, kind, point_is_decimal) for end in ends]
    if kind.form in (Form.NUMBER, Form.FORMULA, Form.COST, Form.LOOSE, Form.WORD):
        return _single(text, kind, point_is_decimal or not isinstance(cell, str))
    if kind.or_number and (number := _number(text, point_is_decimal or not isinstance(cell, str))) is not None:
        return number
    if key and (pasted := re.match(rf"{re.escape(key)}\s*=\s*(?=[\[{{])", text, re.IGNORECASE)):
        text = text[pasted.end() :]
    if kind.form is Form.PAIR:
        return _pair(text, key, point_is_decimal)
    return _table(text, kind) if kind.form is Form.TABLE else _list(text, kind)


def _refuse_several_distances(text: str) -> None:
    """Other games give a weapon a normal and a long range, as in 20/60. A spreadsheet makes a date of 5/15."""
    fix = "Write a single number of feet"
    if _SEVERAL_DISTANCES.fullmatch(text):
        first = re.split(r"\D", text)[0]
        raise ValueError(f"{text!r} gives several distances, but the rules have only one. {fix}, such as {first}.")
    if _DATES.fullmatch(text):
        raise ValueError(f"{text} is a date, which a spreadsheet makes of distances such as 5/15. {fix}.")


def read_name(cell: Cell) -> str:
    if isinstance(cell, Unusable):
        raise ValueError(cell.problem)
    if _ERRORS.fullmatch(as_text(cell)):
        raise ValueError(ERROR.format(cell))
    name = str(read_cell(cell, CellKind(Form.PROSE)))
    return name if as_text(cell).startswith(EXACT) else _tidy(name)


def _tidy(name: str) -> str:
    return " ".join(name.split()).strip(SPACES)


def is_unticked(cell: Cell) -> bool:
    """Whether the cell is an empty checkbox. Those often run on down a column, past the last entry."""
    return as_text(cell).casefold() in _FALSE


def is_set_aside(cell: Cell) -> bool:
    """Whether the cell starts with #, which marks a row or column as the designer's own."""
    return isinstance(cell, str) and cell.startswith("#") and not _ERRORS.fullmatch(cell)


def as_text(cell: Cell) -> str:
    """The cell as a spreadsheet shows it. With 15 digits, 0.1 * 3 is 0.3."""
    if isinstance(cell, Unusable):
        return cell.shown
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _flag(text: str) -> bool:
    if text.casefold() not in (*_TRUE, *_FALSE):
        raise ValueError(f"TRUE or FALSE belongs here, not {text!r:.60}.")
    return text.casefold() in _TRUE


def _number(text: str, point_is_decimal: bool) -> int | float | None:
    text = text.translate(_STRAIGHT)
    if re.fullmatch(r"[-+]?[\d.,]+ ?%", text):
        raise ValueError(PERCENT.format(text))
    grouped = re.fullmatch(r"([-+]?[1-9]\d{0,2}([., '])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", text)
    if grouped and grouped[2] in ".," and text.count(grouped[2]) == 1 and not grouped[3]:
        if grouped[2] == "," or not point_is_decimal:
            whole, decimal = text.replace(grouped[2], ""), text.rstrip("0").rstrip(".,")
            decimal += "0" * (decimal == text)
            raise ValueError(f"{text} could have a decimal mark or a thousands mark. Write {decimal} or {whole}.")
    elif grouped:
        text = f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
    if not re.fullmatch(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?", text):
        return None
    value = float(text.replace(",", "."))
    if not math.isfinite(value):
        raise ValueError(f"{text:.60} is too large a number.")
    return int(value) if value.is_integer() else value


def _single(text: str, kind: CellKind, point_is_decimal: bool) -> Any:
    if quoted := re.fullmatch(r'["“”„]([^"“”„]*)["“”]', text):
        return quoted[1]
    if choice := next((each for each in kind.choices if each == header_key(text)), None):
        return choice
    if kind.form is Form.WORD:
        return _tidy(text)
    if (number := _number(text, point_is_decimal)) is not None:
        return number
    if kind.form is Form.NUMBER:
        words = "".join(f" or '{choice}'" for choice in kind.choices)
        fix = "Leave out units. An empty cell is the default."
        if re.search(r"(?<!\d)\d/\d(?!\d)|[½¼¾]", text):
            fix = "Write a fraction as 0.5."
        elif re.search(r"\d ?[-–/] ?\d", text):
            fix = "Choose one number, and write a fraction as 0.5."
        raise ValueError(f"a number{words} belongs here, not {text!r:.60}. {fix}")
    return text.translate(_STRAIGHT)


def _pair(text: str, key: str, point_is_decimal: bool) -> list[int | float]:
    inner = text.removeprefix("[").removesuffix("]")
    splits = (re.split(separator, inner) for separator in (r";|\.\.|…| to ", r",\s", ","))
    pair = []
    for part in next((parts for parts in splits if len(parts) == 2), ()):
        is_rate = key in ("win_rate", "any_death") and part.strip().endswith("%")
        number = _number(part.strip().removesuffix("%" * is_rate).strip(), point_is_decimal)
        if number is not None:
            pair.append(float(f"{number / 100:.15g}") if is_rate else number)
    if len(pair) != 2:
        raise ValueError(f"two numbers belong here, not {text!r:.60}. Write them as {_EXAMPLES[Form.PAIR]}.")
    return pair


def _ends_of_range(text: str) -> list[str] | None:
    """The two formulas of a cost such as `1..level` or `[1, 4]`. None if it is a single amount, as 1,000 may be."""
    if re.fullmatch(r"\d+ ?[-–/] ?\d+", text):
        fix = "Write a range as 1..4, or else the one amount."
        raise ValueError(f"{text} could be a range or arithmetic. {fix}")
    inner = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    ends = [end.strip() for end in re.split(r"(?:;|\.\.|…| to |,(?!\d{3}))(?![^(){}]*[)}])", inner)]
    return ends if len(ends) == 2 and all(ends) else None


def _table(text: str, kind: CellKind) -> Any:
    if text.startswith("{"):
        return _toml(text, kind)
    return _toml(f"{{ {text} }}", kind) if "=" in text else text


def _list(text: str, kind: CellKind) -> Any:
    is_bracketed = text.startswith("[")
    is_toml = "{" in text or re.search(r"""(^|[\[,])\s*["'“”„‘]""", text)  # noqa: RUF001
    if is_toml and not re.match(r"\w+\s*=", text):
        items = _toml(text if is_bracketed else f"[{text}]", kind)
        return [items] if kind.form is Form.GROUPS and not is_bracketed else items
    if kind.form is Form.TABLES and "=" in text:
        return [_table(text, kind)]
    if is_bracketed and kind.form is not Form.GROUPS and text.endswith("]"):
        text = text[1:-1]
    elif is_bracketed:
        return _toml(text, kind)
    if kind.form is Form.GROUPS:
        return [_words(group) for group in re.split("[;\n]", text) if _words(group)]
    return _words(text)


def _words(text: str) -> list[str]:
    return [word for part in re.split("[,;\n]", text) if (word := _tidy(part))]


def _toml(text: str, kind: CellKind) -> Any:
    """Parses TOML as it is written, or failing that with curly quotes straightened and its lines joined."""
    mended = re.sub(r"\}\s*\n\s*\{", "}, {", text.translate(_STRAIGHT)).replace("\n", " ")
    for attempt in (text, mended):
        try:
            document = tomllib.loads(f"value = {attempt}")
        except (ValueError, RecursionError) as error:
            problem = re.sub(r" \(at .*", "", str(error))
        else:
            if len(document) == 1:
                return document["value"]
            problem = "More than one value"
    if re.search(r"=\s*-?\d+,\d", text):
        fix = "Inside TOML, write decimals with a point: 0.5."
    else:
        example = _EXAMPLES.get(kind.form, '["parry", "gash"]')
        fix = f"Text needs quotes, and brackets must close, as in {example}."
    raise ValueError(f"{text!r:.60} is not valid TOML ({problem}). {fix}")
