"""The caches of loading and packing never change a result."""

import gc
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import count, product

import pytest
from generated_games import ENCOUNTER, seeded_case
from helpers import case_game, starter

import sim
from sim.agents.mind import Mind
from sim.common import caching
from sim.engine.state.book import Book
from sim.formulas.fold_cache import expand
from sim.formulas.folding import fold
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import FormulaError, Live, Number
from sim.game.lineups import line_up
from sim.game.versions.fingerprints import Fingerprints
from sim.jit.records import Record, allocate, fields_of, view
from sim.packing.rows import Rows, fill
from sim.simulation.fights.packed_scenario import PackedScenario

TWEAKS = [
    {"constants.bonus_offset": 4},
    {"rules.bonus": "(stat - 4) / 2"},
    {"rules.advantage": "pooled", "weapons.longsword.damage": "3d6 adv 2"},
    {"weapons.longsword.damage": "3d6 adv 2"},
    {"rules.to_hit": "clash"},
    {"rules.melee_range": 6},
    {"skills.attack.effects.0.times": 2},
    {"skills.parry.stamina": 9},
    {"conditions.toppled.modify.strength": -2},
    {"weapons.longsword.on_hit": [{"summon": "goblin"}]},
    {"characters.knight.rating": "stat"},
    {"characters.knight.skills": []},
]


def memories():
    kinds = caching.BoundedCache | type(lru_cache(print))
    found = [each for each in gc.get_objects() if issubclass(type(each), kinds)]
    return [each for each in found if isinstance(each, dict) or each.cache_info().maxsize == caching.CACHE_SIZE]


def forget(all_memories):
    for memory in all_memories:
        memory.clear() if isinstance(memory, dict) else memory.cache_clear()


def packed(game, *sides):
    lineup = line_up(game, *sides)
    packed = PackedScenario.pack(game, lineup, ("scripted", "scripted"))
    digests = [hash(memory.tobytes()) for memory in (packed.book.write(), packed.mind.write())]
    return digests, packed.names, Fingerprints(game).of(lineup)


@pytest.mark.slow
def test_a_version_packs_alike_whatever_was_packed_before():
    game, known = starter(), memories()
    usual = packed(game, "knight@5", "hexer@5")
    after_others = [packed(sim.load(game, tweak), "knight@5", "hexer@5") for tweak in TWEAKS]
    for tweak, found in zip(TWEAKS, after_others, strict=True):
        forget(known)
        assert packed(starter(**tweak), "knight@5", "hexer@5") == found, tweak
        assert found[0] != usual[0] and found[2] != usual[2], tweak
    assert packed(game, "knight@5", "hexer@5") == usual


@pytest.mark.slow
def test_games_with_the_same_ids_pack_alike_from_many_threads_with_memories_that_overflow(monkeypatch):
    def pack(seed):
        return packed(seeded_case(seed).load(), ENCOUNTER)

    known, alone = memories(), []
    for seed in range(12):
        forget(known)
        alone.append(pack(seed))
    assert list(map(pack, range(12))) == alone
    forget(known)
    monkeypatch.setattr(caching, "CACHE_SIZE", 50)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(pack, [*range(12)] * 2)) == alone * 2
    assert max(len(each) for each in known if isinstance(each, dict)) <= 50 + 4


@pytest.mark.parametrize("text", ["if(a, b / c, c)", "a and b > 6 / c", "(a)d6 * b + c", "a"])
def test_a_remembered_formula_is_the_one_that_folding_gives(text):
    def outcome(work, *arguments):
        try:
            return work(*arguments)
        except FormulaError as error:
            return str(error)

    meanings = [Number(0), Number(2), Number(-1), Live("x"), parse("1d4")]
    for _, prune, *values in product(range(2), (True, False), meanings, meanings, meanings):

        def meaning(name, values=values):
            return values["abc".index(name.name)]

        assert outcome(expand, text, meaning, prune) == outcome(fold, parse(text), meaning, prune)


def test_an_entry_that_only_equals_a_valid_one_is_still_refused():
    assert case_game(skills={"push": {"cooldown": 1}}).data.skills["push"].cooldown == 1
    with pytest.raises(sim.InputError, match="a number belongs here, not true"):
        case_game(skills={"push": {"cooldown": True}})


def test_a_game_is_pickled_without_what_it_has_worked_out():
    game = starter()
    size, expected = len(pickle.dumps(game)), packed(game, "rivals")
    packed(game, "hexer@9", "warden@8")
    assert len(pickle.dumps(game)) == size
    assert packed(pickle.loads(pickle.dumps(game)), "rivals") == expected


def test_a_formula_is_found_as_a_key_in_a_process_that_hashes_otherwise():
    sent = pickle.dumps({parse("if(a, 1d6, b + 2)"): "found"})
    code = "import pickle, sys; from sim.formulas.syntax.parser import parse; "
    code += "print(pickle.load(sys.stdin.buffer)[parse('if(a, 1d6, b + 2)')])"
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    done = subprocess.run([sys.executable, "-c", code], input=sent, capture_output=True, env=environment)
    assert done.stdout.strip() == b"found"


@pytest.mark.parametrize("record", [Book, Mind])
def test_rows_are_written_where_numpy_puts_them(record):
    numbers = count(1)

    def sample(kind):
        if not issubclass(kind, Record):
            return next(numbers) % 3 > 0 if kind is bool else next(numbers)
        return {
            name: [sample(field.kind) for _ in range(min(2, field.count))] if field.count else sample(field.kind)
            for name, field in fields_of(kind).items()
        }

    rows, expected = Rows(record, "here"), allocate(record)
    rows.header = sample(record)
    fill(view(record, expected), rows.header)
    assert (rows.encode().write() == expected).all()
