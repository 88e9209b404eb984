"""The tables of one character: its sheet, derived values, resources, weapons and skills."""

from dataclasses import replace

from sim.formulas.folding import as_plain_roll
from sim.game.attempts import Adventurer
from sim.game.characters import Sheet
from sim.game.game import Game
from sim.game.schema.definition import Condition, Skill
from sim.game.schema.effects import AreaKeys, all_effects
from sim.game.skill_use import range_of
from sim.result import Column, Row, Table
from sim.studies.common.mechanics import Mechanics
from sim.studies.common.sheet_values import check_of, derived_values, roll_text, worked_out

_MODIFIERS = ("multitask", "pause", "tandem", "halt", "anytime", "focus")


def tables_of(sheet: Sheet) -> dict[str, Table]:
    absent = _absent(sheet.game)
    tables = {"sheet": _sheet(sheet, absent), "derived": _derived(sheet), "resources": _resources(sheet)}
    return tables | {"weapons": _weapons(sheet, absent), "skills": _skills(sheet, absent)}


def _absent(game: Game) -> set[str]:
    """The columns for things that the game does not have."""
    has = Mechanics(game)
    columns = {
        ("stamina", "stamina_regain"): game.has_stamina,
        ("seconds",): game.has_seconds,
        ("defense", "penetration"): has.defense,
        ("one_hand_limit", "two_hand_limit", "carry_limit", "load"): has.weight_limits,
        ("jump_feet",): has.jumps,
        ("mental_defense", "stride", "bulk_capacity"): has.core or bool(game.data.checks),
        ("feats",): has.core or bool(game.data.feats),
        ("set",): has.core or any(skill.set for skill in game.data.skills.values()),
        ("mastery",): has.core or any(skill.mastery for skill in game.data.skills.values()),
        ("to_hit",): game.rules.to_hit != "automatic" and not has.core,
        ("costs",): bool(game.data.resources),
    }
    return {name for names, is_there in columns.items() if not is_there for name in names}


def _table(title: str, rows: list[Row], keys: list[str]) -> Table:
    columns = (Column(key, key.replace("_", " ").capitalize()) for key in keys)
    return Table.of(title, [{key: row[key] for key in keys} for row in rows], *columns)


def _value(sheet: Sheet, formula: str | float) -> int | str:
    """The formula's value at the start of a fight. If it depends on the fight, its text."""
    found = worked_out(sheet, formula)
    return str(formula) if found is None else found


def _sheet(sheet: Sheet, absent: set[str]) -> Table:
    game, learning = sheet.game, sheet.learning
    row: Row = {
        "health": sheet.value("health"),
        "stamina": sheet.value("stamina"),
        "defense": sheet.armor + sheet.passive_modifier("defense"),
    }
    row |= {rule: sheet.value(rule) for rule in ("one_hand_limit", "two_hand_limit", "carry_limit")}
    for rule in ("stamina_regain", "move_feet", "jump_feet"):
        found = worked_out(sheet, rule)
        row[rule] = str(sheet.rule_text(rule)) if found is None else found
    row |= {rule: Adventurer(sheet).number(rule) for rule in ("mental_defense", "stride", "bulk_capacity")}
    if "flee_if" not in sheet.attributes and (flee_if := sheet.rule_text("flee_if")) != "0":
        row["flee_if"] = flee_if
    lasting = [name for entry in sheet.lasting if isinstance(entry, Condition) for name in entry.immune]
    if immune := list(dict.fromkeys([*sheet.character.immune, *lasting])):
        row["immune_to"] = immune
    added = {key: sheet.passive_modifier(key) for key in (*sheet.attributes, "damage", "penetration")}
    added |= {key: sheet.passive_modifier(key, general=True) for key in (*game.data.derived, "move_feet", "check")}
    row["from_gear_and_passives"] = [f"{key} {amount:+}" for key, amount in added.items() if amount]
    row |= {
        "load": sheet.load(bag=True),
        "weapons": sheet.weapons,
        "armor": sheet.character.armor,
        "skills": [name for name in learning.known if not game.data.skills[name].combat_action],
        "mastery": [f"{name} {level}" for name, level in learning.mastery.items()],
        "feats": sheet.feats,
        "queued": learning.queued,
        "plan": [name for name in sheet.character.skills if name not in learning.unlocked + learning.queued],
    }
    absent = absent | ({"queued"} if not (game.data.core or learning.queued) else set())
    kept = {key: value for key, value in row.items() if key not in absent}
    row = {"name": sheet.name, "level": sheet.level, **sheet.attributes, **kept}
    return replace(_table("Sheet", [row], list(row)), is_transposed=True)


