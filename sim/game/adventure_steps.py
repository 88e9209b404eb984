"""Plans and checks an adventure: each of its steps, with the party's sheets as they will be at that step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sim.common.shell import shell_line
from sim.common.spelling import spelled
from sim.common.wording import numbered
from sim.errors import InputError, closest, suggest
from sim.game import limits
from sim.game.characters import Sheet, shared_sheet, sheet_of
from sim.game.game import Game
from sim.game.learning import skills_paid_for
from sim.game.lineups import Lineup, Names, line_up_party, split_members
from sim.game.loading.sources import Place, Where
from sim.game.members import read_member
from sim.game.player_options import player_builds
from sim.game.schema.challenges import SOCIAL, Adventure, Challenge, Step
from sim.game.validation.challenge_checks import refuse_keys
from sim.game.validation.problems import Problems

KINDS = ("challenge", "fight", "morale", "rest", "deed", "days")
# The kinds of step that each optional key belongs to.
_STEP_KEYS = {
    **dict.fromkeys(("who", "tries", "required"), ("challenge",)),
    "surprised": ("fight",),
    **dict.fromkeys(("at", "level_up"), ("rest",)),
    **dict.fromkeys(("toward", "allies", "steps"), ("deed",)),
    "days": ("rest", "days"),
}
_EVERYONE = ("jump", "climb", "swim", "sneak")  # by default all try these, and only the best tries any other


@dataclass(frozen=True)
class PlannedStep:
    step: Step
    kind: str
    sheets: tuple[Sheet, ...]  # the party after this step
    lineup: Lineup | None = None
    who: tuple[int, ...] = ()  # the members who try its challenge, or empty for the best at it

    @property
    def title(self) -> str:
        step = self.step
        if self.kind == "rest":
            text = f"{step.rest} rest" + f" at {step.at}" * bool(step.at) + ", level up" * step.level_up
        elif self.kind == "morale":
            text = f"morale {step.morale:+}"
        elif self.kind == "days":
            text = "1 day passes" if step.days == 1 else f"{step.days} days pass"
        else:
            text = f"{self.kind} {getattr(step, self.kind)}"
        return text + f", on {step.when}" * bool(step.when)


@dataclass(frozen=True)
class AdventurePlan:
    game: Game
    title: str
    adventure: Adventure
    labels: tuple[str, ...]
    sheets: tuple[Sheet, ...]  # the party at the start
    steps: tuple[PlannedStep, ...]


def target_of(name: str, challenge: Challenge) -> str:
    """The name under which a party's relationship with a challenge's target is kept."""
    target = challenge.target
    return (target and (target.name or (target.who or "").partition("@")[0].strip())) or name


def plan_adventure(game: Game, name: str, party: Names | None = None) -> AdventurePlan:
    if (name := spelled(name, game.data.adventures)) not in game.data.adventures:
        fix = suggest(name, game.data.adventures)
        fix = f"It is a challenge: sim challenge {shell_line(name)}" if name in game.data.challenges else fix
        raise InputError(f"{game.file}: there is no adventure '{name}'. {fix}")
    adventure, place = game.data.adventures[name], ("adventures", name)
    if party is None:
        return _plan(game, name, adventure, place, game.origins.site((*place, "party")))
    if not (names := split_members(game, party)):
        raise InputError(f"adventure {name}: the party is empty. Name its members, as in knight,archer.")
    other = adventure.model_copy(update={"party": names})
    return _plan(game, f"{name} by {', '.join(names)}", other, place, str(game.file))


def _lone_attempt(game: Game, challenge: str, who: str) -> AdventurePlan:
    """A challenge as an adventure of one step."""
    adventure = Adventure(party=[who], steps=[Step.model_validate({"challenge": challenge, "required": True})])
    return _plan(game, f"{challenge} by {who}", adventure, ("challenges", challenge), str(game.file))


def challengers(game: Game, challenge: str) -> list[str]:
    """Who tries a challenge when nobody is named: every player build, at the challenge's level if it has one."""
    level = game.data.challenges[challenge].level
    return [f"{name}@{level}" if level else name for name in player_builds(game)]


