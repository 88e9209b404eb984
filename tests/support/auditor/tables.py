"""Checks a batch's tables against the audited replays of its fights."""

from collections import Counter

import pytest


def audit_tables(result, fights):
    def mean(figures):
        return pytest.approx(sum(figures) / len(fights))

    def counts(table, key):
        return {row[key]: row["count"] for row in result.rows(table) if row["count"]}

    assert counts("outcomes", "outcome") == Counter(fight.outcome for fight in fights)
    assert counts("rounds", "rounds") == Counter(fight.round for fight in fights)
    rows = result.rows("fighters")
    starters = [fighter.label for fighter in fights[0].fighters if not fighter.summoned]
    assert [row["fighter"] for row in rows if not row["summoned"]] == starters
    assert {row["fighter"] for row in rows} >= {label for fight in fights for label in fight.named}

    def selves(row):
        return [fight.named[row["fighter"]] for fight in fights if row["fighter"] in fight.named]

    for row in rows:
        assert row["death_rate"] == mean(fighter.fallen for fighter in selves(row)), row
        assert row["flee_rate"] == mean(fighter.fled for fighter in selves(row)), row
        assert row["health_left"] == mean(fighter.health for fighter in selves(row)), row
        assert row["stamina_left"] == mean(fighter.stamina * (not fighter.dismissed) for fighter in selves(row)), row
        for column in ("damage_dealt", "overkill", "damage_taken"):
            assert row[column] == mean(fighter.totals[column] for fighter in selves(row)), (column, row)
    everyone = [fighter for fight in fights for fighter in fight.fighters]
    known = {(fighter.label, skill) for fighter in everyone for skill in (*fighter.known, *fighter.activated)}
    assert {(row["fighter"], row["skill"]) for row in result.rows("skills")} >= known
    for row in result.rows("skills"):
        skill = row["skill"]
        assert row["uses"] == mean(fighter.activated[skill] for fighter in selves(row)), row
        assert row["damage"] == mean(fighter.damage_by_skill[skill] for fighter in selves(row)), row
        assert row["turns_at_limit"] == mean(fighter.limited[skill] for fighter in selves(row)), row