def _derived(sheet: Sheet) -> Table:
    rows = [
        {"name": name, "value": value, "formula": str(sheet.rule_text(name))}
        for name, value in derived_values(sheet).items()
    ]
    title = "Derived values, with its armor and passive skills"
    title += ". A blank one depends on the fight" * any(row["value"] is None for row in rows)
    return Table.of(
        title, rows, Column("name", "Name"), Column("value", "Value", "figure"), Column("formula", "Formula")
    )


def _resources(sheet: Sheet) -> Table:
    rows = [
        {"resource": name, "max": sheet.most_of(name), "start": sheet.start_of(name)}
        | {"regain": _value(sheet, entry.regain), "refill": entry.refill}
        for name, entry in sheet.game.data.resources.items()
        if sheet.most_of(name)
    ]
    return _table("Resources", rows, ["resource", "max", "start", "regain", "refill"])


def _weapons(sheet: Sheet, absent: set[str]) -> Table:
    rows, title = [], "Weapons that it can wield"
    for name in sheet.weapons:
        weapon = sheet.game.data.weapons[name]
        roll = check_of(sheet, weapon.attribute)
        worked: Row = {"to_hit": roll and roll_text(roll)}
        worked |= {key: _value(sheet, getattr(weapon, key)) for key in ("damage", "penetration")}
        if worked_out(sheet, weapon.damage) is None and (dice := roll and as_plain_roll(roll)):
            natural = dice[0] * (dice[1] + 1) // 2
            if (usual := worked_out(sheet, weapon.damage, natural)) is not None:
                worked["damage"] = usual
                title = f"Weapons, in a hit with a natural {natural} on a target in melee that has no conditions"
        rows.append(
            {"weapon": name, **worked, "stamina": weapon.stamina, "seconds": weapon.seconds, "range": weapon.range}
        )
    return _table(title, rows, [key for key in rows[0] if key not in absent])


def _skills(sheet: Sheet, absent: set[str]) -> Table:
    rows = []
    for name in sheet.learning.known:
        skill = sheet.game.data.skills[name]
        target = None if skill.travel or skill.tandem or not skill.effects else skill.target
        reach: str | float = skill.range
        if skill.shape and "range" not in skill.model_fields_set:
            feet = range_of(sheet.game, name, None)
            reach = reach if feet == sheet.game.rules.melee_range else feet
        costs = [f"{resource} {_cost(sheet, resource, cost)}" for resource, cost in skill.costs.items()]
        row = {"skill": name, "set": skill.set, "stamina": skill.stamina, "seconds": skill.seconds, "costs": costs}
        row |= {"target": target, "range": None if target in (None, "self") else reach, "modifiers": _marks(skill)}
        rows.append(row)
    keys = ("skill", "set", "stamina", "seconds", "costs", "target", "range", "modifiers")
    return _table("Skills", rows, [key for key in keys if key not in absent])


def _cost(sheet: Sheet, resource: str, cost: str | tuple[str, str]) -> str:
    if isinstance(cost, str):
        return str(_value(sheet, cost))
    least, most = (_value(sheet, end) for end in cost)
    if isinstance(least, int) and isinstance(most, int):
        most = max(least, min(most, sheet.most_of(resource)))
    return f"{least} to {most}" if least != most else str(least)


def _marks(skill: Skill) -> list[str]:
    marks = [key for key in _MODIFIERS if (skill.multitasks if key == "multitask" else getattr(skill, key))]
    effects = list(all_effects(skill.effects))
    areas: list[AreaKeys] = [skill, *effects]
    marks += [f"{each.shape} {getattr(each, each.shape):g}" for each in areas if each.shape]
    marks += [f"zone {each.radius:g}" for each in effects if each.zone]
    marks += ["sustain" for each in effects if each.sustain]
    marks += [f"{key} {value}" for key in ("reaction", "passive", "cooldown", "uses") if (value := getattr(skill, key))]
    return list(dict.fromkeys(marks))