def kind_named(game: Game, party: Names | None, foes: Names | None) -> str:
    """Whether these arguments name a "fight", an "adventure" or a "challenge"."""
    if not isinstance(party, str):
        return "fight"
    data = game.data
    party = spelled(
        party, [*(data.encounters if foes is None else data.characters), *data.adventures, *data.challenges]
    )
    if foes is not None and party in data.characters:
        return "fight"
    return "adventure" if party in data.adventures else "challenge" if party in data.challenges else "fight"


def plan_adventures(game: Game, kind: str, name: str, party: Names | None) -> list[AdventurePlan]:
    """The plan of an adventure, or for a challenge one plan for each character who tries it."""
    if kind == "adventure":
        return [plan_adventure(game, name, party)]
    if name not in game.data.challenges:
        raise InputError(f"{game.file}: there is no challenge '{name}'. {suggest(name, game.data.challenges)}")
    if not (everyone := split_members(game, party or ()) or challengers(game, name)):
        raise InputError(f"{game.file}: every character is an npc. Name one to try {name}.")
    return [_lone_attempt(game, name, who) for who in everyone]


def _plan(game: Game, title: str, adventure: Adventure, place: Place, where: Where) -> AdventurePlan:
    members = [read_member(game, text, where) for text in adventure.party]
    if sum(count for *_, count in members) > limits.PARTY:
        raise InputError(f"{where}: past the limit of {limits.PARTY} in a party. Use fewer.")
    first = sheets = tuple(
        sheet for name, level, count in members for sheet in [shared_sheet(game, name, level)] * count
    )
    labels = tuple(numbered([sheet.name for sheet in sheets]))
    steps: list[PlannedStep] = []
    for index, step in enumerate(adventure.steps):
        at = (*place, "steps", index)
        kind = _kind_of(game, step, at, steps)
        if kind == "rest" and (step.level_up or step.at):
            rested = {sheet: _after_rest(sheet, step, at) for sheet in dict.fromkeys(sheets)}
            sheets = tuple(rested[sheet] for sheet in sheets)
        lineup = line_up_party(game, step.fight, sheets, step.surprised) if step.fight else None
        steps.append(PlannedStep(step, kind, sheets, lineup, _who(game, step, labels, at) if step.challenge else ()))
    return AdventurePlan(game, title, adventure, labels, first, tuple(steps))


def _kind_of(game: Game, step: Step, place: Place, earlier: Sequence[PlannedStep]) -> str:
    data, kinds = game.data, [kind for kind in KINDS if getattr(step, kind) is not None]
    if not kinds or set(kinds[1:]) - {"days"}:
        raise game.error(place, f"a step is one of {', '.join(KINDS)}. Give each a step of its own.")
    kind = kinds[0]
    refuse_keys(game, step, _STEP_KEYS, kind, place)
    if known := {"challenge": "challenges", "fight": "encounters", "deed": "deeds"}.get(kind):
        game.expect(getattr(step, kind), getattr(data, known), known.removesuffix("s"), (*place, kind))
    if step.level_up and step.rest != "long":
        raise game.error(place, 'levels are gained only in a long rest. Write rest = "long".')
    if step.when and (step.level_up or step.at):
        raise game.error(place, "every party must learn alike, so a rest with level_up or at takes no 'if'. Remove it.")
    if step.when and not any(planned.kind == "challenge" for planned in earlier):
        raise game.error(place, "'if' is about the latest challenge, and there has been none. Remove it.")
    if step.tries > 1 and (challenge := data.challenges[str(step.challenge)]).trap is None:
        spoilt = {"investigate": "closes the evidence", "disable": "jams the lock"}
        if why := spoilt.get(data.checks[challenge.check].kind):
            raise game.error((*place, "tries"), f"a failure {why}, so there is no second try. Remove it.")
    if kind == "deed" and not (step.toward or step.allies):
        raise game.error(place, 'say whom it is done to, as in toward = "captain".')
    return kind


