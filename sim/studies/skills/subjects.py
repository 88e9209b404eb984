"""Which skills are studied on which builds, and what else their points could buy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import Name, walk
from sim.game.characters import Sheet
from sim.game.effect_summary import is_harmful
from sim.game.game import Game
from sim.game.learning import Learning, lineage
from sim.game.player_options import learnable, may_learn
from sim.game.schema.definition import MOMENTS, Skill
from sim.game.schema.effects import all_effects
from sim.packing.roster import knowing
from sim.studies.common.ablation.experiment import WITH_AN_ALLY, Matchup, StudiedBuild, Variant
from sim.studies.common.ablation.opponents import practice_variants
from sim.studies.common.resources import could_pay

_MOST_ALTERNATIVES = 80  # for one build, those of its own sets first


@dataclass(eq=False)
class Ablation:
    """One skill on one build at one level: the build `having` it, `lacking` it, and with it `swapped` for another."""

    build: StudiedBuild
    skill: str
    having: Variant
    lacking: Variant
    alternative: str | None = None

    @property
    def settings(self) -> tuple[int, ...]:
        skill, matchups = self.build.sheet.game.data.skills[self.skill], self.build.matchups
        if WITH_AN_ALLY in matchups and needs_an_ally(self.build.sheet.game, skill):
            return (WITH_AN_ALLY,)
        helps = WITH_AN_ALLY in matchups and helps_allies(self.build.sheet.game, skill)
        return (*self.build.main_settings, *[WITH_AN_ALLY] * helps)

    @property
    def swapped(self) -> Variant:
        return self.lacking if self.alternative is None else plus(self.lacking, self.alternative)


@dataclass(eq=False)
class StudiedSkill:
    """One skill on one build, at each level that it has it."""

    skill: str
    character: str
    taken: bool
    ablations: list[Ablation] = field(default_factory=list)
    # The rest is filled in only if it is far ahead of the ordinary use of its point.
    runner_up: "StudiedSkill | None" = None  # the same, with its best ordinary rival as the alternative
    equals: list[str] = field(default_factory=list)  # the outstanding rivals that were set aside to find that one
    is_overpowered: bool = False  # False if the skill only brings its build level with the others

    @property
    def cells(self) -> list[tuple[Ablation, int]]:
        """Each level and setting that the skill is measured in."""
        return [(ablation, setting) for ablation in self.ablations for setting in ablation.settings]


def needs_an_ally(game: Game, skill: Skill) -> bool:
    applied = [game.data.conditions[effect.apply] for effect in all_effects(skill.effects) if effect.apply]
    taunts = bool(applied) and all(
        each.must_target and each.model_fields_set <= {"must_target", "ends_if", "notes"} for each in applied
    )
    taunts = taunts and all(effect.kind in ("apply", "save", "check", "clash") for effect in all_effects(skill.effects))
    reacts = skill.reaction in ("ally_targeted", "ally_down") and not (skill.also_action or skill.anytime)
    return not skill.passive and (taunts or reacts or skill.target in ("other_ally", "fallen_ally"))


def helps_allies(game: Game, skill: Skill) -> bool:
    """Whether it may be worth more with an ally: it can help one, or it counts the user's allies."""
    effects = list(all_effects(skill.effects))
    conditions = [game.data.conditions[name] for name in (skill.passive, *(each.gives for each in effects)) if name]
    effects += [effect for each in conditions for moment in MOMENTS for effect in all_effects(getattr(each, moment))]
    areas = [skill.shape is not None and skill.target != "enemy" and skill.hits != "enemies"]
    areas += [each.shape is not None and each.hits != "enemies" and not each.damage for each in effects]
    areas += [each.hits != "enemies" and not is_harmful(game, each.zone) for each in effects if each.zone]
    formulas = [skill.usable_if, *(text for each in effects for text in each.formulas)]
    for each in conditions:
        values = (*each.modify.values(), each.advantage.check, each.advantage.against_me)
        formulas += [value for value in values if isinstance(value, str)]
    return (
        needs_an_ally(game, skill)
        or any(_counts_allies(game, text) for text in formulas)
        or skill.target == "ally"
        or any(areas)
        or any(each.must_target for each in conditions)
    )


def _counts_allies(game: Game, formula: str) -> bool:
    """As flanking does. A derived value cannot lead back to itself, or the game would not have loaded."""
    names = {(part.owner, part.name) for part in walk(parse(formula)) if isinstance(part, Name)}
    derived = (game.derived_by_word[word] for owner, word in names if not owner and word in game.derived_by_word)
    return not names.isdisjoint({(None, "allies_within"), ("target", "enemies_within")}) or any(
        _counts_allies(game, game.data.derived[name].formula) for name in derived
    )


def plus(variant: Variant, skill: str) -> Variant:
    """The variant with one more skill. An upgrade replaces its base."""
    bases = lineage(variant.sheet.game, skill)
    return Variant(variant.sheet, (*(name for name in variant.known if name not in bases), skill))


def minus(variant: Variant, skill: str) -> Variant:
    """The variant without a skill. An upgrade's base comes back, unless another upgrade of that base remains."""
    game = variant.sheet.game
    base = game.data.skills[skill].upgrades_from
    covered = any(base in lineage(game, name) for name in variant.known if name != skill)
    known = (name if name != skill else None if covered else base for name in variant.known)
    return Variant(variant.sheet, tuple(filter(None, known)))


