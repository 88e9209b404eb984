"""Checks that a game's skill checks, feats and challenges make sense."""

from collections.abc import Iterable, Mapping

from sim.common.spelling import word_of
from sim.common.wording import listed
from sim.errors import closest
from sim.formulas.syntax.tree import Live, Node, has_dice
from sim.game.attempts import IN_EVERY_CHECK, situations_of
from sim.game.formula_names import IN_A_FIGHT, Anyone, Scope
from sim.game.game import Game
from sim.game.loading.sources import Place
from sim.game.members import read_member
from sim.game.schema.challenges import SOCIAL, STEALTH, Challenge, Check, Feat, Onlooker
from sim.game.schema.values import SchemaModel
from sim.game.validation.problems import Problems

_GIVEN_DC = ("climb", "swim", "investigate", "disable", "heal")
_MOVING = ("jump", "climb", "swim", "sneak")
# The kinds of check that a key is for. Any other key is for all.
_CHECK_KEYS = {
    "pace": _MOVING,
    **dict.fromkeys(("sink", "breath", "breath_returns"), ("swim",)),
    **dict.fromkeys(("deed", "failure_steps"), SOCIAL),
    "most_questions": ("investigate",),
    **dict.fromkeys(("healing", "critical_healing"), ("heal",)),
    "dcs": _GIVEN_DC + SOCIAL,
}
_CHALLENGE_KEYS = {
    "dc": _GIVEN_DC + SOCIAL,
    "feet": _MOVING,
    "bulk": _MOVING,
    **dict.fromkeys(("across", "down", "up", "drop", "surface"), ("jump",)),
    "observers": STEALTH,
    **dict.fromkeys(("target", "relationship", "on_success"), SOCIAL),
    "questions": ("investigate",),
    "trap": ("disable",),
}


def check_challenges(game: Game, problems: Problems) -> None:
    if problems.faulty_rules:  # or the rules' faults would be reported again in every check and feat
        for place in ((section, name) for section in ("feats", "checks") for name in getattr(game.data, section)):
            problems.mark_faulty(place)
    for name, feat in game.data.feats.items():
        problems.attempt(("feats", name), _feat, game, feat, ("feats", name))
    for name, check in game.data.checks.items():
        problems.attempt(("checks", name), _check, game, check, ("checks", name))
    for name, challenge in game.data.challenges.items():
        problems.attempt(("challenges", name), _challenge, game, challenge, ("challenges", name))


def refuse_keys(game: Game, entry: SchemaModel, kinds: Mapping[str, tuple[str, ...]], kind: str, place: Place) -> None:
    """Refuses a key that does not belong to this kind of entry. `kinds` lists the kinds that each key is for."""
    for key in sorted(entry.model_fields_set & kinds.keys()):
        if kind not in kinds[key]:
            raise game.error((*place, key), f"this is for {listed(kinds[key])}, not for {kind}. Remove it.")


def _formula(game: Game, text: str, place: Place, words: Iterable[str], may_roll: bool = False) -> None:
    known: dict[str, Node] = {word_of(word): Live(word) for word in words}
    node = Scope(game, Anyone(game), words=IN_A_FIGHT | known, prune=False).resolve(text, place)
    if has_dice(node) and not may_roll:
        raise game.error(place, "this formula cannot roll dice. Give a fixed number.")


def _feat(game: Game, feat: Feat, place: Place) -> None:
    for name in feat.checks:
        game.expect(name, game.data.checks, "check", (*place, "checks"))
        if feat.feet and game.data.checks[name].kind not in _MOVING:
            raise game.error((*place, "feet"), f"{name} covers no distance. Remove the one or the other.")
    for name in feat.requires:
        game.expect(name, game.data.feats, "feat", (*place, "requires"))
    if feat.requires and not _is_attainable(game, str(place[1])):
        raise game.error((*place, "requires"), "these lead round in a circle, so nobody can take it. Remove one.")
    _feat_situation(game, feat, (*place, "situation"))
    for key, names in (("needs", feat.needs), ("attribute", filter(None, [feat.attribute]))):
        for name in names:
            game.expect(name, game.rules.attributes, "attribute", (*place, key))
    if not feat.checks and feat.model_fields_set & {"situation", "bonus", "advantage", "attribute", "feet"}:
        raise game.error(place, 'it names no check to help with. Add one, as in checks = ["climb"].')
    _formula(game, feat.bonus, (*place, "bonus"), IN_EVERY_CHECK, may_roll=True)


def _is_attainable(game: Game, name: str) -> bool:
    feats, found = game.data.feats, [name]
    for each in found:
        if each not in feats or not feats[each].requires:  # an unknown one has an error of its own
            return True
        found += [other for other in feats[each].requires if other not in found]
    return False


