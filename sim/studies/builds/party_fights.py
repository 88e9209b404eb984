"""The fights in which `builds` scores a member of a party."""

from collections.abc import Sequence

from sim.game.lineups import Names
from sim.studies.builds.duels import PartyFight
from sim.studies.common.ablation.experiment import Experiment
from sim.studies.common.ablation.opponents import evenly_spaced
from sim.studies.common.parties.allies import PartyOption
from sim.studies.common.parties.trial import PartyTrial

_MOST_BUILDS, _PARTIES = 12, 15


def party_fights(
    experiment: Experiment, party: PartyOption, builds: Sequence[str], level: int, foes: Names | None
) -> dict[str, PartyFight]:
    """By their titles. Each is evened out for the party with an average one of `builds` in its free place."""
    allies, members = party.draw(party.members(level), _PARTIES), evenly_spaced(list(builds), _MOST_BUILDS)
    trial = PartyTrial(experiment, party.game, members, level, party.size, foes, allies=allies)
    trial.prepare(0.02, most=2)
    return {
        matchup.title: PartyFight(
            tuple(f"{ally.name}@{ally.level}" for ally in matchup.allies),
            f"{matchup.foes[0].name}@{matchup.foes[0].level}:{len(matchup.foes)}",
            matchup.health[matchup.foes[0]],
            kind,
            is_even=not matchup.flaw,
        )
        for matchup, kind in trial.kinds.items()
    }
