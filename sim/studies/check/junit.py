"""A check as JUnit XML, which CI services show as a list of tests."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sim.common.wording import printable
from sim.output.text_tables import warnings_of
from sim.result import Result, Row


def _change(row: Row) -> str:
    if row["metric"] == "scenario":
        return "This scenario is in the baseline but no longer in the game"
    return f"{row['metric']} changed by {row['delta']:+.4f} ({row['low']:.4f} to {row['high']:.4f})"


def as_junit(result: Result) -> str:
    """A test case for each scenario and each target. An inconclusive one counts as a failure."""
    tests: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for row in result.rows("changes"):
        tests.setdefault(("baseline", row["scenario"]), []).append((row["verdict"], _change(row)))
    for row in result.rows("targets"):
        text = f"{row['metric']} is {row['found']}, and should be {row['wanted']}"
        text = f"{row['scenario']}: {text}" if row["build"] else text
        tests.setdefault(("targets", row["target"]), []).append((row["verdict"], text))
    suite = Element("testsuite", name=printable(result.meta["game"]), tests=str(len(tests)), errors="0")
    for (group, name), outcomes in tests.items():
        case = SubElement(suite, "testcase", classname=f"balance.{group}", name=printable(name))
        if problems := [(verdict, text) for verdict, text in outcomes if verdict != "pass"]:
            kind = min(verdict for verdict, _ in problems)
            lines = [printable(f"{verdict}: {text}") for verdict, text in problems]
            # Some services show the message, and GitLab only the text.
            SubElement(case, "failure", type=kind, message="; ".join(lines)).text = "\n".join(lines)
    suite.set("failures", str(len(suite.findall("testcase/failure"))))
    suite.set("time", f"{result.meta['seconds']:.1f}")
    SubElement(suite, "system-out").text = "\n".join(
        map(printable, warnings_of(result) + result.meta["findings"] + result.meta["notes"])
    )
    root = Element("testsuites")
    root.append(suite)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'
