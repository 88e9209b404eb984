"""Quotes commands for this machine's shell, so that a designer can paste them."""

import re
import shlex
import sys

_TOML_TEXT = re.compile(r'"((?:[^"\\]|\\.)*)"')


def shell_line(*words: object) -> str:
    """The words of a command, each in quotes if it needs them."""
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, map(str, words)))


def words_in(line: str) -> list[str]:
    """The words that `shell_line` made this line of."""
    if sys.platform != "win32":
        return shlex.split(line)
    words = re.findall(r"""\"(?:[^"]|"")*"|'(?:[^']|'')*'|\S+""", line)
    return [word[1:-1].replace(word[0] * 2, word[0]) if word[0] in "\"'" else word for word in words]


def _for_windows(word: str) -> str:
    """Double quotes are the only ones that both Command Prompt and PowerShell read."""
    if re.fullmatch(r"[\w./\\:=+-][\w./\\:=+@-]*", word):
        return word
    if re.search("[$`\u201c-\u201e]", word):  # within double quotes, PowerShell would run $(this)
        return "'{}'".format(re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word))
    # Both take a doubled quote for a plain one. Backslashes are doubled only before a quote.
    return '"{}"'.format(re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", word).replace('"', '""'))


def toml_for_shell(value: str) -> str:
    """On Windows, TOML text goes in single quotes where it can, since Windows PowerShell drops inner double ones."""
    if sys.platform != "win32":
        return value
    return _TOML_TEXT.sub(lambda text: text[0] if re.search(r"['\\]", text[1]) else f"'{text[1]}'", value)
