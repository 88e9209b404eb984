"""Checks the targets that hold builds to a score in duels, or to a worth in a party."""

from sim.game.game import Game
from sim.game.player_options import player_builds
from sim.game.schema.definition import Target

_FOR_BUILDS = ("builds", "levels", "score", "party_worth", "party_size")
_FOR_SCENARIOS = ("encounter", "party", "foes", "challenge", "adventure", "win_rate", "rounds", "any_death")


def is_for_builds(target: Target) -> bool:
    return any(getattr(target, key) for key in _FOR_BUILDS)


def builds_of(game: Game, target: Target) -> list[str]:
    """A "*" stands for none in a game with just one build, since builds are measured against each other."""
    every = player_builds(game)
    return every * (len(every) > 1) if "*" in target.builds else list(dict.fromkeys(target.builds))


def check_build_target(game: Game, name: str) -> None:
    target, place, builds = game.data.targets[name], ("targets", name), player_builds(game)
    own = next(key for key in _FOR_BUILDS if getattr(target, key))
    if stray := [key for key in _FOR_SCENARIOS if getattr(target, key)]:
        fix = "For builds, write score." if stray == ["win_rate"] else "Make them two targets."
        raise game.error((*place, stray[0]), f"this is for a scenario, and '{own}' is for builds. {fix}")
    if not target.builds:
        raise game.error(place, 'say which builds it is for, as in builds = "*" for them all.')
    if not (target.score or target.party_worth):
        raise game.error(place, "say what you want of the builds: score = [0.45, 0.55], or party_worth = [-5, 5].")
    for build in builds_of(game, target):
        game.expect(build, game.data.characters, "character", (*place, "builds"))
        if build not in builds:
            raise game.error((*place, "builds"), f"'{build}' is an npc, and only builds are ranked. Leave it out.")
    if len(builds) < 2 and "*" not in target.builds:
        raise game.error(place, "builds are measured against each other, so the game needs two that are not npcs.")
    if target.score and not 0 <= target.score[0] <= target.score[1] <= 1:
        raise game.error((*place, "score"), "rates are fractions from 0 to 1. Write 65% as 0.65.")
    if target.party_size and not target.party_worth:
        raise game.error((*place, "party_size"), "this is for party_worth. Add party_worth = [-5, 5], or remove it.")
    if target.party_worth and not 1 <= max(map(abs, target.party_worth)) <= 100:
        raise game.error((*place, "party_worth"), "this is in points of win rate, from 1 to 100. Write [-5, 5].")
