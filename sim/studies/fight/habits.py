"""What each kind of fighter usually does: its opening, its later turns, and what it holds back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median, median_low, quantiles

from sim.common.wording import listed, percent, some_of
from sim.game.characters import Sheet
from sim.game.lineups import SIDES
from sim.game.skill_use import is_only_passive
from sim.result import Column, Row, Table
from sim.simulation.fights.totals import Counts
from sim.studies.common.resources import could_pay
from sim.studies.fight.kinds import Kind, sentence
from sim.studies.fight.turn_records import FightRecord, FirstUse, Turn

_FEWEST = 10  # turns or uses, to say anything of
_USUAL_TURN, _USUAL_SKILL, _USUAL_TARGET = 0.4, 0.25, 0.5  # the least share that is called a habit
_MOST_SKILLS, _MOST_HELD = 3, 2
_LATE = 0.9  # the share of a skill's first uses that must be late, for it to count as held back
_LONG_WAIT = 2  # rounds; a shorter wait counts only if someone's health is then low
_HURT = 0.6  # health is named if three quarters of the first uses come at or below this share of it
_NOTHING = "nothing"
_NAMES = ["side", "fighter", "habit", "what", "share", "out_of", "round", "own_health", "target_health"]


@dataclass(frozen=True)
class Habit:
    habit: str  # such as opening, loop or held_back
    what: str
    share: float
    out_of: int  # the turns or fights that the share is of
    round: int | None = None
    own_health: float | None = None
    target_health: float | None = None

    def __str__(self) -> str:
        return f"{self.what} ({percent(self.share, 0)})"

    @property
    def when(self) -> str:
        """For a skill that is held back."""
        text = f"until about round {self.round}"
        if self.own_health is not None:
            return f"{text}, at about {percent(self.own_health, 0)} health"
        if self.target_health is not None:
            return f"{text}, with its target at about {percent(self.target_health, 0)} health"
        return text


def habits_of(kind: Kind, sample: Sequence[FightRecord]) -> list[Habit]:
    turns = [turn for fight in sample for turn in fight.turns if turn.fighter in kind.members]
    # The last turn of a fight is cut short, and would be mistaken for another kind of turn.
    later = [turn for turn in turns if turn.is_whole and not turn.is_first]
    first = [turn for turn in turns if turn.is_first and (turn.is_whole or turn.steps)]
    return [*_usual("opening", first), *_usual("loop", later), *_held_back(kind, sample, turns)]


def _usual(habit: str, turns: Sequence[Turn]) -> list[Habit]:
    """The commonest turn. If no turn is common, the skills that most of them have."""
    if len(turns) < _FEWEST:
        return []
    patterns = Counter(tuple(turn.steps) for turn in turns)
    steps, count = patterns.most_common(1)[0]
    if count >= _USUAL_TURN * len(turns):
        return [Habit(habit, _in_words(steps), count / len(turns), len(turns))]
    skills = Counter[str]()
    for steps, count in patterns.items():
        skills.update(dict.fromkeys((skill for step in steps for skill in step), count))
    shares = ((skill, count / len(turns)) for skill, count in skills.most_common(_MOST_SKILLS))
    return [Habit(f"{habit}_skill", skill, share, len(turns)) for skill, share in shares if share >= _USUAL_SKILL]


def _in_words(steps: Sequence[tuple[str, ...]]) -> str:
    """As in "move → attack+smite → attack ×2"."""
    runs = (("+".join(step), len(list(run))) for step, run in groupby(steps))
    return " → ".join(step + f" ×{count}" * (count > 1) for step, count in runs) or _NOTHING


def _held_back(kind: Kind, sample: Sequence[FightRecord], turns: Sequence[Turn]) -> list[Habit]:
    """The skills that are limited, or cost more than its staple, and that it first uses after it has begun to fight."""
    firsts = defaultdict[str, list[FirstUse]](list)
    for fight in sample:
        for (who, name), use in fight.first_uses.items():
            if who in kind.members:
                firsts[name].append(use)
    staples = Counter(step[0] for turn in turns if turn.struck for step in turn.steps if step[0] in firsts)
    if not staples:
        return []
    usual_cost = median(use.stamina for use in firsts[staples.most_common(1)[0][0]])
    appearances, found = sum(turn.is_first for turn in turns), []
    for name, uses in firsts.items():
        skill = kind.sheet.game.data.skills[name]
        is_dear = skill.uses is not None or skill.cooldown > 0 or median(use.stamina for use in uses) > usual_cost
        is_dear |= any(kind.sheet.game.data.resources[each].refill not in ("turn", "round") for each in skill.costs)
        is_own = name in kind.sheet.learning.known and not skill.combat_action
        is_common = len(uses) >= max(_FEWEST, _USUAL_SKILL * appearances)
        if is_dear and is_own and is_common and sum(use.waited > 0 for use in uses) >= _LATE * len(uses):
            health = _telling_health(uses)
            if health == (None, None) and median(use.waited for use in uses) < _LONG_WAIT:
                continue
            share, when = min(1.0, len(uses) / max(1, appearances)), median_low(use.round_number for use in uses)
            found.append(Habit("held_back", name, share, appearances, when, *health))
    return sorted(found, key=lambda habit: -habit.share)[:_MOST_HELD]


def _telling_health(uses: Sequence[FirstUse]) -> tuple[float | None, float | None]:
    """The median of the user's health or of its target's, whichever is more surely low. Both are None if neither is."""
    own = [use.own_health for use in uses]
    target = [use.target_health for use in uses if use.target_health is not None]
    own_top, target_top = (quantiles(each)[2] if 2 * len(each) > len(uses) else 1.0 for each in (own, target))
    if min(own_top, target_top) > _HURT:
        return None, None
    return (median(own), None) if own_top < target_top else (None, median(target))


def never_used(kind: Kind, counts: Counts) -> list[Habit]:
    """The skills that it has learned and did not use in any fight of the main run."""
    if not counts.endings[:, kind.members].any():  # it never had a turn
        return []
    uses = zip(counts.names.skills, counts.skills[0], strict=True)
    used = {name for (who, name), count in uses if count and who in kind.members}
    unused = (name for name in kind.sheet.learning.known if name not in used and is_missed(kind.sheet, name))
    return [Habit("never_used", name, 0.0, counts.fights) for name in unused]


def is_missed(sheet: Sheet, name: str) -> bool:
    """Whether it is news if the skill goes unused. Not for a combat action, a passive, or one beyond its means."""
    skill = sheet.game.data.skills[name]
    return not (skill.combat_action or is_only_passive(skill)) and could_pay(sheet, name)


def first_target(side: int, kinds: Sequence[Kind], sample: Sequence[FightRecord]) -> Habit | None:
    """The kind of enemy that the side usually aims at first, if there are several as the fight starts."""
    names = {who: kind.name for kind in kinds if kind.side != side for who in kind.members}
    targets = Counter(names[fight.first_targets[side]] for fight in sample if side in fight.first_targets)
    if sum(kind.side != side and not kind.is_summoned for kind in kinds) < 2 or targets.total() < _FEWEST:
        return None
    name, count = targets.most_common(1)[0]
    share = count / targets.total()
    return Habit("first_target", name, share, targets.total()) if share > _USUAL_TARGET else None


def in_a_line(subject: str, habits: Sequence[Habit]) -> str | None:
    """As in "The party's knight opens with move → attack (64% of first turns), then repeats …"."""
    found = defaultdict[str, list[Habit]](list)
    for habit in habits:
        found[habit.habit].append(habit)
    turns = []
    if opening := found["opening"] + found["opening_skill"]:
        verb = "opens with a mix of" if len(opening) > 1 else "opens with"
        turns.append(f"{'opens by doing' if opening[0].what == _NOTHING else verb} {_shares(opening, 'first turns')}")
    if loop := found["loop"] + found["loop_skill"]:
        verb = "repeats" if found["loop"] else "mixes" if len(loop) > 1 else "relies on"
        turns.append(f"{'does' if loop[0].what == _NOTHING else verb} {_shares(loop, 'later turns')}")
    held = [f"{each.what} {each.when} (used in {percent(each.share, 0)} of fights)" for each in found["held_back"]]
    kept = [f"holds back {', and '.join(held)}"] if held else []
    if unused := [habit.what for habit in found["never_used"]]:
        kept.append(f"makes no use of {some_of(unused, _MOST_SKILLS)}")
    parts = [part for part in (", then ".join(turns), *kept) if part]
    return " ".join(sentence(f"{'it' if place else subject} {part}") for place, part in enumerate(parts)) or None


def _shares(habits: Sequence[Habit], whole: str) -> str:
    return listed([f"{habits[0].what} ({percent(habits[0].share, 0)} of {whole})", *map(str, habits[1:])])


def table(habits: dict[Kind, list[Habit]], targets: Sequence[Habit | None], fights: int) -> Table:
    """People are shown a line for each kind of fighter. Files have a row for each habit."""
    rows = [{"side": SIDES[kind.side], "fighter": kind.name, **vars(each)} for kind in habits for each in habits[kind]]
    rows += [{"side": side, "fighter": None, **vars(each)} for side, each in zip(SIDES, targets, strict=True) if each]
    shown = list(_shown(habits))
    headings = {"side": "Side", "fighter": "Fighter", "opening": "First turn", "loop": "Later turns"}
    headings |= {"held_back": "Holds back"} if any(row["held_back"] for row in shown) else {}
    columns = [Column(*pair) for pair in headings.items()]
    return Table(f"Habits, in the first {fights:,} fights", _NAMES, rows, columns, shown)


def _shown(habits: dict[Kind, list[Habit]]) -> Iterator[Row]:
    for kind, own in habits.items():
        cells = {}
        for name in ("opening", "loop"):
            usual = [str(each) for each in own if each.habit.startswith(name)]
            cells[name] = f"a mix of {listed(usual)}" if len(usual) > 1 else "".join(usual)
        cells["held_back"] = "; ".join(f"{each.what} {each.when}" for each in own if each.habit == "held_back")
        if any(cells.values()):
            yield {"side": SIDES[kind.side], "fighter": kind.name, **cells}
