"""The builds, skills and gear that are open to players, as opposed to npcs."""

from sim.game.game import Game
from sim.game.schema.definition import Character


def player_builds(game: Game) -> list[str]:
    return [name for name, character in game.data.characters.items() if not character.npc]


def learnable(game: Game) -> list[str]:
    """The skills that a player can spend a point on, in the game's order."""
    skills = {name: skill for name, skill in game.data.skills.items() if not skill.combat_action}
    players, npcs = _holdings(game, "skills")
    npcs |= {name for condition in game.data.conditions.values() for name in condition.grants}
    has_sets = any(skill.set for skill in skills.values())
    # Where skills come in sets, one outside them all is a monster's, or is granted by a condition.
    found = [name for name, skill in skills.items() if skill.set or name in players or not (has_sets or name in npcs)]
    while True:
        barred = skills.keys() - found
        reachable = [name for name in found if barred.isdisjoint(skills[name].prerequisites)]
        if reachable == found:
            return found
        found = reachable


def may_learn(game: Game, character: Character, name: str) -> bool:
    """Whether the skill is taught where the character has studied, and is open to its class."""
    skill_set = game.data.skill_sets.get(game.data.skills[name].set or "")
    places = character.studied_at
    is_taught = places is None or skill_set is None or skill_set.curriculum in (None, *places)
    sets = character.allowed.skill_sets
    # A class often borrows one skill of another set, and that should not open all of the set to it.
    return is_taught and (sets is None or game.data.skills[name].set in sets or name in character.skills)


def obtainable(game: Game, kind: str, character: Character | None = None) -> list[str]:
    """The `weapons` or `armor` that this character is allowed, or else those open to all players.

    The latter leave out gear that only npcs have, such as claws.
    """
    if character and (allowed := getattr(character.allowed, kind)) is not None:
        return list(dict.fromkeys(allowed))
    players, npcs = _holdings(game, kind)
    return [name for name in getattr(game.data, kind) if name in players or name not in npcs]


def _holdings(game: Game, kind: str) -> tuple[set[str], set[str]]:
    """The ids that player builds list under this key, and those that npcs list."""
    players: set[str] = set()
    npcs: set[str] = set()
    for character in game.data.characters.values():
        (npcs if character.npc else players).update(getattr(character, kind))
    return players, npcs
