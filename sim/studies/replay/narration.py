"""Turns the engine's events into rows that read like a table's play-by-play.

There is one method for each kind of event. Its parameters name what the event's amount, detail and extra hold.
"""

from collections.abc import Iterable
from typing import Any

from sim.common.wording import plural
from sim.engine.state.book import Book
from sim.engine.state.codes import (
    NOBODY,
    NOTHING,
    Decision,
    Ending,
    Gone,
    Harm,
    Log,
    Loss,
    Miss,
    Outcome,
    Test,
    Thing,
    Until,
    Way,
)
from sim.game.limits import TICKS_PER_SECOND
from sim.jit.records import view
from sim.result import Row
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.studies.replay.rolls import DamageSteps, Roll, RolledDie, signed

_MISSES = {
    Miss.FALLEN: "who has already fallen",
    Miss.RANGE: "who is out of range",
    Miss.FOILED: "having been foiled",
    Miss.ROLL: "on the roll",
    Miss.RISEN: "who is standing again",
    Miss.FLED: "who has fled",
}
_LOSSES = {
    Loss.DOWN: "is lost as it falls",
    Loss.INTERRUPTED: "is interrupted",
    Loss.FOCUS_BROKEN: "is lost with its focus",
    Loss.FELL: "is lost, as it is no longer where it set out",
    Loss.FLED: "is lost as it flees",
}
_WAYS = {
    Way.MOVED: "moves {feet} ft to {spot}",
    Way.CLIMBED: "moves {feet} ft with a climb, to {spot}",
    Way.JUMPED: "covers {feet} ft with a jump, to {spot}",
    Way.PUSHED: "is pushed {feet} ft to {spot}",
    Way.DASHED: "dashes {feet} ft to {spot}",
    Way.LIFTED: "is lifted to {spot}",
    Way.THROWN: "is thrown {feet} ft to {spot}",
}
_GONE = {
    Gone.REMOVED: "is removed",
    Gone.EXPIRED: "ends",
    Gone.USED: "is used up",
    Gone.SPENT: "is spent",
    Gone.LAPSED: "no longer holds",
}
_TESTS = {Test.EFFECT: "", Test.TO_HIT: " to hit", Test.FOCUS: " to keep focus", Test.GRAB: " to grab the edge"}
_ENDINGS = {Ending.CHOICE: "", Ending.STAMINA: ", short of stamina or saving it", Ending.TIME: ", out of time"}
_OUTCOMES = {
    Outcome.WIN: "The party wins in round {}.",
    Outcome.LOSS: "The party loses in round {}.",
    Outcome.DRAW: "Both sides fall in round {}: a draw.",
    Outcome.TIMEOUT: "Both sides still stand after round {}: a timeout.",
}


def _seconds(ticks: int) -> str:
    return f"{signed(ticks / TICKS_PER_SECOND)} s"