def variants_to_learn(
    builds: Sequence[StudiedBuild], ablations: Sequence[Ablation] = ()
) -> list[tuple[Matchup, Variant]]:
    """Each build with and without each skill under study, and with each other skill: added, and in place of one.

    With no `ablations`, every skill of a build but the combat actions is under study.
    """
    found = []
    for build in builds:
        usual, luck = build.usual, Random(f"{build.sheet.name}@{build.sheet.level}")
        bought = [name for name in usual.known if not build.sheet.game.data.skills[name].combat_action]
        own = [(each.having, each.lacking) for each in ablations if each.build is build]
        pairs = own if ablations else [(usual, minus(usual, name)) for name in bought]
        spare = [lacking for having, lacking in pairs if having == usual] or [usual]
        others = [name for name in usual.sheet.learning.known if name not in usual.known]
        variants = [usual, *(variant for pair in pairs for variant in pair)]
        variants += [plus(base, name) for name in others for base in (usual, luck.choice(spare))]
        luck.shuffle(variants)
        found += practice_variants(build, variants)
    return found


def alternatives(sheet: Sheet, without: str | None = None) -> list[str]:
    """What the build could learn with a spare point, or with the point that it spent on `without`."""
    game = sheet.game
    if not game.has_skill_points:
        return []
    learning = Learning(game, level=sheet.level)
    for name in sheet.learning.unlocked:
        if name != without:
            learning.unlock(name)
    found = [name for name in learnable(game) if name not in sheet.learning.unlocked and not learning.obstacle(name)]
    found = [name for name in found if may_learn(game, sheet.character, name) and could_pay(sheet, name)]
    sets = sheet.learning.mastery
    return sorted(found, key=lambda name: -sets[game.data.skills[name].set or ""])[:_MOST_ALTERNATIVES]


def prerequisites(game: Game, name: str) -> Iterator[str]:
    """All that the skill requires, in an order in which they can be learned."""
    skill = game.data.skills[name]
    for needed in skill.prerequisites:
        yield from prerequisites(game, needed)
        yield needed


def shortfall(sheet: Sheet, name: str) -> int:
    """The further points that the build would have to spend before it could learn the skill."""
    missing = set(prerequisites(sheet.game, name)) - set(sheet.learning.unlocked)
    mastery = sheet.game.data.skills[name].mastery
    return len(missing) + sum(max(0, level - sheet.learning.mastery[each]) for each, level in mastery.items())


def has_the_level(sheet: Sheet, name: str) -> bool:
    return sheet.level >= sheet.game.data.skills[name].level


def candidate_builds(sheets: Sequence[Sheet], name: str) -> list[Sheet]:
    """The builds that have upgraded the skill. Failing those, the ones that could learn it, or are nearest to it."""
    if upgraded := [sheet for sheet in sheets if name in sheet.learning.replaced]:
        return upgraded
    candidates = [sheet for sheet in sheets if name not in sheet.learning.unlocked and has_the_level(sheet, name)]
    gaps = [
        (not could_pay(sheet, name), not may_learn(sheet.game, sheet.character, name), shortfall(sheet, name))
        for sheet in candidates
    ]
    return [sheet for sheet, gap in zip(candidates, gaps, strict=True) if gap == min(gaps)]


def studied_build_of(sheet: Sheet, untaken: Sequence[str]) -> StudiedBuild:
    """The build, packed with every skill that it may be tried with. `untaken` are skills that no build takes."""
    game, known = sheet.game, tuple(sheet.learning.known)
    extra = [*alternatives(sheet), *(name for added in untaken for name in (*prerequisites(game, added), added))]
    extra += [name for skill in known if game.data.skills[skill].upgrades_from for name in alternatives(sheet, skill)]
    packed = knowing(sheet, list(dict.fromkeys([*sheet.learning.unlocked, *extra])))
    return StudiedBuild(sheet, Variant(packed, known))


def with_untaken_skill(build: StudiedBuild, name: str) -> Ablation:
    """Adds the skill to the build as an extra, with any prerequisites that the build lacks.

    If the build has upgraded the skill, the skill comes back in place of its upgrades.
    """
    if name in build.sheet.learning.replaced:
        known = (name if name in lineage(build.sheet.game, each) else each for each in build.usual.known)
        having = Variant(build.usual.sheet, tuple(dict.fromkeys(known)))
        return Ablation(build, name, having, minus(having, name))
    lacking = build.usual
    for needed in dict.fromkeys(prerequisites(build.sheet.game, name)):
        if needed not in build.sheet.learning.unlocked:
            lacking = plus(lacking, needed)
    return Ablation(build, name, plus(lacking, name), lacking)


def with_own_build(added: Ablation) -> Ablation:
    """Gives an added skill its own matchups, to be evened out again, since its prerequisites may already win the usual
    ones.
    """
    build = added.build
    if added.lacking == build.usual:
        return added
    matchups = {setting: [replace(matchup) for matchup in each] for setting, each in build.matchups.items()}
    usual = added.having if added.skill in build.sheet.learning.replaced else added.lacking
    return replace(added, build=StudiedBuild(build.sheet, usual, matchups, skill=added.skill))


def rivals_of(ablation: Ablation) -> list[str]:
    """The other uses of the skill's point. A combat action has none."""
    sheet, packed = ablation.build.sheet, ablation.lacking.sheet.learning.known
    if sheet.game.data.skills[ablation.skill].combat_action:
        return []
    had = {ablation.skill, *(name for each in ablation.lacking.known for name in lineage(sheet.game, each))}
    return [name for name in alternatives(sheet, ablation.skill) if name in packed and name not in had]
