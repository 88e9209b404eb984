"""`sim parties`, on a game whose builds have a known worth, and its regression on made-up scores."""

from itertools import product

import numpy as np
import pytest
from every_study import PARTY_GAME, error_of

import sim
from sim.stats.contrasts import contrasts
from sim.studies.common.parties.design import Design


@pytest.fixture(scope="module")
def result():
    return sim.parties(PARTY_GAME, fights=900)


def members_of(result):
    return {row["build"]: row for row in result.rows("members")}


def test_a_build_that_loses_every_duel_but_doubles_its_allies_damage_comes_out_on_top(result):
    duels = sim.matrix(PARTY_GAME, "bard", "brute", "twin", fights=200).rows("standings")
    assert next(row["rate"] for row in duels if row["build"] == "bard") == 0
    bard, second = result.rows("members")[:2]
    assert bard["build"] == "bard"
    assert bard["low"] > second["high"]
    assert result.meta["findings"][0].startswith("bard is worth most to a party")


def test_copies_are_worth_alike_and_one_that_does_nothing_is_never_worth_a_place(result):
    members = members_of(result)
    copies = [members[name] for name in ("brute", "twin", "third", "fourth")]
    assert max(row["low"] for row in copies) < min(row["high"] for row in copies)
    assert members["idler"]["verdict"] == "never worth a place"
    assert sum(row["delta"] for row in members.values()) == pytest.approx(0, abs=1e-9)


def test_a_second_bard_adds_nothing_and_so_is_the_worst_pair():
    worst = sim.parties(PARTY_GAME, "bard", "brute", "twin", fights=300).rows("pairs")[-1]
    assert (worst["build"], worst["other"], worst["clear"]) == ("bard", "bard", True)


def test_the_opposition_is_even_and_a_party_scores_as_it_does_in_sim_fight(result):
    opposition, best = result.rows("opposition"), result.rows("parties")[0]
    assert {row["kind"] for row in opposition} == {"horde", "even group", "boss"}
    assert all(0.35 < row["rate"] < 0.65 for row in opposition)
    rates = []
    for row in opposition:
        health = {f"characters.{row['foes'].partition('@')[0]}.health": row["health"]}
        rates.append(
            sim.fight(PARTY_GAME, best["party"], row["foes"], set=health, fights=2_000).rows("outcomes")[0]["rate"]
        )
    assert best["confirmed"]
    assert best["low"] - 0.01 < np.mean(rates) < best["high"] + 0.01


def made_up_score(party):
    return 0.05 * party.count(0) + 0.2 * (1 in party and 2 in party) + 0.1 * (party.count(3) >= 3)


def test_worths_and_pairs_are_those_of_every_order_of_members_enumerated():
    design, every = (
        Design(4, 3, 1, repeats=True),
        np.array([made_up_score(each) for each in product(range(4), repeat=3)]).reshape(4, 4, 4),
    )
    scores, worths = np.array([made_up_score(each) for each in design.parties]), every.mean(axis=(1, 2)) - every.mean()
    pairs = every.mean(axis=2) - every.mean() - worths[:, None] - worths[None, :]
    assert design.worth_weights @ scores == pytest.approx(worths)
    assert design.pair_weights @ scores == pytest.approx([pairs[pair] for pair in design.pairs], abs=1e-12)


def test_among_different_builds_a_planted_worth_and_a_planted_pair_are_found():
    design = Design(7, 3, 1)
    alone = np.array([0.14 * (0 in party) for party in design.parties])
    assert design.worth_weights @ alone == pytest.approx([0.12] + [-0.02] * 6)
    assert design.pair_weights @ alone == pytest.approx(0, abs=1e-12)
    gains = design.pair_weights @ np.array([0.2 * (1 in party and 2 in party) for party in design.parties])
    assert design.pairs[gains.argmax()] == (1, 2)
    assert gains.sum() == pytest.approx(0, abs=1e-12)


def test_intervals_from_a_sample_of_parties_cover_the_truth():
    whole, luck, covered = Design(12, 4, 0, repeats=True), np.random.default_rng(1), []
    every = np.array([made_up_score(each) for each in product(range(12), repeat=4)]).reshape(12, -1)
    assert whole.is_sample
    for seed in range(12):
        design = Design(12, 4, seed, repeats=True)
        chances = np.array([0.3 + made_up_score(each) for each in design.parties])
        scores = (luck.random((len(chances), 2, 200)) < chances[:, None, None]).astype(float)
        found = contrasts(design.worth_weights, scores, 1, design.misfits(scores.mean(axis=(1, 2))))
        covered += [
            each.low <= truth <= each.high for each, truth in zip(found, every.mean(axis=1) - every.mean(), strict=True)
        ]
    assert 0.9 < np.mean(covered) < 1


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["brute"], {}, "2 to 32 builds"),
        (["brute@3", "bard"], {}, "--level"),
        ([], {"size": 9}, "--size"),
        ([], {"foes": "rat:3"}, "leave out the count"),
    ],
)
def test_bad_input_is_refused(names, options, message):
    assert message in error_of(sim.parties, PARTY_GAME, *names, **options)