def _who(game: Game, step: Step, labels: Sequence[str], place: Place) -> tuple[int, ...]:
    """The indexes of the members who try the challenge. It is empty if only the best at it does."""
    kind = game.data.checks[game.data.challenges[str(step.challenge)].check].kind
    who = spelled(step.who or ("all" if kind in _EVERYONE else "best"), ["all", "best", *labels])
    game.expect(who, ["all", "best", *labels], "member of the party called", (*place, "who"))
    if who in labels:
        return (labels.index(who),)
    return tuple(range(len(labels))) if who == "all" else ()


def _after_rest(sheet: Sheet, step: Step, place: Place) -> Sheet:
    """The sheet after a rest. Queued skill points are tried again first, and then those of a new level are spent."""
    game, old = sheet.game, sheet.learning
    if sheet.level + step.level_up > limits.LEVEL:
        raise game.error(place, f"it takes {sheet.name} past the limit of level {limits.LEVEL:,}. Remove it.")
    rested = sheet_of(game, sheet.name, sheet.level + step.level_up)
    if not sheet.character.npc:
        rested.learning = replace(
            old, unlocked=list(old.unlocked), replaced=set(old.replaced), queued=[], level=rested.level
        )
        before, now = (skills_paid_for(game, sheet.character, each.level) for each in (sheet, rested))
        for name in old.queued + [name for name in now if name not in before]:
            rested.learning.spend(name, [step.at] if step.at else [])
    return rested


def spoken_to(plan: AdventurePlan) -> list[str]:
    """The targets of the adventure's social challenges."""
    return list(challenges_by_target(plan.game, plan.adventure))


def stated_relationship(challenge: Challenge) -> str | None:
    """The challenge's `relationship`, or None if it is left at its default."""
    return challenge.relationship if "relationship" in challenge.model_fields_set else None


def challenges_by_target(game: Game, adventure: Adventure) -> dict[str, list[str]]:
    """For each person, the ids of the adventure's social challenges that are aimed at them, in order."""
    found: dict[str, list[str]] = {}
    for name in filter(None, (step.challenge for step in adventure.steps)):
        if game.data.checks[(challenge := game.data.challenges[name]).check].kind in SOCIAL:
            found.setdefault(target_of(name, challenge), []).append(name)
    return found


def _dealt_with(plan: AdventurePlan) -> list[str]:
    return spoken_to(plan) + [person for planned in plan.steps for person in planned.step.toward + planned.step.allies]


def people_of(plan: AdventurePlan) -> list[str]:
    """Everyone with whom the party has a relationship in this adventure."""
    return list(dict.fromkeys([*plan.adventure.relationships, *_dealt_with(plan)]))


def check_adventures(game: Game, problems: Problems) -> None:
    data = game.data
    for section, others in (("adventures", ("encounters",)), ("challenges", ("encounters", "adventures"))):
        for name, other in ((name, other) for name in getattr(data, section) for other in others):
            if name in getattr(data, other):
                problems.add(game.error((section, name), f"one of the {other} has this id too. Rename one of the two."))
    for name in data.adventures:
        problems.attempt(("adventures", name), _check_adventure, game, name)
    for name in data.targets:
        problems.attempt(("targets", name), _check_target, game, name)


def _check_adventure(game: Game, name: str) -> None:
    adventure, plan = game.data.adventures[name], plan_adventure(game, name)
    people, met = people_of(plan), _dealt_with(plan)
    for person in adventure.relationships:
        if person not in met and (near := closest(person, {*met} - {*adventure.relationships})):
            problem = f"no step deals with '{person}'. Did you mean '{near}'?"
            raise game.error(("adventures", name, "relationships", person), problem)
    for person in adventure.permanent:
        game.expect(person, people, "one in this adventure called", ("adventures", name, "permanent"))


def _check_target(game: Game, name: str) -> None:
    data, target, place = game.data, game.data.targets[name], ("targets", name)
    if target.adventure:
        game.expect(target.adventure, data.adventures, "adventure", (*place, "adventure"))
        plan_adventure(game, target.adventure, target.party or None)
    elif target.challenge:
        game.expect(target.challenge, data.challenges, "challenge", (*place, "challenge"))
        for who in target.party:
            read_member(game, who, game.origins.site((*place, "party")))
