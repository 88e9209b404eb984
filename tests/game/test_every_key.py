"""Changes each key of the schema in turn, to catch one that the fingerprints or the checks of names have missed.

`sim check` does not play a scenario whose fingerprint is unchanged, so a missed key would let a real change pass.
"""

import tomllib
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import pytest
from helpers import CASES
from made_up_play import made_up_play

import sim
from sim.game.adventure_steps import plan_adventures
from sim.game.lineups import line_up
from sim.game.loading.references import references_in
from sim.game.loading.sources import copied, dotted
from sim.game.schema.definition import SECTIONS, Definition
from sim.game.schema.shapes import GAME_SHAPE, PLAIN
from sim.game.validation.all_checks import checked
from sim.game.validation.schema_checks import validate
from sim.game.versions.fingerprints import Fingerprints
from sim.simulation.adventures import STATE, AdventureObserver, AdventureSimulator
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.simulator import Simulator

FILE = CASES / "every_key.toml"
GAME = sim.load(FILE)
SCENARIOS = [("encounters", "field"), ("encounters", "cliff")]
SCENARIOS += [(section, name) for section in ("challenges", "adventures") for name in getattr(GAME.data, section)]
TRIALS = 100
REMOVED = object()

# These are changed like the rest, but are not expected to alter any fight, challenge or adventure.
NEVER_PLAYED = (
    *("Assumption.", "Target.", "OwnTable.", "Definition."),
    # They decide only whether a build is legal.
    *("Rules.lowest_stat", "Rules.highest_starting_stat", "Rules.starting_points", "Rules.upgrade_mastery"),
    *("Skill.mastery", "Skill.requires", "Character.allowed", "Allowed."),
)
# These are packed into every fight, but the engine reads them only where there is terrain.
FOR_TERRAIN = (
    *("rules.skill_check", "rules.grab_attribute", "rules.ledge_dc", "rules.fall_damage", "rules.lift_feet"),
    *("rules.climb_", "rules.jump_feet", "constants.fall_die", "constants.feet_per_fall_die", "skills.vault."),
)
# Keys of plain text that name nothing. Any other must have a type from sim/game/schema/names.py.
NOT_NAMES = {
    "Target.levels",
    *("Definition.name", "Onlooker.name", "Rules.attributes", "OwnTable.for", "OwnTable.title"),
    *("Assumption.ruling", "Assumption.reason", "Assumption.path"),
}


def schema_fields(shape=GAME_SHAPE, found=None):
    """Each key but `notes`, under a label such as "Skill.stamina", with its field and its shape."""
    found = {} if found is None else found
    if shape.each:
        schema_fields(shape.each, found)
    for name, field in shape.model.model_fields.items() if shape.model else ():
        key = field.alias or name
        if key != "notes" and (label := f"{shape.model.__name__}.{key}") not in found:
            found[label] = field, shape.inside(key)
            schema_fields(shape.inside(key), found)
    return found