def _feat_situation(game: Game, feat: Feat, place: Place) -> None:
    """Refuses a situation that no challenge lists and that looks like a misspelling of one of the check's own."""
    own = [name for check in feat.checks for name in game.data.checks[check].situations]
    used = {*own, *(name for challenge in game.data.challenges.values() for name in challenge.situation)}
    if feat.situation and feat.situation not in used and (near := closest(feat.situation, own)):
        problem = f"nothing has the situation '{feat.situation}'. Did you mean '{near}'?"
        raise game.error(place, f"{problem} If it is a new one, list it in a challenge.")


def _check(game: Game, check: Check, place: Place) -> None:
    kind = check.kind
    if place[1] == "climb" and kind != "climb":
        raise game.error((*place, "kind"), "a grab in a fall is a climb check, so this must stay one.")
    refuse_keys(game, check, _CHECK_KEYS, kind, place)
    game.expect(check.attribute, game.stats, "attribute", (*place, "attribute"))
    if check.deed:
        game.expect(check.deed, game.data.deeds, "deed", (*place, "deed"))
    words = [*IN_EVERY_CHECK, *situations_of(game, str(place[1]))]
    watched, leap = ["feet", "nearest"] * (kind in STEALTH), ["across", "down", "up"] * (kind == "jump")
    opposed = ["mental_defense"] * (kind in STEALTH + SOCIAL) + ["relationship"] * (kind in SOCIAL)
    own = {"dc": watched + leap + opposed or ["dc"], "advantage": watched, "pace": leap}
    for key in ("dc", "advantage", "possible_if", "pace", "sink", "breath", "healing", "critical_healing"):
        _formula(game, getattr(check, key), (*place, key), words + own.get(key, []), key.endswith("healing"))
    for name, text in check.situations.items():
        _formula(game, text, (*place, "situations", name), words)


def _challenge(game: Game, challenge: Challenge, place: Place) -> None:
    data = game.data
    if set(str(place[1])) & set(","):
        raise game.error(place, "a challenge's id cannot hold a comma. Rename it.")
    game.expect(challenge.check, data.checks, "check", (*place, "check"))
    check = data.checks[challenge.check]
    refuse_keys(game, challenge, _CHALLENGE_KEYS, check.kind, place)
    for name in challenge.situation:
        known = situations_of(game, challenge.check)
        game.expect(name, known, f"situation of {challenge.check} called", (*place, "situation"))
    if challenge.surface is not None:
        game.expect("climb", data.checks, "check", (*place, "surface"))
    for key, dcs in (("dc", check.dcs), ("surface", data.checks.get("climb", check).dcs)):
        if isinstance(name := getattr(challenge, key), str):
            if name not in dcs and name.strip().isdecimal():
                raise game.error((*place, key), f"a number takes no quotes. Write {key} = {name.strip()}.")
            game.expect(name, dcs, "named DC", (*place, key))
    if challenge.on_success:
        game.expect(challenge.on_success, data.deeds, "deed", (*place, "on_success"))
    if challenge.trap:
        _formula(game, challenge.trap, (*place, "trap"), (), may_roll=True)
    if fault := _fault_of(challenge, check):
        raise game.error(place, fault)
    for index, observer in enumerate(challenge.observers):
        _onlooker(game, observer, (*place, "observers", index))
        if observer.distance is None:
            raise game.error((*place, "observers", index), 'give its distance, as in { who = "guard", distance = 30 }.')
    if challenge.target:
        _onlooker(game, challenge.target, (*place, "target"))
        if challenge.target.distance is not None:
            raise game.error((*place, "target", "distance"), "distance does not count in a social check. Remove it.")


def _fault_of(challenge: Challenge, check: Check) -> str | None:
    kind = check.kind
    if kind in _GIVEN_DC and challenge.dc is None:
        return f"it has no dc. Give a number{''.join(f', or {name}' for name in check.dcs)}."
    if kind in STEALTH and not challenge.observers:
        return "nobody is watching. Add observers = [{ mental_defense = 16, distance = 30 }]."
    if kind in SOCIAL and (challenge.target is None) == (challenge.dc is None):
        return 'give either a target, as in target = "guard", or a mental defense as its dc.'
    if kind == "jump" and not (challenge.feet or challenge.across or challenge.down or challenge.up):
        return "it goes nowhere. Give its feet across, down or up."
    if (challenge.feet and challenge.across) or (challenge.down and challenge.up):
        return "a jump has one distance across, and goes either down or up. Remove one."
    return None


def _onlooker(game: Game, onlooker: Onlooker, place: Place) -> None:
    if (onlooker.who is None) == (onlooker.mental_defense is None):
        raise game.error(place, "give either who, a character, or a mental_defense.")
    if onlooker.who and read_member(game, onlooker.who, game.origins.site(place))[2] > 1:
        raise game.error(place, "those at one distance notice alike, so one stands for all. Leave out the count.")
