"""The headings and verdicts of the table of skills, explained for a designer."""

from collections.abc import Sequence

from sim.result import Row
from sim.studies.skills import worth

_HEADINGS = {
    "Uses": "how often the build uses the skill in a fight, on average. A passive skill has none.",
    "Lost if banned": "the points of win rate that the build loses without the skill. From 50% to 42% is 8 points.",
}
_LEAD = {
    "Lead over best other": "how much more the build wins with it than with the best skill that it could take instead."
}
_VERDICTS = {
    worth.OVERPOWERED: f"it clearly beats the other choices by over {100 * worth.OVERPOWERED_LEAD:g} points, so every "
    "player will take it.",
    worth.STRONG: f"the build clearly loses over {100 * worth.LARGE_WORTH:g} points without it, and so leans on it.",
    worth.FAIR: "it clearly helps, and is clearly not too strong.",
    worth.WEAK: f"the build clearly loses under {100 * worth.WEAK_WORTH:g} points without it, so it is a poor pick.",
    worth.NEVER_CHOSEN: "the fighters could have used it, but always found something better. A player might not.",
    worth.NEVER_LEGAL: "it could never be used in these fights. Look at its cost, time, range and trigger.",
    worth.INCONCLUSIVE: "these fights cannot tell. Name the skill to measure it more closely.",
}


def terms_of(rows: Sequence[Row], has_skill_points: bool) -> dict[str, str]:
    given = {row["verdict"] for row in rows}
    return (
        _HEADINGS | (_LEAD if has_skill_points else {}) | {word: _VERDICTS[word] for word in _VERDICTS if word in given}
    )
