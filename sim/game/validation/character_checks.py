"""Checks the names in a character and its priority list. `game/characters.py` checks that its build is legal."""

from sim.game.loading.sources import Place
from sim.game.schema.definition import Character
from sim.game.validation.entry_checker import EntryChecker, words_of


def check_character(check: EntryChecker, character: Character, place: Place) -> None:
    data = check.data
    if set(str(place[1])) & set("@:,"):
        check.refuse(place, "a character's id cannot hold @, : or a comma. Rename it.")
    for key, noun in (("weapons", "weapon"), ("armor", "armor"), ("skills", "skill"), ("feats", "feat")):
        for name in getattr(character, key):
            check.expect(name, getattr(data, key), noun, (*place, key))
    for key, section, noun in (("immune", data.conditions, "condition"), ("resources", data.resources, "resource")):
        for name in getattr(character, key):
            check.expect(name, section, noun, (*place, key))
    for key, one in (("armor", "piece"), ("feats", "feat")):
        if len(set(getattr(character, key))) < len(getattr(character, key)):
            check.refuse((*place, key), f"one {one} is listed twice. Remove the repeat.")
    schools = [entry.curriculum for entry in data.skill_sets.values() if entry.curriculum]
    for name in character.studied_at or ():
        check.expect(name, schools, "curriculum place", (*place, "studied_at"))
    for key, known_names, noun in (
        ("skill_sets", check.sets, "skill set"),
        ("weapons", data.weapons, "weapon"),
        ("armor", data.armor, "armor"),
        ("attributes", check.game.rules.attributes, "attribute"),
    ):
        for name in getattr(character.allowed, key) or ():
            check.expect(name, known_names, noun, (*place, "allowed", key))
    for index, entry in enumerate(character.priority or ()):
        at = (*place, "priority", index)
        words = words_of(data.skills[entry.use]) if entry.use in data.skills else {}
        check.resolve(check.outside.knowing(**words), entry.when, (*at, "if"))
        known = [name for name in (entry.use, *entry.tandems) if check.expect(name, data.skills, "skill", at)]
        known = [name for name in known if check.problems.was_read(("skills", name))]
        for name in known:
            if data.skills[name].tandem != (name in entry.tandems):
                fault = "is not a Tandem skill" if name in entry.tandems else "is a Tandem skill"
                check.refuse(at, f"{name} {fault}. Write {{ use = HOST, with = [TANDEM] }}.")
        if entry.weapon and check.problems.is_clean((*place, "weapons")):
            check.expect(entry.weapon, [*character.weapons, check.game.rules.unarmed_weapon], "carried weapon", at)
        if entry.object:
            check.expect(entry.object, data.items, "item", at)
        if entry.use not in known:
            continue
        skill = data.skills[entry.use]
        if entry.spend is not None and not any(isinstance(data.skills[name].spent, tuple) for name in known):
            check.refuse(at, f"no cost of {entry.use} is a range, so there is nothing to choose. Remove 'spend'.")
        if entry.away and skill.travel != "move":
            check.refuse(at, "'away' is for a move. Remove it.")
        if (entry.creature and not skill.throws) or (entry.object and not (skill.throws or skill.on_object)):
            check.refuse(at, f"{entry.use} neither throws nor pushes things. Remove 'object' or 'creature'.")
