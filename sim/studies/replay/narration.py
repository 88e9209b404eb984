"""Turns the engine's events into rows that read like a table's play-by-play.

There is one method for each kind of event. Its parameters name what the event's amount, detail and extra hold.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sim.common.wording import plural
from sim.engine.state.book import Book
from sim.engine.state.codes import (
    NOBODY,
    NOTHING,
    Change,
    Decision,
    Ending,
    Gone,
    Harm,
    Hits,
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
from sim.jit.records import Ints, view
from sim.result import Row
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.studies.replay import phrases
from sim.studies.replay.pools import pools_of
from sim.studies.replay.rolls import DamageSteps, Roll, RolledDie, signed


def is_shown(row: Row) -> bool:
    """False for a row that another's text covers, or that every turn would repeat."""
    if row["event"] == "resource":
        return row["detail"] not in ("paid", "refilled")
    return row["event"] not in ("finish", "tandem", "thing", "await_reaction")


def _seconds(ticks: int) -> str:
    return f"{signed(ticks / TICKS_PER_SECOND)} s"


class _RollToHit(NamedTuple):
    row: Row
    text: str
    is_enough: bool
    exception: str  # the end of the sentence that says when `rules.hits_if` overrules it


class Narrator:
    def __init__(self, packed: PackedScenario, party: Ints | None = None) -> None:
        """`party` is what an adventure's party brings to the fight."""
        self.names, self.lineup, self.game, self.rules = packed.names, packed.lineup, packed.game, packed.game.rules
        self.pools = pools_of(packed, party)
        self.amounts = [{name: pool.start for name, pool in pools.items()} for pools in self.pools]
        self.activation: Row = {}  # the latest, with the two parts of its sentence
        self.deed, self.costs = "", list[str]()
        self.to_hit: _RollToHit | None = None  # the latest of the skill that is finishing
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
                self._add(
                    "roll", f"{roller} rolls {roll}{roll.purpose}.", roll.total, fighter=roller, skill=None, target=None
                )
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
                **dict.fromkeys(("detail", "weapon", "seconds", "roll", "against", "place", "resource", "left")),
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

    def _extend(self, words: str = "", *costs: str) -> None:
        """Adds to the latest activation's sentence, or to its list of costs."""
        self.deed, self.costs = self.deed + words, [*self.costs, *costs]
        self.activation["text"] = f"{self.deed} [{'; '.join(self.costs)}]" if self.costs else f"{self.deed}."

    def _state(self, who: int, stamina: object) -> str:
        """A fighter's health, stamina and resources. Those that refill in every turn are left out."""
        parts = [f"health {self.event['health']}", *[f"stamina {stamina}"] * self.game.has_stamina]
        parts += [f"{name} {self.amounts[who][name]}" for name, pool in self.pools[who].items() if not pool.is_per_turn]
        return ", ".join(parts)

    def _note_roll_to_hit(self, row: Row, is_enough: bool, natural: int | None) -> None:
        """The roll is told as a hit, until a miss follows."""
        die = "" if natural is None else f", with a natural {signed(natural)}"
        self.to_hit = _RollToHit(row, row["text"], is_enough, f" all the same{die}: see rules.hits_if.")
        if not is_enough:
            row["text"] += f" It hits{self.to_hit.exception}"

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

    def _on_roll(self, total: int, formula: int, advantage: int) -> None:
        place = self.names.formulas[formula]
        purpose = f", to regain {place[1]}" if place[:1] == ("resources",) and place[-1] == "regain" else ""
        self.rolls.append((self.who, Roll(total, advantage, self.dice, purpose=purpose)))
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
        state = f"{self._state(self.event['fighter'], self.event['stamina'])}, at {self._spot()}"
        # `place` also counts those who may be summoned, which would leave gaps in the list.
        number = 1 + sum(row["event"] == "initiative" for row in self.rows)
        text = f"{number}. {self.who}: initiative {roll}; {state}."
        self._add("initiative", text, roll.total, roll=roll.total, place=place)

    def _on_turn(self, regained: int, ticks: int, _: int) -> None:
        state = self._state(self.event["fighter"], f"{self.event['stamina']} after regaining {regained}")
        length = f" ({_seconds(ticks)})" * self.game.has_seconds
        self._add("turn", f"{self.who}'s turn{length}: {state}.", regained, seconds=ticks / TICKS_PER_SECOND)

    def _on_activate(self, stamina: int, ticks: int, action_and_decision: int) -> None:
        action, decision = divmod(action_and_decision, 4)
        weapon = self.names.actions[action].weapon
        verb = {Decision.TURN: "uses", Decision.REACTION: "reacts with", Decision.ANYTIME: "cuts in with"}[
            Decision(decision)
        ]
        if decision == Decision.REACTION and self.game.data.skills[self.skill].reaction == "hit":
            verb = "is hit, and reacts with"
        what = f"{self.skill} ({weapon})" if weapon else self.skill
        self.aimed = bool(self.target)
        on = f" on {self.target}" if self.target and self.target != self.who else ""
        costs = [_seconds(ticks)] * self.game.has_seconds
        costs += [f"{stamina} stamina, {self.event['stamina']} left"] * self.game.has_stamina
        self.deed, self.costs = f"{self.who} {verb} {what}{on}", [", ".join(costs)] if costs else []
        self.activation = self._add(
            "activate",
            "",
            stamina,
            detail=Decision(decision).name.lower(),
            weapon=weapon,
            seconds=ticks / TICKS_PER_SECOND,
        )
        self._extend()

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

    def _on_finish(self, _: int, was_held: int, __: int) -> None:
        """A skill finishes twice if its target may react to being hit: before that reaction, and after it."""
        self.to_hit = None
        text = f"{self.who}'s {self.skill} {'goes on' if was_held else 'finishes'}."
        self._add("finish", text, detail="held" if was_held else None)

    def _on_await_reaction(self, *_: int) -> None:
        self.skill = next(row["skill"] for row in reversed(self.rows) if row["event"] == "finish")
        self._add("await_reaction", f"{self.who}'s {self.skill} hits {self.target}, and waits for a reaction.")

    def _on_miss(self, _: int, why: int, __: int) -> None:
        reason = phrases.MISSES[Miss(why)]
        if why == Miss.ROLL and (roll := self.to_hit):
            roll.row["text"] = roll.text + f" It misses{roll.exception}" * roll.is_enough
        elif why == Miss.ROLL:
            reason = "as the reaction has changed the number to reach"
        text = f"{self.who}'s {self.skill} misses {self.target or 'its object'}, {reason}."
        self._add("miss", text, detail=Miss(why).name.lower())

    def _on_check(self, total: int, dc: int, test: int) -> None:
        roll, purpose = self.rolls.pop()[1], phrases.TESTS.get(Test(test)) or f" for {self._cause()}"
        verdict = f"succeeds by {total - dc}" if total >= dc else f"fails by {dc - total}"
        text = f"{self.who} checks{purpose}: {roll} against DC {signed(dc)}, and {verdict}."
        if test == Test.SAVE:
            text = text.replace(f" checks{purpose}", f" saves against {self.target}'s {self._cause()}", 1)
        elif test == Test.NATURAL:
            text = f"{self.who} cannot miss {self.target}, and rolls a natural {signed(roll.natural)}: {roll}."
        row = self._add("check", text, total - dc, detail=Test(test).name.lower(), roll=total, against=dc)
        if test in (Test.TO_HIT, Test.NATURAL):
            self._note_roll_to_hit(row, total >= dc or test == Test.NATURAL, roll.natural)

    def _on_clash(self, total: int, opposed: int, test: int) -> None:
        theirs, mine = self.rolls.pop()[1], self.rolls.pop()[1]
        tie = {"fails": "a tie, which fails", "succeeds": "a tie, which succeeds", "reroll": "a tie, to roll again"}
        verdict = (
            tie[self.rules.clash_tie] if total == opposed else f"{self.who if total > opposed else self.target} wins"
        )
        text = f"{self.who} clashes with {self.target}{phrases.TESTS[Test(test)]}: {mine} against {theirs}; {verdict}."
        row = self._add("clash", text, total - opposed, detail=Test(test).name.lower(), roll=total, against=opposed)
        if test == Test.TO_HIT and not (total == opposed and self.rules.clash_tie == "reroll"):
            self._note_roll_to_hit(row, total + (self.rules.clash_tie == "succeeds") > opposed, None)

    def _on_damage(self, lost: int, amount: int, harm: int) -> None:
        damage = self.damage
        cause = "The fall hurts" if harm == Harm.FALL else f"{self._source()} {'hits' if harm == Harm.HIT else 'hurts'}"
        overkill = f" ({amount - lost} overkill)" if amount > lost else ""
        text = f"{cause} {self.target} for {amount}{overkill}: {damage.working(amount)}. Health {self.event['health']}."
        self._add("damage", text, lost, detail=Harm(harm).name.lower(), roll=damage.roll.total, against=damage.stopped)

    def _change(self, kind: str, noun: str, change: int, now: int, **more: Any) -> None:
        roll = self.rolls.pop()[1]
        working = f": {roll}" if roll.dice or roll.total != change else ""
        verb = "gains" if change >= 0 else "loses"
        text = f"{self.target} {verb} {abs(change)} {noun} from {self._source()}{working}."
        self._add(kind, f"{text} {noun[0].upper()}{noun[1:]} {signed(now)}.", change, roll=roll.total, **more)

    def _on_heal(self, change: int, now: int, _: int) -> None:
        self._change("heal", "health", change, now)

    def _on_stamina(self, change: int, now: int, _: int) -> None:
        self._change("stamina", "stamina", change, now)

    def _on_morale(self, change: int, now: int, _: int) -> None:
        self._change("morale", "morale", change, now)

    def _on_resource(self, change: int, now: int, resource_and_why: int) -> None:
        resource, why = divmod(resource_and_why, 4)
        name, who = self.names.resources[resource], self.event["target"]
        self.amounts[who][name] = now
        more: Row = {"detail": Change(why).name.lower(), "resource": name, "left": now}
        if why == Change.GAINED:
            self._change("resource", name, change, now, **more)
        elif why == Change.REGAINED:
            roll = self.rolls.pop()[1]
            text = f"{self.who} {'regains' if change > 0 else 'loses'} {abs(change)} {name}"
            text += f"{f': {roll}' if roll.dice else ''}. It has {now}."
            self._add("resource", text, change, roll=roll.total, **more)
        elif why == Change.PAID:
            self._extend("", f"{-change} {name}" + f", {now} left" * (not self.pools[who][name].is_per_turn or now > 0))
            self._add("resource", f"{self.who} pays {-change} {name}, and has {now} left.", change, **more)
        else:
            self._add("resource", f"{self.who}'s {name} goes back to {now}.", change, **more)

    def _on_seconds(self, ticks: int, this_turn: int, _: int) -> None:
        turn, way = "turn" if this_turn else "next turn", "longer" if ticks >= 0 else "shorter"
        self.rolls.pop()
        text = f"{self.target}'s {turn} is {_seconds(abs(ticks))} {way}."
        self._add("seconds", text, ticks / TICKS_PER_SECOND, detail=turn)

    def _on_apply(self, stacks: int, condition: int, sustain_turns_and_until: int) -> None:
        sustained = round(sustain_turns_and_until / (1 << 40))
        turns, until = divmod(sustain_turns_and_until - (sustained << 40), 8)
        lasts = {
            Until.FIGHT_ENDS: "",
            Until.TURNS: f" for {plural(turns, 'turn')}",
            Until.TURN_START: " until its next turn starts",
            Until.TURN_END: " until its next turn ends",
            Until.USED: " until used",
        }[Until(until)]
        name = self.names.conditions[condition]
        lasts += f", while {self.who} sustains it" * sustained
        text = f"{self.target} is now {name}{f' ×{stacks}' if stacks > 1 else ''}{lasts}."
        self._add("apply", text, stacks, condition=name, detail=Until(until).name.lower(), roll=turns)

    def _on_immune(self, _: int, condition: int, __: int) -> None:
        name = self.names.conditions[condition]
        self._add("immune", f"{self.target} is immune to {name}.", condition=name)

    def _on_remove(self, stacks_left: int, condition: int, why: int) -> None:
        name = self.names.conditions[condition]
        kept = f". It keeps {plural(stacks_left, 'stack')} from elsewhere" * (stacks_left > 0)
        text = f"{self.who}'s {name} {phrases.GONE[Gone(why)]}{kept}."
        self._add("remove", text, condition=name, detail=Gone(why).name.lower(), left=stacks_left)

    def _on_zone(self, tenths: int, condition: int, details: int) -> None:
        """From its lowest bit, `details` holds `follows`, `hits`, one more than the turns, and the zone's number."""
        number, details = divmod(details, 1 << 32)
        follows, hits, turns = details & 1, Hits(details >> 1 & 3), (details >> 3) - 1
        name = self.names.conditions[condition]
        where = f"{'itself' if self.target == self.who else self.target}" if follows else self._spot()
        text = f"{self._source()} makes {'an aura' if follows else 'a zone'} of {name}"
        text += f" within {signed(tenths / 10)} ft of {where}{phrases.ZONE_SIDES.get(hits, '')}"
        text += f", lasting {plural(turns, 'turn')}." if turns >= 0 else "."
        detail = "aura" if follows else "zone"
        self._add(
            "zone", text, tenths / 10, condition=name, detail=detail, roll=turns if turns >= 0 else None, place=number
        )

    def _on_zone_end(self, number: int, condition: int, why: int) -> None:
        name = self.names.conditions[condition]
        text = f"{self.who}'s zone of {name} {'is replaced' if why == Gone.REMOVED else phrases.GONE[Gone(why)]}."
        self._add("zone_end", text, condition=name, detail=Gone(why).name.lower(), place=number)

    def _on_enter(self, stacks: int, condition: int, _: int) -> None:
        name = self.names.conditions[condition]
        whose = "a" if self.who == self.target else f"{self.who}'s"
        text = f"{self.target} is now in {whose} zone of {name}{f' ×{stacks}' if stacks > 1 else ''}."
        self._add("enter", text, stacks, condition=name)

    def _on_sustain(self, _: int, for_another: int, __: int) -> None:
        text = "stops sustaining one effect, to sustain another" if for_another else "can no longer sustain anything"
        self._add("sustain", f"{self.who} {text}.", detail="replaced" if for_another else "broken")

    def _on_dismiss(self, *_: int) -> None:
        self._add("dismiss", f"{self.who} is dismissed.")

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
        who = self.event["target"]
        self.amounts[who] = {name: pool.start for name, pool in self.pools[who].items()}
        state = f"{self._state(who, stamina)}, initiative {signed(initiative)}"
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
        self._add("lost", f"{self.who}'s {self.skill} {phrases.LOSSES[Loss(why)]}.", detail=Loss(why).name.lower())

    def _on_move(self, tenths: int, way: int, _: int) -> None:
        text = phrases.WAYS[Way(way)].format(feet=signed(tenths / 10), spot=self._spot())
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
        left = f" with {_seconds(ticks)} left" if ticks and self.game.has_seconds else ""
        is_told = self.game.has_stamina if ending == Ending.STAMINA else self.game.has_seconds
        text = f"{self.who} ends its turn{left}{phrases.ENDINGS[Ending(ending)] * is_told}."
        self._add("end_turn", text, detail=Ending(ending).name.lower(), seconds=ticks / TICKS_PER_SECOND)

    def _on_end(self, _: int, outcome: int, __: int) -> None:
        text = phrases.OUTCOMES[Outcome(outcome)].format(self.event["round_number"])
        self._add("end", text, detail=Outcome(outcome).name.lower())
