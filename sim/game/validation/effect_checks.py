"""Checks a list of effects: their names and formulas, and whether each can stand where it does."""

from sim.formulas.syntax.tree import Live, Number
from sim.game import limits
from sim.game.effect_lists import names_word
from sim.game.formula_names import Scope
from sim.game.loading.sources import Place
from sim.game.schema.definition import Skill
from sim.game.schema.effects import NAMING, Effect, all_effects
from sim.game.validation.entry_checker import EntryChecker


def check_effects(
    check: EntryChecker, effects: list[Effect], place: Place, scope: Scope, skill: Skill | None, depth: int = 0
) -> None:
    if effects and depth >= limits.EFFECT_DEPTH:
        check.refuse(place, f"effects are nested past the limit of {limits.EFFECT_DEPTH}. Flatten them.")
    for index, effect in enumerate(effects):
        at = (*place, index)
        if fault := _misplaced(effect, skill, depth):
            check.refuse(at, fault)
        if (effect.below is not None) != (depth == 0 and place[-1] == "on_health"):
            problem = "each entry of on_health, and nothing else, has 'below': a per cent of health, such as 50."
            check.refuse(at, problem)
        _check_effect(check, effect, at, scope)
        for branch in ("success", "failure"):
            inner = scope.knowing(margin=Live("margin"))
            check_effects(check, getattr(effect, branch), (*at, branch), inner, skill, depth + 1)


def _check_effect(check: EntryChecker, effect: Effect, place: Place, scope: Scope) -> None:
    kind, subject = effect.kind, getattr(effect, effect.kind)
    paid = {word: node for word, node in scope.words.items() if word == "spent"}
    if kind in ("apply", "remove", "zone"):
        check.expect(subject, check.data.conditions, "condition", (*place, kind))
    elif kind == "gain":
        check.expect(subject, check.data.resources, "resource", (*place, kind))
    elif kind in ("check", "clash"):
        check.attribute(subject, (*place, kind))
    elif kind in ("move", "jump"):
        check.fixed(check.resolve(check.alone.knowing(**paid), subject, (*place, kind)), place)
    elif isinstance(subject, str) and kind not in NAMING:
        check.resolve(scope, subject, (*place, kind))
    if effect.save:
        check.attribute(effect.save, (*place, "save"))
    if effect.max_targets:
        check.fixed(
            check.resolve(check.outside.knowing(**paid), effect.max_targets, (*place, "max_targets")),
            (*place, "max_targets"),
        )
    if kind == "clash":
        check.attribute(str(effect.against), (*place, "against"))
    keys = effect.model_fields_set & {"when", "times", "penetration", "advantage", "turns", "against", "amount"}
    for key in keys - {"against"} if kind == "clash" else keys:
        at = (*place, "if" if key == "when" else key)
        node = check.resolve(scope, getattr(effect, key), at)
        if key == "times" and isinstance(node, Number) and not 0 <= node.value <= limits.TIMES:
            check.refuse(at, f"{node.value} is outside the limits. Use 0 to {limits.TIMES}.")


def _misplaced(effect: Effect, skill: Skill | None, depth: int) -> str | None:
    """Why the effect cannot stand in this list. `skill` is None outside a skill's own effects."""
    if effect.kind in ("move", "jump", "extra_damage") and (skill is None or depth):
        return f"{effect.kind} belongs directly in a skill's effects. Move it there."
    if effect.kind in ("move", "jump") and effect.model_fields_set & {"when", "times", "to"}:
        return f"{effect.kind} takes no if, times or to. Use the skill's usable_if."
    if effect.kind == "extra_damage" and effect.to != "target":
        return "extra_damage joins the first hit, so it takes no 'to'. Remove it."
    can_hit = skill and (skill.tandem or any(other.damage for other in all_effects(skill.effects)))
    if effect.kind == "extra_damage" and not can_hit:
        return "extra_damage needs a hit to join. Use 'damage', or add tandem = true."
    guarded = (
        {effect.kind, "penetration", "advantage", "turns", "amount"} - set(NAMING) if effect.kind != "save" else ()
    )
    if effect.save and any(names_word(getattr(effect, key), "margin") for key in guarded):
        return "margin could mean this save's or an outer roll's. Put the effect in the save's success or failure list."
    if effect.kind == "foil" and not (skill and (skill.reaction or skill.tandem)):
        return "only a reaction can foil. Give the skill a 'reaction' trigger."
    if effect.kind == "redirect" and not (skill and (skill.reaction == "ally_targeted" or skill.tandem)):
        return 'only a skill aimed at an ally can be redirected. Give this one reaction = "ally_targeted".'
    area = effect.shape is not None
    if effect.kind == "revive" and skill and not (skill.target == "fallen_ally" or skill.tandem or area):
        return 'only the fallen can be revived. Give the skill target = "fallen_ally".'
    if area and (effect.to == "thrown" or (effect.to == "self" and effect.around == "previous")):
        return "this area has no target to start from. Remove 'to'."
    if effect.shape in ("cone", "line") and effect.to == "self":
        return "this area points from the user through a target. Remove 'to'."
    if effect.to == "thrown" and not (skill and skill.throws):
        return "nothing is thrown here. Add throws = true to the skill."
    return None
