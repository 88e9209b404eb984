"""Holds a batch's tables against the audited replays of its fights."""

from collections import Counter

import pytest


def audit_tables(result, fights):
    def mean(figures):
        return pytest.approx(sum(figures) / len(fights))

    def counts(table, key):
        return {row[key]: row["count"] for row in result.rows(table) if row["count"]}

    assert counts("outcomes", "outcome") == Counter(fight.outcome for fight in fights)
    assert counts("rounds", "rounds") == Counter(fight.round for fight in fights)
    assert [row["fighter"] for row in result.rows("fighters")] == list(fights[0].named)
    for row in result.rows("fighters"):
        selves = [fight.named[row["fighter"]] for fight in fights]
        assert row["death_rate"] == mean(not fighter.standing for fighter in selves), row
        assert row["health_left"] == mean(fighter.health for fighter in selves), row
        assert row["stamina_left"] == mean(fighter.stamina for fighter in selves), row
        for column in ("damage_dealt", "overkill", "damage_taken"):
            assert row[column] == mean(fighter.totals[column] for fighter in selves), (column, row)
    known = {(fighter.label, skill) for fighter in fights[0].fighters for skill in fighter.skills}
    assert {(row["fighter"], row["skill"]) for row in result.rows("skills")} == known
    for row in result.rows("skills"):
        selves, skill = [fight.named[row["fighter"]] for fight in fights], row["skill"]
        assert row["uses"] == mean(fighter.uses[skill] for fighter in selves), row
        assert row["damage"] == mean(fighter.damage_by_skill[skill] for fighter in selves), row
        assert row["turns_at_limit"] == mean(fighter.limited[skill] for fighter in selves), row
