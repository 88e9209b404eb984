"""One trial of an adventure or a challenge, told step by step."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.agents.learning.play import Play
from sim.challenges.chains import Chain
from sim.challenges.sampling import moves_of
from sim.game.adventure_steps import AdventurePlan
from sim.jit.records import Ints
from sim.result import Row
from sim.simulation.adventures import ENDINGS, FINISHED, STATE, AdventureObserver, AdventureSimulator, Flags, Parties
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.recording import record_events
from sim.studies.replay.map_tables import ReplayedFight
from sim.studies.replay.narration import Narrator

_KEYS = ("step", "round", "time", "fighter", "event", "skill", "target", "amount", "text", "detail")


class _TrialNarrator(AdventureObserver):
    def __init__(self, plan: AdventurePlan, number: int) -> None:
        self.plan, self.number, self.rows = plan, number, list[Row]()
        self.begun, self.fights = -1, dict[int | None, ReplayedFight]()

    def add(self, index: int, event: str, text: str, **more: Any) -> None:
        if self.begun < index:
            self.begun = index
            self.add(index, "step", f"Step {index + 1}: {self.plan.steps[index].title}.")
        self.rows.append(dict.fromkeys(_KEYS) | {"step": index + 1, "event": event, "text": text} | more)

    def walked(self, index: int, member: int, chain: Chain, seed: int) -> None:
        who, rounds = self.plan.labels[member], 0
        for move in moves_of(chain, seed, self.number):
            rounds += move.rounds
            amount = move.damage or move.healed or None
            self.add(index, "check", f"{who} {move.text}.", fighter=who, round=rounds or None, amount=amount)

    def fighting(self, index: int, packed: PackedScenario, play: Play | None, seed: int, party: Ints) -> None:
        self.fights[index + 1] = ReplayedFight(packed, party.copy())
        for row in Narrator(packed, party).tell(record_events(packed, play, seed, self.number, party)):
            self.add(index, **row)

    def stepped(self, index: int, parties: Parties, reached: Flags, taken: Flags, fell: Flags) -> None:
        if reached[0] and not taken[0]:
            self.add(index, "skipped", "It is skipped.")
        if taken[0] and self.plan.steps[index].kind == "challenge":
            self.add(index, "result", f"The challenge is a {'success' if parties.succeeded[0] else 'failure'}.")
        if not taken[0] or parties.endings[0] != FINISHED:
            return
        sheets, labels = self.plan.steps[index].sheets, self.plan.labels
        game = self.plan.game
        for label, sheet, state, most in zip(labels, sheets, parties.state[0], parties.most, strict=True):
            health, stamina, morale = state[: len(STATE)]
            text = f"{label}, level {sheet.level}: health {health} of {most[0]}"
            text += f", stamina {stamina}" * game.has_stamina + f", morale {morale}" * bool(game.data.core or morale)
            for (name, resource), amount in zip(game.data.resources.items(), state[len(STATE) :], strict=True):
                if resource.carries and sheet.most_of(name):
                    text += f", {name} {amount} of {sheet.most_of(name)}"
            queued = f"; queued: {', '.join(sheet.learning.queued)}" * bool(sheet.learning.queued)
            self.add(index, "state", f"{text}{queued}.", fighter=label, amount=int(health))
        if people := [f"{person}: {parties.known[places[0]].name}" for person, places in parties.standings.items()]:
            self.add(index, "relationships", f"Relationships. {'; '.join(people)}.")


def narrate_trial(
    plan: AdventurePlan, agents: Sequence[str], play: Play | None, seed: int, number: int
) -> tuple[list[Row], dict[int | None, ReplayedFight]]:
    """The rows of the trial, and its fights by step."""
    narrator = _TrialNarrator(plan, number)
    parties = AdventureSimulator(plan, agents).play(play, seed, np.array([number]), narrator)
    ending, last = int(parties.endings[0]), int(parties.last_step[0])
    text = "The party finishes." if ending == FINISHED else f"It ends at step {last + 1}: {ENDINGS[ending]}."
    narrator.begun = last
    narrator.add(last, "end", text, detail=ENDINGS[ending])
    keys = dict.fromkeys(key for row in narrator.rows for key in row)
    return [keys | row for row in narrator.rows], narrator.fights