def written_keys(value, shape=GAME_SHAPE, place=(), label=None):
    """The place, label, shape and value of each key in these values."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from written_keys(item, shape, (*place, index), label)
    elif isinstance(value, dict):
        for key, inner in value.items():
            own = f"{shape.model.__name__}.{key}" if shape.model else label
            yield (*place, key), own, shape.inside(key), inner
            yield from written_keys(inner, shape.inside(key), (*place, key), own)


@cache
def keys_to_change():
    """All that the file writes, and every rule, constant and relationship of the core rulebook."""
    written = tomllib.loads(FILE.read_text(encoding="utf-8"))
    return list(written_keys(written | {key: GAME.tree[key] for key in ("rules", "constants", "relationships")}))


def other_values(value, shape):
    """Values to try in place of this one. Some will not be valid."""
    if isinstance(value, list):
        first = [[other, *value[1:]] for other in other_values(value[0], shape)] if not shape.model else []
        return [value[:-1], *first, value * 2]
    if isinstance(value, dict):
        return []
    if isinstance(value, bool):
        return [not value]
    if not isinstance(value, str):
        return [value + 1, value * 3 + 10, value - 1, 0]
    names = {each.name for each in references_in(GAME.tree) if each.kind == shape.names} if shape.names else set()
    others = [*shape.choices, *sorted(names.union(GAME.tree.get(shape.names, ())))]
    return [other for other in [*others, f"({value}) + 9", "0", f"{value}0"] if other != value]


def changed_game(place, value):
    """Raises InputError if the change is not valid."""
    holder = tree = copied(GAME.tree)
    for step in place[:-1]:
        holder = holder[step]
    if value is REMOVED:
        del holder[place[-1]]
    else:
        holder[place[-1]] = value
    return checked(replace(GAME, data=validate(tree, GAME.origins), tree=tree))


def valid_changes(place, shape, value):
    changes = [(place, other) for other in other_values(value, shape)]
    if (
        value is True and len(place) > 2 and isinstance(place[-2], int)
    ):  # an effect such as { foil = true } can only be removed whole
        changes.append((place[:-1], REMOVED))
    for change in [*changes, (place, REMOVED)] if len(place) > 2 else changes:
        try:
            game = changed_game(*change)
            fingerprints = Fingerprints(game)
            yield [Playable(game, fingerprints, *scenario) for scenario in SCENARIOS]
        except sim.InputError:
            continue


class ChainRecorder(AdventureObserver):
    def __init__(self):
        self.chains = []

    def walked(self, index, member, chain, seed):
        self.chains.append((chain.chances.tobytes(), chain.adds.tobytes(), chain.succeeds.tobytes()))


class Playable:
    """A scenario in one version of the game."""

    def __init__(self, game, fingerprints, section, name):
        self.game, self.name, self.plans = game, name, []
        if section == "encounters":
            self.lineups = [line_up(game, name)]
            self.fingerprint = fingerprints.of(self.lineups[0])
        else:
            self.plans = plan_adventures(game, section.removesuffix("s"), name, None)
            self.lineups = [step.lineup for plan in self.plans for step in plan.steps if step.lineup]
            self.fingerprint = fingerprints.of_adventures(self.plans)

    @cached_property
    def packed_bytes(self):
        packed = [PackedScenario.pack(self.game, lineup, ("scripted", "scripted")) for lineup in self.lineups]
        return [(each.book, each.mind) for each in packed]

    @cached_property
    def trials(self):
        """The exact chances of every check of an adventure or a challenge, and how each trial of it ends."""
        found = []
        for plan in self.plans:
            recorder = ChainRecorder()
            simulator = AdventureSimulator(plan, ("random", "random"))
            parties = simulator.play(None, 1, np.arange(1, TRIALS + 1), recorder)
            state = parties.state[:, :, : len(STATE)]  # resources count only through the fights that use them
            arrays = parties.endings, state, parties.rounds, parties.measures, parties.health_share
            people = {name: [parties.known[each] for each in places] for name, places in parties.standings.items()}
            found.append((recorder.chains, [array.tobytes() for array in arrays], people))
        return found

    @cached_property
    def fights(self):
        found = []
        for lineup in self.lineups:
            simulator = Simulator(PackedScenario.pack(self.game, lineup, ("random", "scripted")))
            simulator.use(made_up_play(simulator.packed.blocks.all, policies=1))
            simulator.play(1, 1, TRIALS)
            found.append(simulator.latest.tobytes())
        return found


def test_a_change_that_alters_play_alters_the_fingerprint():
    usual = [Playable(GAME, Fingerprints(GAME), *scenario) for scenario in SCENARIOS]
    changed, effective, missed = set(), set(), set()
    for place, label, shape, value in keys_to_change():
        for scenarios in valid_changes(place, shape, value):
            changed.add(label)
            pairs = list(zip(usual, scenarios, strict=True))
            for old, new in (pair for pair in pairs if pair[0].fingerprint == pair[1].fingerprint):
                is_unread = dotted(place).startswith(FOR_TERRAIN) and new.name != "cliff"
                is_same = old.packed_bytes == new.packed_bytes or (is_unread and old.fights == new.fights)
                if not (is_same and old.trials == new.trials):
                    missed.add(f"{dotted(place)} in {new.name}")
            if label in effective or label.startswith(NEVER_PLAYED):
                break
            if any(old.packed_bytes != new.packed_bytes or old.trials != new.trials for old, new in pairs):
                effective.add(label)
                break
    keys = {label for label in schema_fields() if not label.startswith("Definition.")}
    idle = {label for label in keys - effective if not label.startswith(NEVER_PLAYED)}
    assert not missed, f"sim/game/versions/fingerprints.py misses {sorted(missed)}"
    assert not keys - changed, f"write these keys in {FILE.name}: {sorted(keys - changed)}"
    assert not idle, f"make these count in a scenario of {FILE.name}, or list them in NEVER_PLAYED: {sorted(idle)}"


def test_every_section_is_known_and_written_in_the_file():
    tables = {key for key, shape in GAME_SHAPE.keys.items() if shape.each}
    assert tables == set(SECTIONS)
    assert {place[0] for place, *_ in keys_to_change()} == set(Definition.model_fields)


def test_every_key_of_text_says_what_it_names():
    def is_text(field):
        annotation = repr(field.rebuild_annotation())
        return "str" in annotation.replace("dict[str,", "").replace("strict", "") and "PlainValidator" not in annotation

    assert {
        label for label, (field, shape) in schema_fields().items() if shape == PLAIN and is_text(field)
    } == NOT_NAMES


def test_an_unknown_name_is_refused_under_every_key():
    written = {place for place, *_ in keys_to_change()}
    for each in references_in(GAME.tree):
        if each.place[:3] in written and not each.is_key and each.section in (*SECTIONS, "attributes"):
            with pytest.raises(sim.InputError, match="nonesuch"):
                changed_game(each.place, "nonesuch")
