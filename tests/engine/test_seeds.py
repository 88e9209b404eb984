"""A seed's fights change only on purpose. To accept a change: ACCEPT=1 pytest tests/engine/test_seeds.py"""

import os
from pathlib import Path

from made_up_play import without_practice

import sim
from sim.agents.learning.play import Play
from sim.agents.learning.settings import Schedule
from sim.game.lineups import line_up
from sim.simulation.fights.job import ScenarioSetup
from sim.simulation.learning.lessons import Lesson, blocks_of
from sim.simulation.learning.practice import PracticeJob

KNOWN = Path(__file__).parents[1] / "cases" / "seeds.txt"
DUELS = [("knight", "berserker"), ("duelist@5", "hexer@5"), ("warden@10", "mage@10"), ("archer@10", "cleric@10")]


def line(game, sides, agent, fights):
    result = sim.fight(game, *sides, agent=agent, fights=fights)
    outcomes = ", ".join(f"{row['count']} {row['outcome']}" for row in result.rows("outcomes"))
    damage = round(fights * sum(row["damage_dealt"] for row in result.rows("fighters")))
    return f"{' v '.join(sides)}, {agent}: {outcomes}; {result.meta['activations']} activations, {damage} damage\n"


def practice_line(game, sides):
    """The digest covers every bit of every weight. The schedule is this test's own, so tuning leaves it alone."""
    lineup = line_up(game, *sides)
    lesson = Lesson.of_fight(lineup, "", ScenarioSetup.of(game, lineup, ("tactical", "tactical")))
    schedule = Schedule(*((value, value) for value in (0.005, 0.03, 1.0, 0.8, 0.03, 0.3, 0.3)))
    job = PracticeJob(Play.untrained(1).with_blocks(blocks_of([lesson])), [lesson], schedule, 20_000, 1)
    return f"{' v '.join(sides)}, practice: play {job.open()(0, 1).policy.digest}\n"


def test_the_starters_fights_are_the_known_ones():
    """The play is made up, so that the counts stay the same when the starter's play is learned again."""
    game = sim.load()
    scenarios = [*((name,) for name in game.data.encounters), *DUELS]
    with without_practice():
        lines = [line(game, sides, agent, 60) for sides in scenarios for agent in ("scripted", "casual", "random")]
        lines.append(line(game, DUELS[0], "search:16", 10))
    lines += [practice_line(game, sides) for sides in (DUELS[1], ("ledge",))]
    if os.environ.get("ACCEPT"):
        KNOWN.write_text("".join(lines), encoding="utf-8")
    assert lines == KNOWN.read_text(encoding="utf-8").splitlines(keepends=True)