class Narrator:
    def __init__(self, packed: PackedScenario) -> None:
        self.names, self.lineup, self.rules = packed.names, packed.lineup, packed.game.rules
        self.arena = packed.lineup.arena(self.rules)
        self.rows: list[Row] = []
        self.dice: list[RolledDie] = []
        self.rolls: list[tuple[str, Roll]] = []
        self.damage = DamageSteps(Roll(0, 0))
        self.throws, self.kind_of_die, self.aimed = "", "", False
        self.code = view(Book, packed.book.write()).code
        self.initiative: dict[str, Roll] = {}
        self.event: dict[str, Any] = {}
        self.who = self.target = self.skill = ""

    def tell(self, events: Iterable[dict[str, Any]]) -> list[Row]:
        for event in events:
            self.event = event
            self.who, self.target = self._fighter(event["fighter"]), self._fighter(event["target"])
            self.skill = "" if event["skill"] == NOTHING else self.names.skills[event["skill"]][1]
            getattr(self, f"_on_{Log(event['kind']).name.lower()}")(event["amount"], event["detail"], event["extra"])
        return self.rows

    def _fighter(self, who: int) -> str:
        return "" if who == NOBODY else self.names.fighters[who]

    def _add(self, kind: str, text: str, amount: float | None = None, **more: Any) -> Row:
        """Adds the row of the current event. Rolls that its text does not mention get rows of their own, before it."""
        rolls, self.rolls = self.rolls, []
        for roller, roll in rolls:
            if roll.dice:
                self._add("roll", f"{roller} rolls {roll}.", roll.total, fighter=roller, skill=None, target=None)
        event, cause = self.event, self.event["condition"]
        placed = bool(self.who)
        self.rows.append(
            {
                "round": event["round_number"],
                "time": event["tick"] / TICKS_PER_SECOND,
                "fighter": self.who or None,
                "event": kind,
                "skill": self.skill or None,
                "target": self.target or None,
                "amount": amount,
                "text": text,
                **dict.fromkeys(("detail", "weapon", "seconds", "roll", "against", "place")),
                "condition": None if cause == NOTHING else self.names.conditions[cause],
                **{key: event[key] if placed else None for key in ("stamina", "health", "x", "y", "z")},
                **more,
            }
        )
        return self.rows[-1]

    def _spot(self) -> str:
        height = (
            f", {signed(abs(self.event['z']))} ft {'up' if self.event['z'] > 0 else 'down'}" if self.event["z"] else ""
        )
        return f"({signed(round(self.event['x'], 1) + 0.0)}, {signed(round(self.event['y'], 1) + 0.0)}){height}"

    def _cause(self) -> str:
        condition: int = self.event["condition"]
        return self.skill if condition == NOTHING else self.names.conditions[condition]

    def _source(self) -> str:
        return f"{self.who}'s {self._cause()}"

    def _extend(self, words: str) -> None:
        """Add to the latest activation's sentence."""
        row = next(row for row in reversed(self.rows) if row["event"] == "activate")
        head, _, tail = row["text"].rpartition(" [")
        row["text"] = f"{head}{words} [{tail}"

    def _on_throw(self, face: int, rerolled: int, low: int) -> None:
        """The throws of one die: 1↻5 is a reroll, and 6+2 an explosion."""
        self.throws += f"{signed(face)}{'↻' if rerolled else '+'}"
        if low < 0:
            self.kind_of_die = "F"

    def _on_own_faces(self, first: int, sides: int, _: int) -> None:
        self.kind_of_die = f"{{{','.join(signed(self.code[first + side].operand) for side in range(sides))}}}"

    def _on_clamp(self, counted: int, *_: int) -> None:
        self.throws = f"{self.throws[:-1]} as {signed(counted)}+"

    def _shown(self, face: int) -> str:
        shown, self.throws, self.kind_of_die = self.throws[:-1] or str(face), "", ""
        return shown

    def _on_die(self, face: int, sides: int, apart: int) -> None:
        self.dice.append(RolledDie(self.kind_of_die or str(sides), face, bool(apart), self._shown(face)))

    def _on_reroll(self, face: int, from_last: int, kept: int) -> None:
        self.dice[-from_last].reroll(face, self._shown(face), kept)

    def _on_roll(self, total: int, _: int, advantage: int) -> None:
        self.rolls.append((self.who, Roll(total, advantage, self.dice)))
        self.dice = []

    def _on_natural(self, natural: int, *_: int) -> None:
        self.rolls[-1][1].natural = natural

    def _on_defense(self, stopped: int, defense: int, penetration: int) -> None:
        self.damage = DamageSteps(self.rolls.pop()[1], stopped, defense, penetration)

    def _on_halve(self, total: int, *_: int) -> None:
        self.damage.halved = total

    def _on_resist(self, after: int, condition: int, before: int) -> None:
        self.damage.guards.append((before, f"{self.names.conditions[condition]} makes it {after}"))

    def _on_absorb(self, taken: int, condition: int, left: int) -> None:
        self.damage.guards.append((None, f"{self.names.conditions[condition]} absorbs {taken}, with {left} left"))
        self.damage.absorbed += taken

    def _on_initiative(self, *_: int) -> None:
        self.initiative[self.who] = self.rolls.pop()[1]

    def _on_order(self, place: int, *_: int) -> None:
        if self.lineup.entrants[self.event["fighter"]].summoned:
            return
        roll = self.initiative[self.who]
        state = f"health {self.event['health']}, stamina {self.event['stamina']}, at {self._spot()}"
        # `place` also counts those who may be summoned, which would leave gaps in the list.
        number = 1 + sum(row["event"] == "initiative" for row in self.rows)
        text = f"{number}. {self.who}: initiative {roll}; {state}."
        self._add("initiative", text, roll.total, roll=roll.total, place=place)

    def _on_turn(self, regained: int, ticks: int, _: int) -> None:
        state = f"health {self.event['health']}, stamina {self.event['stamina']} after regaining {regained}"
        self._add(
            "turn", f"{self.who}'s turn ({_seconds(ticks)}): {state}.", regained, seconds=ticks / TICKS_PER_SECOND
        )

    def _on_activate(self, stamina: int, ticks: int, action_and_decision: int) -> None:
        action, decision = divmod(action_and_decision, 4)
        weapon = self.names.actions[action].weapon
        verb = {Decision.TURN: "uses", Decision.REACTION: "reacts with", Decision.ANYTIME: "cuts in with"}[
            Decision(decision)
        ]
        what = f"{self.skill} ({weapon})" if weapon else self.skill
        self.aimed = bool(self.target)
        on = f" on {self.target}" if self.target and self.target != self.who else ""
        text = f"{self.who} {verb} {what}{on} [{_seconds(ticks)}, {stamina} stamina, {self.event['stamina']} left]"
        self._add(
            "activate",
            text,
            stamina,
            detail=Decision(decision).name.lower(),
            weapon=weapon,
            seconds=ticks / TICKS_PER_SECOND,
        )

    def _on_tandem(self, *_: int) -> None:
        self._extend(f", adding {self.skill}")
        self._add("tandem", f"{self.who} adds {self.skill} to it.")

    def _on_thing(self, weight: int, thing: int, index: int) -> None:
        if thing == Thing.ITEM:
            name = self.lineup.entrants[self.event["fighter"]].sheet.items[index].item
        else:
            name = self.lineup.encounter.objects[index].item if thing == Thing.OBJECT else self.names.fighters[index]
        # An object that is thrown is aimed at someone, and one that is pushed stays on the ground.
        gone = thing == Thing.OBJECT and self.aimed
        self._extend(f", with {name} of {weight} lb")
        self._add("thing", f"{self.who} takes hold of {name}.", weight, detail=name, place=index if gone else None)

    def _on_finish(self, *_: int) -> None:
        self._add("finish", f"{self.who}'s {self.skill} finishes.")

    def _on_miss(self, _: int, why: int, __: int) -> None:
        text = f"{self.who}'s {self.skill} misses {self.target or 'its object'}, {_MISSES[Miss(why)]}."
        self._add("miss", text, detail=Miss(why).name.lower())

    def _on_check(self, total: int, dc: int, test: int) -> None:
        roll, purpose = self.rolls.pop()[1], _TESTS.get(Test(test)) or f" for {self._cause()}"
        verdict = f"succeeds by {total - dc}" if total >= dc else f"fails by {dc - total}"
        text = f"{self.who} checks{purpose}: {roll} against DC {signed(dc)}, and {verdict}."
        if test == Test.SAVE:
            text = text.replace(f" checks{purpose}", f" saves against {self.target}'s {self._cause()}", 1)
        elif test == Test.NATURAL:
            text = f"{self.who} cannot miss {self.target}, and rolls a natural {signed(roll.natural)}: {roll}."
        self._add("check", text, total - dc, detail=Test(test).name.lower(), roll=total, against=dc)

    def _on_clash(self, total: int, opposed: int, test: int) -> None:
        theirs, mine = self.rolls.pop()[1], self.rolls.pop()[1]
        tie = {"fails": "a tie, which fails", "succeeds": "a tie, which succeeds", "reroll": "a tie, to roll again"}
        verdict = (
            tie[self.rules.clash_tie] if total == opposed else f"{self.who if total > opposed else self.target} wins"
        )
        text = f"{self.who} clashes with {self.target}{_TESTS[Test(test)]}: {mine} against {theirs}; {verdict}."
        self._add("clash", text, total - opposed, detail=Test(test).name.lower(), roll=total, against=opposed)

    def _on_damage(self, lost: int, amount: int, harm: int) -> None:
        damage = self.damage
        cause = "The fall hurts" if harm == Harm.FALL else f"{self._source()} {'hits' if harm == Harm.HIT else 'hurts'}"
        overkill = f" ({amount - lost} overkill)" if amount > lost else ""
        text = f"{cause} {self.target} for {amount}{overkill}: {damage.working(amount)}. Health {self.event['health']}."
        self._add("damage", text, lost, detail=Harm(harm).name.lower(), roll=damage.roll.total, against=damage.stopped)

    def _change(self, kind: str, change: int, now: int) -> None:
        roll = self.rolls.pop()[1]
        working = f": {roll}" if roll.dice or roll.total != change else ""
        noun, verb = "health" if kind == "heal" else kind, "gains" if change >= 0 else "loses"
        text = f"{self.target} {verb} {abs(change)} {noun} from {self._source()}{working}."
        self._add(kind, f"{text} {noun.capitalize()} {signed(now)}.", change, roll=roll.total)

    def _on_heal(self, change: int, now: int, _: int) -> None:
        self._change("heal", change, now)

    def _on_stamina(self, change: int, now: int, _: int) -> None:
        self._change("stamina", change, now)

    def _on_morale(self, change: int, now: int, _: int) -> None:
        self._change("morale", change, now)

    def _on_seconds(self, ticks: int, this_turn: int, _: int) -> None:
        turn, way = "turn" if this_turn else "next turn", "longer" if ticks >= 0 else "shorter"
        self.rolls.pop()
        text = f"{self.target}'s {turn} is {_seconds(abs(ticks))} {way}."
        self._add("seconds", text, ticks / TICKS_PER_SECOND, detail=turn)

    def _on_apply(self, stacks: int, condition: int, turns_and_until: int) -> None:
        turns, until = divmod(turns_and_until, 8)
        lasts = {
            Until.FIGHT_ENDS: "",
            Until.TURNS: f" for {plural(turns, 'turn')}",
            Until.TURN_START: " until its next turn starts",
            Until.TURN_END: " until its next turn ends",
            Until.USED: " until used",
        }[Until(until)]
        name = self.names.conditions[condition]
        text = f"{self.target} is now {name}{f' ×{stacks}' if stacks > 1 else ''}{lasts}."
        self._add("apply", text, stacks, condition=name, detail=Until(until).name.lower(), roll=turns)

    def _on_remove(self, innate: int, condition: int, why: int) -> None:
        name = self.names.conditions[condition]
        self._add(
            "remove",
            f"{self.who}'s {name} {_GONE[Gone(why)]}{', but for what it always has' * (innate > 0)}.",
            condition=name,
            detail=Gone(why).name.lower(),
        )

    def _on_ward(self, ward: int, condition: int, _: int) -> None:
        roll, name = self.rolls.pop()[1], self.names.conditions[condition]
        text = f"{self.target}'s {name} can absorb {ward}{f': {roll}' if roll.dice else ''}."
        self._add("ward", text, ward, condition=name, roll=roll.total)

    def _on_redirect(self, in_time: int, *_: int) -> None:
        text = f"draws {self.target}'s skill onto itself" if in_time else "comes too late to redirect anything"
        self._add("redirect", f"{self.who}'s {self.skill} {text}.", in_time)

    def _on_summon(self, stamina: int, _: int, place: int) -> None:
        if not self.target:
            self._add("summon", f"{self._source()} finds no room for another: see rules.summon_limit.")
            return
        initiative = self.initiative[self.target].total
        state = f"health {self.event['health']}, stamina {stamina}, initiative {signed(initiative)}"
        text = f"{self._source()} summons {self.target} at {self._spot()}: {state}."
        self._add("summon", text, stamina, roll=initiative, place=place)

    def _on_revive(self, health: int, *_: int) -> None:
        roll = self.rolls.pop()[1]
        text = f"{self._source()} raises {self.target} with {health} health{f': {roll}' if roll.dice else ''}."
        self._add(
            "revive", text if health else f"{self._source()} fails to raise {self.target}.", health, roll=roll.total
        )

    def _on_foil(self, in_time: int, *_: int) -> None:
        text = f"foils {self.target}" if in_time else "comes too late to foil anything"
        self._add("foil", f"{self.who}'s {self.skill} {text}.", in_time)

    def _on_lost(self, _: int, why: int, __: int) -> None:
        self._add("lost", f"{self.who}'s {self.skill} {_LOSSES[Loss(why)]}.", detail=Loss(why).name.lower())

    def _on_move(self, tenths: int, way: int, _: int) -> None:
        text = _WAYS[Way(way)].format(feet=signed(tenths / 10), spot=self._spot())
        text += ", where the ground ends" * self.arena.ends_at(self.event["x"], self.event["y"])
        self._add("move", f"{self.target} {text}.", tenths / 10, detail=Way(way).name.lower())

    def _on_move_object(self, tenths: int, index: int, fallen: int) -> None:
        name = self.lineup.encounter.objects[index].item
        text = f"{self.who} pushes {name} {signed(tenths / 10)} ft{f', and it falls {fallen} ft' if fallen else ''}."
        self._add("move_object", text, tenths / 10, detail=name, place=index)

    def _on_fall(self, feet: int, *_: int) -> None:
        self._add("fall", f"{self.who} drops {feet} ft.", feet)

    def _on_down(self, *_: int) -> None:
        self._add("down", f"{self.who} is out.")

    def _on_flee(self, *_: int) -> None:
        self._add("flee", f"{self.who} flees, with {self.event['health']} health.")

    def _on_request(self, *_: int) -> None:
        self._add("request", f"{self.who} asks for a lift onto the ledge.")

    def _on_drop_bag(self, *_: int) -> None:
        self._add("drop_bag", f"{self.who} drops its bag, to stay within its carry limit.")

    def _on_limit(self, limit: int, *_: int) -> None:
        self._add("limit", f"{self.who} has reached the limit of {limit} activations in a turn.", limit)

    def _on_end_turn(self, ticks: int, ending: int, _: int) -> None:
        left = f" with {_seconds(ticks)} left" if ticks else ""
        text = f"{self.who} ends its turn{left}{_ENDINGS[Ending(ending)]}."
        self._add("end_turn", text, detail=Ending(ending).name.lower(), seconds=ticks / TICKS_PER_SECOND)

    def _on_end(self, _: int, outcome: int, __: int) -> None:
        text = _OUTCOMES[Outcome(outcome)].format(self.event["round_number"])
        self._add("end", text, detail=Outcome(outcome).name.lower())
