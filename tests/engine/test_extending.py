"""Each of these fails, and names the place, when a step is forgotten in extending the engine."""

import ast
import re
from functools import cache

import numpy as np
import pytest

from sim.agents.learning.gradients import Trainer
from sim.common.files import PACKAGE
from sim.engine.state.book import Book, Feature
from sim.engine.state.codes import EffectKind, Log, Moment
from sim.engine.state.fight import Fight
from sim.game.schema.definition import MOMENTS, Condition
from sim.game.schema.effects import EFFECT_OPTIONS, Effect
from sim.jit.records import Record, allocate, fields_of, view
from sim.packing.book import FEATURE_OF_KEY
from sim.studies.replay.narration import Narrator

# The kinds of effect that a replay tells with an event of another name
LOGGED_AS = {"extra_damage": "damage", "save": "check", "interrupt": "lost", "gain": "resource"}
LOGGED_AS |= dict.fromkeys(("push", "dash", "teleport", "lift", "jump"), "move")

# The keys of a condition that the engine never has to search a fighter's conditions for, and why
NEED_NO_FEATURE = {
    "modify": "each channel has a bit already",
    "advantage": "each channel has a bit already",
    "grants": "the granted action is marked instead",
    "stacks": "it is read when the condition is applied",
    "only": "it qualifies other keys",
    "versus": "it qualifies other keys",
    "optional": "it qualifies other keys",
    "notes": "it is not a rule",
}


@cache
def engine_source():
    return "".join(file.read_text(encoding="utf-8") for file in (PACKAGE / "engine").rglob("*.py"))


@pytest.mark.parametrize("kind", EFFECT_OPTIONS)
def test_each_kind_of_effect_is_carried_out_and_logged(kind):
    code, event = kind.upper(), LOGGED_AS.get(kind, kind).upper()
    assert kind in Effect.model_fields, f"Add the field {kind} to Effect, in sim/game/schema/effects.py."
    assert code in EffectKind.__members__, f"Add {code} to EffectKind, in sim/engine/state/codes.py."
    resolver = (PACKAGE / "engine/effects/resolver.py").read_text(encoding="utf-8")
    has_branch = re.search(rf"== EffectKind\.{code}\b", resolver) is not None
    assert has_branch, f"Add a branch for EffectKind.{code} to its handler, in sim/engine/effects/resolver.py."
    assert event in Log.__members__, (
        f"Add {event} to Log, in sim/engine/state/codes.py, or name its event in LOGGED_AS."
    )
    is_logged = re.search(rf"log\(\s*fight,\s*Log\.{event}\b", engine_source()) is not None
    assert is_logged, f"Call log(fight, Log.{event}, ...) where the engine carries out {kind}."


def test_the_engine_has_no_kind_of_effect_that_the_schema_lacks():
    unknown = {code.name.lower() for code in EffectKind} - EFFECT_OPTIONS.keys()
    assert not unknown, "Add these to EFFECT_OPTIONS, in sim/game/schema/effects.py."


def test_each_kind_of_event_is_narrated():
    missing = [name for event in Log if not hasattr(Narrator, name := f"_on_{event.name.lower()}")]
    assert not missing, "Add these methods to Narrator, in sim/studies/replay/narration.py."


def test_each_key_of_a_condition_has_a_feature_bit_or_needs_none():
    undecided = Condition.model_fields.keys() - FEATURE_OF_KEY.keys() - NEED_NO_FEATURE.keys()
    assert not undecided, "Give these a bit in FEATURE_OF_KEY, in sim/packing/book.py, or a reason in NEED_NO_FEATURE."


def test_feature_bits_are_distinct_and_fit_in_a_word():
    bits = [*FEATURE_OF_KEY.values(), Feature.EXPIRES, Feature.IS_USED_UP]
    assert len(set(bits)) == len(bits)
    assert set(Feature) <= set(bits), "Add the new Feature to FEATURE_OF_KEY, in sim/packing/book.py."
    assert max(bits) < 1 << 63


def test_the_engine_has_the_schemas_moments_in_order():
    assert tuple(moment.name.lower() for moment in Moment) == MOMENTS, "See Moment, in sim/engine/state/codes.py."


def test_no_field_is_hidden_by_an_attribute_of_numpy():
    """In Python, as with NUMBA_DISABLE_JIT=1, `trainer.trace` must be the field and not NumPy's method."""
    trainer = view(Trainer, allocate(Trainer))
    trainer.trace = 0.5
    assert trainer.trace == 0.5


def nested_records(record):
    kinds = [field.kind for field in fields_of(record).values() if issubclass(field.kind, Record)]
    return {each for kind in kinds for each in (kind, *nested_records(kind))}


def test_no_field_of_a_nested_record_is_named_as_an_attribute_of_numpy():
    """NumPy gives a nested record its parent's class, so there the field would be hidden after all."""
    fields = [(kind, name) for top in (Book, Fight) for kind in nested_records(top) for name in fields_of(kind)]
    assert [field for field in fields if hasattr(np.record, field[1])] == []


# Cached values depend on these fields. Each row has the fields, the functions that may write them, and what to do.
GUARDED = [
    (
        {"x", "y"},
        {"put_at"},
        "Move a fighter with put_at, or add a record that is no fighter to NOT_FIGHTERS.",
    ),
    (
        {"stacks", "applier", "condition_count", "modifiers"},
        {"count_stacks", "_set_applier", "bear", "_drop_condition", "reset_fighter"},
        "Change conditions through sim/engine/effects/conditions.py, which keeps the fighter's digest and bits.",
    ),
    (
        {"health"},
        {
            "wound",
            "_adjust",
            "revive",
            "reset_fighter",
            "init_standing",
            "bring_party",
            "try_to_flee",
            "_dismiss",
            "set_up_practice",
        },
        "Call note_fallen, note_gone or note_standing if a fighter falls, flees or rises here. Then add it to GUARDED.",
    ),
    (
        {"resources"},
        {"_set", "fill_resources", "bring_party"},
        "Change resources through sim/engine/effects/resources.py, which keeps the fighter's resource_digest.",
    ),
]
NOT_FIGHTERS = {"trip", "mobility", "thing", "event", "request", "member", "zone", "corner"}


@cache
def field_writes():
    """The place, function and field of each assignment to a record's field in the code that plays fights."""
    files = [file for folder in ("engine", "agents", "simulation/fights") for file in (PACKAGE / folder).rglob("*.py")]
    found = []
    for file in files:
        for function in ast.parse(file.read_text(encoding="utf-8")).body:
            for node in ast.walk(function) if isinstance(function, ast.FunctionDef) else ():
                if not isinstance(getattr(node, "ctx", None), ast.Store):
                    continue
                field = node.value if isinstance(node, ast.Subscript) else node
                if isinstance(field, ast.Attribute) and ast.unparse(field.value).split(".")[-1] not in NOT_FIGHTERS:
                    found.append((f"{file.relative_to(PACKAGE.parent)}:{node.lineno}", function.name, field.attr))
    return found


@pytest.mark.parametrize(
    ("fields", "writers", "advice"), GUARDED, ids=["position", "conditions", "health", "resources"]
)
def test_fields_behind_a_cache_are_written_only_where_it_is_kept_up_to_date(fields, writers, advice):
    writes = [(place, function) for place, function, field in field_writes() if field in fields]
    assert not [write for write in writes if write[1] not in writers], advice
    assert {function for _, function in writes} == writers
