"""The tables and findings of `sim parties`."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from sim.common.wording import listed, points_with_bounds, some_of
from sim.result import Column, Row, Table
from sim.stats.contrasts import contrasts
from sim.stats.intervals import z_for
from sim.stats.paired import PairedDifference, with_typical_spread
from sim.stats.policies import ByPolicy, rate_of
from sim.studies.common.ablation.experiment import BOSS, EVEN, HORDE
from sim.studies.common.estimates import bounded, named, points_in, rate_in
from sim.studies.common.parties.design import Party
from sim.studies.common.parties.trial import PartyTrial

FAIR_WORTH = 0.05  # a build whose worth is within this of the average is about average
MUST_HAVE, NEVER_WORTH = 0.25, -0.10  # the lead of the parties that have a build; and a build's worth
_NOTABLE_PAIR, _PAIRS_SHOWN = 0.01, 6
_KEYS = {HORDE: "horde", EVEN: "even", BOSS: "boss"}
_VERDICTS = {
    "must-have": f"parties with it clearly win over {100 * MUST_HAVE:g} points more than parties without.",
    "strong": f"it is clearly over {100 * FAIR_WORTH:g} points better than an average build.",
    "fair": f"it is clearly within {100 * FAIR_WORTH:g} points of an average build.",
    "weak": f"it is clearly over {100 * FAIR_WORTH:g} points worse than an average build.",
    "never worth a place": f"it is clearly over {-100 * NEVER_WORTH:g} points worse, and parties do better without it.",
    "inconclusive": f"these fights cannot tell whether it is within {100 * FAIR_WORTH:g} points of an average build.",
}


class PartyResults:
    def __init__(self, trial: PartyTrial, scores: NDArray[Any], confirmed: Mapping[Party, NDArray[Any]]) -> None:
        """`scores` are as `PartyTrial.play` gives them. `confirmed` has later ones, for the best and worst parties."""
        self.trial, self.design, self.scores, self.confirmed = trial, trial.design, scores, confirmed
        self.names = [sheet.name for sheet in trial.sheets]
        self.worths = self._estimates(self.design.worth_weights)
        self.presence = self._estimates(self.design.presence_weights)
        self.together = self._estimates(self.design.pair_weights, of_pairs=True)
        self.members, self.pairs, self.parties = self._members(), self._pairs(), self._parties()

    def _estimates(
        self, weights: NDArray[Any], kind: str | None = None, of_pairs: bool = False
    ) -> list[PairedDifference]:
        scores = self.scores[:, [kind in (None, each) for each in self.trial.kinds.values()]]
        return contrasts(weights, scores, self.trial.policies, self.design.misfits(scores.mean(axis=(1, 2)), of_pairs))

    def _members(self) -> list[Row]:
        by_kind = {kind: self._estimates(self.design.worth_weights, kind) for kind in self.trial.kinds.values()}
        rows, z = [], z_for(0.025 / len(self.names))
        for place, (name, worth, presence) in enumerate(zip(self.names, self.worths, self.presence, strict=True)):
            row = {"build": name, **named("delta", worth), "verdict": _verdict(worth, presence, z)}
            for kind, key in _KEYS.items():
                row |= named(key, by_kind[kind][place] if kind in by_kind else None)
            rows.append(row | named("presence", presence))
        return sorted(rows, key=lambda row: -row["delta"])

    def _pairs(self) -> list[Row]:
        """A pair is `clear` only if it stays so when all the pairs are tested at once."""
        z, rows = z_for(0.025 / max(1, len(self.together))), []
        for (one, other), gain, cautious in zip(
            self.design.pairs, self.together, with_typical_spread(self.together), strict=True
        ):
            row = {"build": self.names[one], "other": self.names[other], **named("delta", gain)}
            rows.append(row | {"clear": cautious.least(z) > _NOTABLE_PAIR})
        return sorted(rows, key=lambda row: -row["delta"])

    def _parties(self) -> list[Row]:
        rows = []
        for party, first in zip(self.design.parties, self.scores, strict=True):
            scores = self.confirmed.get(party, first)
            counts = Counter(self.names[place] for place in party)
            score = rate_of(*(ByPolicy.of(each, self.trial.policies) for each in scores))
            text = ",".join(name + f":{count}" * (count > 1) for name, count in counts.items())
            rows.append(
                {"party": text, **named("rate", score), "fights": scores.size, "confirmed": party in self.confirmed}
            )
        return sorted(rows, key=lambda row: -row["rate"])

    def _opposition(self) -> list[Row]:
        means = self.design.shares @ self.scores.mean(axis=2)
        return [
            {
                "kind": kind,
                "foes": matchup.title,
                "health": max(matchup.health.values()),
                "usual_health": max(matchup.full_health.values()),
                "rate": float(mean),
            }
            for (matchup, kind), mean in zip(self.trial.kinds.items(), means, strict=True)
        ]

    def tables(self) -> dict[str, Table]:
        build, kinds = Column("build", "Build"), dict.fromkeys(self.trial.kinds.values())
        clear = sorted((row for row in self.pairs if row["clear"]), key=lambda row: -abs(row["delta"]))[:_PAIRS_SHOWN]
        return {
            "parties": Table.of(
                "The best and the worst parties",
                self.parties,
                Column("party", "Party"),
                bounded("rate", "Score"),
                only=[row for row in self.parties if row["confirmed"]],
            ),
            "members": Table.of(
                "Points of win rate that each build gives a party, over an average build in its place",
                self.members,
                build,
                bounded("delta", "Worth", "points"),
                *(bounded(_KEYS[kind], f"Against {'an' if kind == EVEN else 'a'} {kind}", "points") for kind in kinds),
                Column("verdict", "Verdict"),
                row_name=("build",),
                terms={
                    "Worth": "how many points of win rate a party gains if this build replaces an average one.",
                    **{word: _VERDICTS[word] for word in dict.fromkeys(row["verdict"] for row in self.members)},
                },
            ),
            "pairs": Table.of(
                "Pairs that give more, or less, than the sum of the two",
                self.pairs,
                build,
                Column("other", "With"),
                bounded("delta", "Points", "points"),
                only=sorted(clear, key=lambda row: -row["delta"]),
            ),
            "opposition": Table.of(
                "The foes, with their health scaled to make the fights even",
                self._opposition(),
                Column("kind", "Kind"),
                Column("foes", "Foes"),
                Column("health", "Health of each", "count"),
                Column("usual_health", "As written", "count"),
                Column("rate", "The average party scores", "rough_rate"),
            ),
        }

    def findings(self) -> list[str]:
        top, bottom = self.members[0], self.members[-1]
        if all(row["verdict"] == "fair" for row in self.members):
            found = [f"Every build is worth within {100 * FAIR_WORTH:g} points of the average to a party."]
        elif top["low"] > bottom["high"]:
            most = f"{top['build']} is worth most to a party, at {_signed(top)} over an average build."
            found = [f"{most} {bottom['build']} is worth least, at {_signed(bottom)}."]
        else:
            found = ["No build is clearly worth more to a party than another, with this many fights."]
        musts = [row for row in self.members if row["verdict"] == "must-have"]
        nevers = [row["build"] for row in self.members if row["verdict"] == "never worth a place"]
        found += [
            f"{row['build']} is a must-have: parties score {points_in(row, 'presence')} more with one than without."
            for row in musts
        ]
        found += (
            [f"Never worth a place, since an average build does far better in it: {listed(nevers)}."] if nevers else []
        )
        found += [] if musts or nevers else ["No build is clearly a must-have, or clearly never worth a place."]
        for row, words in zip(
            self.pairs[:1] + self.pairs[-1:], ("works best together", "works worst together"), strict=False
        ):
            if row["clear"] and (row["delta"] > 0) == (row is self.pairs[0]):
                pair = f"{row['build']} with {'another' if row['build'] == row['other'] else row['other']}"
                found.append(f"The pair that {words} is {pair}, at {_signed(row)} beyond the sum of the two.")
        best, *_, worst = (row for row in self.parties if row["confirmed"])
        worst_too = f"The worst is {worst['party']}, at {rate_in(worst)}."
        found.append(f"The best party found is {best['party']}, which scores {rate_in(best)}. {worst_too}")
        if flaws := [matchup.flaw for matchup in self.trial.kinds if matchup.flaw]:
            problem = f"No opposition could be made even ({listed(sorted({*flaws}))})"
            found.insert(0, f"{problem}, so these figures show little. Name other --foes.")
        return found

    def notes(self) -> list[str]:
        notes = ["A party may have a build more than once."] * self.design.repeats
        notes += ["Pairs are not measured, as each party lacks just one build. Add --repeats."] * (not self.pairs)
        if self.design.is_sample:
            notes.append(
                f"A sample of {len(self.design.parties):,} parties was played, so a better or worse one may exist."
            )
        if left_out := [f"{matchup.title} ({matchup.flaw})" for matchup in self.trial.left_out]:
            notes.append(f"Left out, since scaling their health gave no even fight: {some_of(left_out)}.")
        return notes


def _signed(row: Row) -> str:
    return ("+" if row["delta"] > 0 else "") + points_with_bounds(row["delta"], row["low"], row["high"])


def _verdict(worth: PairedDifference, presence: PairedDifference, z: float) -> str:
    """The two extreme verdicts hold for all the builds at once, by `z`."""
    if presence.bounds(z)[0] > MUST_HAVE:
        return "must-have"
    if worth.bounds(z)[1] < NEVER_WORTH and presence.bounds(z)[1] < 0:
        return "never worth a place"
    if worth.low > FAIR_WORTH or worth.high < -FAIR_WORTH:
        return "strong" if worth.delta > 0 else "weak"
    return "fair" if max(-worth.low, worth.high) <= FAIR_WORTH else "inconclusive"
