"""The words for each of the engine's reasons, such as why a skill missed."""

from sim.engine.state.codes import Ending, Gone, Hits, Loss, Miss, Outcome, Test, Way

MISSES = {
    Miss.FALLEN: "who has already fallen",
    Miss.RANGE: "who is out of range",
    Miss.FOILED: "having been foiled",
    Miss.ROLL: "on the roll",
    Miss.RISEN: "who is standing again",
    Miss.FLED: "who has fled",
    Miss.SIGHT: "who is out of sight",
}
LOSSES = {
    Loss.DOWN: "is lost as it falls",
    Loss.INTERRUPTED: "is interrupted",
    Loss.FOCUS_BROKEN: "is lost with its focus",
    Loss.FELL: "is lost, as it is no longer where it set out",
    Loss.FLED: "is lost as it flees",
    Loss.DISMISSED: "is lost as it is dismissed",
}
WAYS = {
    Way.MOVED: "moves {feet} ft to {spot}",
    Way.CLIMBED: "moves {feet} ft with a climb, to {spot}",
    Way.JUMPED: "covers {feet} ft with a jump, to {spot}",
    Way.PUSHED: "is pushed {feet} ft to {spot}",
    Way.DASHED: "dashes {feet} ft to {spot}",
    Way.LIFTED: "is lifted to {spot}",
    Way.THROWN: "is thrown {feet} ft to {spot}",
    Way.TELEPORTED: "teleports {feet} ft to {spot}",
}
GONE = {
    Gone.REMOVED: "is removed",
    Gone.EXPIRED: "ends",
    Gone.USED: "is used up",
    Gone.SPENT: "is spent",
    Gone.LAPSED: "no longer holds",
    Gone.LEFT_ZONE: "ends, as it is no longer in the zone",
    Gone.UNSUSTAINED: "ends, as it is no longer sustained",
}
TESTS = {Test.EFFECT: "", Test.TO_HIT: " to hit", Test.FOCUS: " to keep focus", Test.GRAB: " to grab the edge"}
ENDINGS = {Ending.CHOICE: "", Ending.STAMINA: ", short of stamina or saving it", Ending.TIME: ", out of time"}
OUTCOMES = {
    Outcome.WIN: "The party wins in round {}.",
    Outcome.LOSS: "The party loses in round {}.",
    Outcome.DRAW: "Both sides fall in round {}: a draw.",
    Outcome.TIMEOUT: "Both sides still stand after round {}: a timeout.",
}
ZONE_SIDES = {Hits.ENEMIES: ", for its enemies", Hits.ALLIES: ", for its own side"}
