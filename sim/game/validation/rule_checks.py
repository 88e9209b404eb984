"""Checks a game's rules, derived values and resources, and the names that it gives its formulas."""

from collections.abc import Collection

from sim.common.spelling import word_of
from sim.errors import InputError
from sim.formulas.syntax.tokens import KEYWORDS
from sim.formulas.syntax.tree import Live, has_dice, walk
from sim.game.formula_names import IN_A_FIGHT, IN_AN_EFFECT, RESERVED, Anyone, Scope, is_plain_name
from sim.game.game import Game
from sim.game.loading.sources import Place
from sim.game.schema.definition import MODIFIABLE, NEWER_KEYS, PERSONAL_RULES, Character, Rules
from sim.game.validation.entry_checker import EntryChecker

# The extra name that each of these rules may use in its formula.
_RULE_WORDS = dict.fromkeys(("bonus", "rating", "check", "skill_check"), "stat")
_RULE_WORDS |= {"focus_dc": "damage", "fall_damage": "feet"}
_MAY_ROLL = {"check", "skill_check", "initiative", "starting_stamina", "stamina_regain", "focus_dc"}
_MAY_ROLL |= {"fall_damage", "ledge_dc", "short_rest_heal", "rising_health", "flee_if"}
_CORE_ATTRIBUTES = ("strength", "dexterity", "speed", "essence", "mind")


def check_rules(check: EntryChecker) -> None:
    data, rules = check.data, check.game.rules
    _check_words(check)
    _check_formulas(check)
    for name in ("evade_attribute", "focus_attribute", "grab_attribute"):
        if getattr(rules, name):
            check.attribute(getattr(rules, name), ("rules", name))
    check.resolve(check.outside.knowing(stat=Live("stat")), rules.to_hit_dc, ("rules", "to_hit_dc"))
    rolled = check.outside.knowing(margin=Live("margin"), natural=Live("natural"))
    check.resolve(rolled, rules.hits_if, ("rules", "hits_if"))
    check.expect(rules.unarmed_weapon, data.weapons, "weapon", ("rules", "unarmed_weapon"))
    if rules.fall_condition:
        check.expect(rules.fall_condition, data.conditions, "condition", ("rules", "fall_condition"))
    for name, resource in data.resources.items():
        check.known_before_a_fight(resource.max, ("resources", name, "max"))
        check.known_before_a_fight(resource.start or "0", ("resources", name, "start"))
        check.resolve(check.alone, resource.regain, ("resources", name, "regain"))


def check_rule(game: Game, name: str, formula: str | float, place: Place, opaque: Collection[str] = ()) -> None:
    """Check one version of a rule or a derived value: the game's, or a character's own."""
    if name in game.data.derived:
        anyone = Anyone(game, opaque)
        node = Scope(game, anyone, anyone, words=IN_AN_EFFECT, prune=False, within=(name,)).resolve(str(formula), place)
        if game.rules.to_hit == "automatic" and Live("natural") in walk(node):
            problem = "a derived value can name 'natural' only if attacks roll to hit."
            raise game.error(place, f"{problem} Set rules.to_hit, or write the formula in the effect itself.")
    elif isinstance(formula, str):
        words = IN_A_FIGHT | {_RULE_WORDS.get(name, "round"): Live(name)}
        scope = Scope(game, Anyone(game, opaque), words=words, prune=False, within=(name,))
        if has_dice(scope.resolve(formula, place)) and name not in _MAY_ROLL:
            raise game.error(place, "this formula cannot roll dice. Give a fixed number, such as the average.")


def _check_formulas(check: EntryChecker) -> None:
    """For `lint` each rule is first checked alone, so that its fault is not reported in every rule that uses it."""
    faulty = check.problems.faulty_rules
    places: dict[str, Place] = {name: ("derived", name, "formula") for name in check.data.derived}
    places |= {name: ("rules", name) for name in PERSONAL_RULES}
    for opaque in [{*places}] * check.problems.gather + [faulty]:
        for name in (name for name in places if name not in faulty):
            try:
                check_rule(check.game, name, check.game.rule_text(name), places[name], opaque)
            except InputError as error:
                check.problems.add(error, places[name])
                faulty.add(name)


def _check_words(check: EntryChecker) -> None:
    """Attributes, constants, derived values and resources are names in formulas, so each must be a free word."""
    attributes = check.game.rules.attributes
    if check.data.core and (missing := [name for name in _CORE_ATTRIBUTES if name not in attributes]):
        fix = "Keep it in the list, or write core = false at the top of the game to start without the core rulebook."
        raise check.game.error(("rules", "attributes"), f"the rules need {missing[0]}. {fix}")
    taken = {*RESERVED, *KEYWORDS, "target", "source"}
    keys = {*Character.model_fields, *PERSONAL_RULES, *MODIFIABLE, "like", "name"}
    refused = {"rules": keys - {*NEWER_KEYS}, "derived": {*keys, *Rules.model_fields}}
    places: list[tuple[str, Place]] = [(name, ("rules", "attributes")) for name in attributes]
    places += [
        (name, (key, name)) for key in ("constants", "derived", "resources") for name in getattr(check.data, key)
    ]
    places += [(f"max_{name}", ("resources", name)) for name in check.data.resources if word_of(name) not in taken]
    for name, place in places:
        if word_of(name) in taken or name in refused.get(str(place[0]), ()):
            check.problems.add(check.game.error(place, f"'{name}' already has a meaning. Choose another name."), place)
        elif not is_plain_name(word_of(name)):
            problem = f"'{name}' cannot stand in a formula. Use letters, digits and _."
            check.problems.add(check.game.error(place, problem), place)
        taken.add(word_of(name))
