"""A seed's fights change only on purpose. To accept a change: ACCEPT=1 pytest tests/engine/test_seeds.py"""

import os
from pathlib import Path

import sim

KNOWN = Path(__file__).parents[1] / "cases" / "seeds.txt"
DUELS = [("knight", "berserker"), ("duelist@5", "hexer@5"), ("warden@10", "mage@10"), ("archer@10", "cleric@10")]


def line(game, sides, agent, fights):
    result = sim.fight(game, *sides, agent=agent, fights=fights)
    outcomes = ", ".join(f"{row['count']} {row['outcome']}" for row in result.rows("outcomes"))
    damage = round(fights * sum(row["damage_dealt"] for row in result.rows("fighters")))
    return f"{' v '.join(sides)}, {agent}: {outcomes}; {result.meta['activations']} activations, {damage} damage\n"


def test_the_starters_fights_are_the_known_ones():
    game = sim.load()
    scenarios = [*((name,) for name in game.data.encounters), *DUELS]
    lines = [line(game, sides, agent, 60) for sides in scenarios for agent in ("scripted", "casual", "random")]
    lines.append(line(game, DUELS[0], "search:16", 10))
    if os.environ.get("ACCEPT"):
        KNOWN.write_text("".join(lines), encoding="utf-8")
    assert lines == KNOWN.read_text(encoding="utf-8").splitlines(keepends=True)
