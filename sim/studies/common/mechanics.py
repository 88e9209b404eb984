"""Which of the engine's mechanics a game makes use of. Results do not speak of the others.

A game on the core rulebook has them all. One with `core = false` has those that its own entries bring in.
"""

from functools import cached_property

from sim.game.game import Game
from sim.game.loading.loader import bare_rules
from sim.game.schema.definition import MOMENTS, Armor, Character, Modifiers
from sim.game.schema.effects import Effect, all_effects

_WEIGHT_LIMITS = ("carry_limit", "one_hand_limit", "two_hand_limit")
_OF_CHECKS = ("mental_defense", "stride", "bulk_capacity", "check_advantage_limit", "critical", "critical_margin")
_OF_TERRAIN = ("line_of_sight", "climb_feet", "fall_damage", "fall_condition", "ledge_dc", "grab_attribute")
_OF_FADING = ("fade_days", "fade_factor", "fade_extreme_factor", "fade_contact_percent", "long_rest_days")


class Mechanics:
    def __init__(self, game: Game) -> None:
        self.game, self.data, self.core = game, game.data, game.data.core

    @cached_property
    def _effects(self) -> list[Effect]:
        data = self.data
        lists = [skill.effects + skill.on_object for skill in data.skills.values()]
        lists += [weapon.on_hit for weapon in data.weapons.values()]
        lists += [getattr(condition, moment) for condition in data.conditions.values() for moment in MOMENTS]
        return [effect for effects in lists for effect in all_effects(effects)]

    @cached_property
    def _modifiers(self) -> list[Modifiers]:
        return [*self.data.conditions.values(), *self.data.armor.values()]

    def _has_effect(self, *kinds: str) -> bool:
        return any(effect.kind in kinds for effect in self._effects)

    def has_own(self, *rules: str) -> bool:
        """Whether a game without the core rulebook, or one of its characters, has changed any of these rules."""
        own = {key for character in self.data.characters.values() for key in character.model_extra or ()}
        return any(rule in own or getattr(self.game.rules, rule) != getattr(bare_rules(), rule) for rule in rules)

    @cached_property
    def defense(self) -> bool:
        """Whether anything is taken off the damage of a hit. Penetration means nothing without that."""
        holders: list[Character | Armor] = [*self.data.characters.values(), *self.data.armor.values()]
        modified = any("defense" in each.modify for each in self._modifiers)
        return self.core or modified or any(each.defense for each in holders)

    @cached_property
    def morale(self) -> bool:
        return self.core or self._has_effect("morale") or any(each.morale for each in self.data.characters.values())

    @cached_property
    def weight_limits(self) -> bool:
        return self.core or self.has_own(*_WEIGHT_LIMITS)

    @cached_property
    def clashes(self) -> bool:
        return self.core or self.game.rules.to_hit == "clash" or self._has_effect("clash")

    @cached_property
    def checks(self) -> bool:
        """Whether anything in a fight rolls `rules.check`."""
        return self.core or self.game.rules.to_hit != "automatic" or self._has_effect("check", "clash", "save")

    @cached_property
    def damage_advantage(self) -> bool:
        by_effect = any(effect.damage and effect.advantage != "0" for effect in self._effects)
        return self.core or by_effect or any(each.advantage.damage for each in self._modifiers)

    @cached_property
    def jumps(self) -> bool:
        return self.core or self._has_effect("jump")

    @cached_property
    def idle_rules(self) -> set[str]:
        """The rules that nothing in the game draws on, and that it has left as they were."""
        if self.core:
            return set()
        game, data, rules = self.game, self.data, self.game.rules
        skills, encounters = data.skills.values(), data.encounters.values()
        terrain = any(each.terrain for each in encounters)
        in_use = {
            ("stamina", "stamina_regain", "starting_stamina", "climb_stamina"): game.has_stamina,
            ("turn_seconds", "climb_seconds"): game.has_seconds,
            ("morale_limit",): self.morale,
            ("over_time_ignores", "self_damage_ignores"): self.defense,
            _WEIGHT_LIMITS: self.weight_limits,
            ("clash_tie",): self.clashes,
            ("jump_feet",): self.jumps,
            ("lift_feet",): self._has_effect("lift"),
            ("summon_limit",): self._has_effect("summon"),
            ("to_hit_dc",): rules.to_hit == "check",
            ("hits_if", "evade_attribute"): rules.to_hit != "automatic",
            ("focus_dc", "focus_attribute"): any(each.focus for each in skills)
            or any(each.sustain for each in self._effects),
            ("reactions_per_round",): any(each.reaction for each in skills),
            ("upgrade_mastery",): any(each.upgrades_from for each in skills),
            _OF_TERRAIN: terrain,
            ("skill_check",): terrain or bool(data.checks),
            ("object_push_dc",): any(each.objects for each in encounters),
            _OF_CHECKS: bool(data.checks),
            ("feats_per_level",): bool(data.feats),
            _OF_FADING: bool(data.deeds),
            ("short_rest_heal", "rising_health"): bool(data.adventures),
            ("lowest_stat", "highest_starting_stat", "attribute_points"): False,
        }
        return {rule for names, is_used in in_use.items() if not is_used for rule in names if not self.has_own(rule)}

    def bears_on_game(self, assumption: str) -> bool:
        """False for an assumption about something that the game does not have."""
        if self.core:
            return True
        if path := self.data.assumptions[assumption].path:
            return path.removeprefix("rules.") not in self.idle_rules
        if assumption == "zones":
            return self._has_effect("zone") or any(each.zones for each in self.data.encounters.values())
        return assumption != "fleeing" or self.has_own("flee_if")
