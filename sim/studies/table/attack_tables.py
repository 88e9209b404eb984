"""The tables of an attack with each weapon: its chance to hit, its damage, and how many it takes to kill."""

from sim.formulas.exact.distribution import uncertain
from sim.result import Row
from sim.simulation.dice import Odds
from sim.studies.common.probabilities.grids import GridCell, GridSpec
from sim.studies.common.probabilities.table_context import NoSuchTable, TableContext, round_steps
from sim.studies.common.sheet_values import roll_text
from sim.studies.table.plain_attack import PlainAttack


def _mean(odds: Odds) -> GridCell:
    return GridCell(odds.distribution.mean, odds.method)


def damage(context: TableContext) -> list[GridSpec]:
    game, has_defense = context.game, context.mechanics.defense
    if not has_defense and game.rules.to_hit == "check":
        raise NoSuchTable("nothing in this game has a defense that lessens damage. See the table attacks")
    attack = PlainAttack(context)
    defenses = context.axis("defense", (-2, -1, 0, 1, 2, 3, 4, 6, 8) if has_defense else [0])
    for path in attack.not_plain:
        context.note(f"{path} is not one plain hit in this game, so the damage tables show the weapons' own damage.")

    def hit(row: Row, defense: int) -> Odds:
        return attack.of_a_hit(row["weapon"], defense, row.get("added_penetration", 0))

    def labels(row: Row) -> Row:
        weapon = game.data.weapons[row["weapon"]]
        return {"damage": weapon.damage} | ({"penetration": weapon.penetration} if has_defense else {})

    def mean(row: Row, defense: int) -> GridCell:
        return _mean(hit(row, defense))

    weapons = [{"weapon": name} for name in attack.names]
    more = context.axis("penetration", (1, 3)) if has_defense else []
    context.findings.append(
        f"The damage tables are for a hit that lands on an unhurt target {attack.feet} ft away, without on_hit "
        "effects. A blank means that no hit gets through."
    )
    wielder, by = attack.wielder, ", by defense" * has_defense
    return [
        GridSpec("damage", f"Mean damage of a hit {wielder}{by}", "number", weapons, "def", defenses, mean, labels),
        GridSpec(
            "hits_to_kill",
            f"Mean hits to take {attack.health:,} health, {wielder}{by}",
            "number",
            attack.countable(weapons),
            "def",
            defenses,
            lambda row, defense: attack.to_kill(row["weapon"], hit(row, defense)),
        ),
        GridSpec(
            "damage_by_penetration",
            f"Mean damage of a hit {wielder}, with more penetration than the weapon's own",
            "number",
            [row | {"added_penetration": each} for row in weapons for each in more],
            "def",
            defenses,
            mean,
        ),
    ]


def attacks(context: TableContext) -> list[GridSpec]:
    game = context.game
    if game.rules.to_hit != "check":
        raise NoSuchTable('attacks do not roll against a number in this game, as they do with rules.to_hit = "check"')
    attack = PlainAttack(context)
    if not attack.rolling:
        raise NoSuchTable("no skill that is tagged attack uses a weapon")
    rolls = {weapon: roll_text(attack.roll(weapon)) or f"with {attack.attribute(weapon)}" for weapon in attack.rolling}
    examples = {text: weapon for weapon, text in rolls.items()}
    totals = [context.odds(attack.roll(weapon)).distribution for weapon in examples.values()]
    low, high = min(each.quantile(0.001) for each in totals), max(each.quantile(0.999) for each in totals)
    dcs, advantages = context.axis("dc", round_steps(low, high)), context.advantages(range(-1, 2))

    def chance_to_hit(row: Row, dc: int) -> GridCell:
        found = attack.hits(examples[row["roll"]], dc, row["advantage"])
        total = float(uncertain(sum(chance * hits for _, chance, hits in found)))
        return GridCell(found[0][2] if len({hits for *_, hits in found}) == 1 else total)

    context.findings.append(
        f"The attack tables are for one attack on an unhurt target {attack.feet} ft away. The DC is the number to "
        f"reach, {game.rules.to_hit_dc}. They leave out skills, conditions, defense and on_hit effects."
    )
    weapons = [{"weapon": name} for name in attack.rolling if name in attack.effects]
    for path in attack.not_plain:
        context.note(f"{path} is not one plain hit in this game, so the attack tables do not show its damage.")
    rows = [{"roll": text, "advantage": each} for text in examples for each in advantages]
    wielder = attack.wielder
    return [
        GridSpec("to_hit", f"Chance to hit {wielder}", "chance", rows, "DC", dcs, chance_to_hit),
        GridSpec(
            "attack_damage",
            f"Mean damage of an attack {wielder}, counting misses",
            "number",
            weapons,
            "DC",
            dcs,
            lambda row, dc: _mean(attack.of_an_attack(row["weapon"], dc, 0)),
            lambda row: {"roll": rolls[row["weapon"]]},
        ),
        GridSpec(
            "attacks_to_kill",
            f"Mean attacks to take {attack.health:,} health, {wielder}",
            "number",
            attack.countable(weapons),
            "DC",
            dcs,
            lambda row, dc: attack.to_kill(row["weapon"], attack.of_an_attack(row["weapon"], dc, 0)),
        ),
    ]
