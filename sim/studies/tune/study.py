"""`sim tune`: finds the smallest change of some values that meets a goal, and writes it as a patch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sim.agents.learning.play import Play
from sim.common.shell import shell_line
from sim.common.wording import listed, plural
from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.game.editing import saving
from sim.game.editing.destinations import check_destination
from sim.game.editing.parameters import Parameter, Vary, read_parameters, vary_words
from sim.game.game import Game
from sim.game.lineups import Names, names_among
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.output.formats import check_ending
from sim.result import Result, Row
from sim.simulation.adapting import adapt
from sim.simulation.option_values import derived_seed
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.comparison.goal_meter import GoalMeter
from sim.studies.common.comparison.metrics import read_tolerance
from sim.studies.common.comparison.suite import choose_scenarios, refuse_too_many_fights
from sim.studies.common.comparison.targets import MISSED, Goal
from sim.studies.common.metadata import describe
from sim.studies.tune import PRESENTATION
from sim.studies.tune.choosing import MOST_SETTINGS, choose, toughest_foe
from sim.studies.tune.diagnosis import setting_words
from sim.studies.tune.goals import as_typed, goals_for_build, lone_build, read_goals, read_rates
from sim.studies.tune.model import Point
from sim.studies.tune.search import Tuner
from sim.studies.tune.side_effects import SideEffects, on_the_fight, side_effects
from sim.studies.tune.tables import findings, tables
from sim.studies.tune.trials import CLOSER, Trials

FIGHTS = 10_000
_MOST_SEARCHES, _MOST_PARAMETERS = 3, 40
_PATCH_ENDINGS = (".toml", ".patch")


def tune(
    game: GameLike = None,
    party: Names | None = None,
    foes: Names | None = None,
    *,
    vary: Vary = (),
    win_rate: str | float | Sequence[float] | None = None,
    target: Names = (),
    tolerance: str | float | None = None,
    write: bool = False,
    no_patch: bool = False,
    partial: bool = False,
    distance: float | None = None,
    surprised: str | None = None,
    fights: int | str | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    agent: Names | None = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Find the smallest change to the values in `vary` that gives a scenario its `win_rate`, or meets the targets.

    A build alone, such as "knight@5", stands for its score in duels against the others.
    Without `vary`, it chooses the values itself. It writes a patch to `out`, by default tuned.patch, or with `write`
    edits the game's own files. After a miss it writes nothing, unless `partial` asks for the nearest setting.
    An `out` that ends in neither .patch nor .toml, such as tuning.html, saves the result itself.
    """
    game, page = load(game, set, patch), None
    if out is not None and Path(out).suffix.lower() not in _PATCH_ENDINGS:
        page, out = out, None
        check_ending(page, "tune", PRESENTATION, _PATCH_ENDINGS)
        check_destination(Path(page).expanduser())
    scenario, words = None, list[str]()
    if build := (distance, surprised, target) == (None, None, ()) and lone_build(game, party, foes):
        words = [build]
    elif party is not None or distance is not None or surprised is not None:
        (scenario,), words = choose_scenarios(game, party, foes, distance, surprised, None)
    if tolerance is not None and (win_rate is None or len(read_rates(win_rate)) > 1):
        raise InputError("--tolerance: it is for a single --win-rate, such as 70%. A range or a target has its own.")
    targets = names_among([target], game.data.targets)
    limit = read_tolerance(tolerance)
    goals, aims = (
        goals_for_build(game, build, win_rate, limit) if build else read_goals(game, scenario, win_rate, targets, limit)
    )
    words += [word for name in targets for word in ("--target", name)]
    chosen = {} if vary else toughest_foe(game, scenario)
    parameters = read_parameters(game, vary, _MOST_PARAMETERS, MOST_SETTINGS) if vary else list(chosen)
    options = RunOptions.read(fights, None, seed, workers, cluster, agent, usual_fights=FIGHTS)
    refuse_too_many_fights(options)
    if no_patch and (write or out is not None):
        raise InputError("--no-patch writes nothing, so it cannot go with --write or a patch in --out. Leave one out.")
    file, words = None if no_patch else _check_destination(game, write, out), words + vary_words(parameters)
    if write:
        saving.refuse_uneditable(game, [parameter.path for parameter in parameters])

    with options.runner("tune", game, goals, aims, words) as runner:
        meter = GoalMeter(store := ResultStore(runner, options), now := GameVersion(game))
        if not parameters:
            parameters = list(chosen := choose(meter, goals, aims, 0.25, editable=write))
        tuner, best = _search(meter, parameters, goals, aims)
        trials, tuned, values = tuner.trials, tuner.trials.versions[best], tuner.trials.values(best)
        store.seed = derived_seed(options.seed, "confirm") % 10**9
        rows = _confirmed(meter, tuned, goals, 0.97)
        reached = all(row["verdict"] != MISSED for row in rows)
        is_written = bool(values) and (reached or (partial and _is_nearer(rows)))
        others = side_effects(store, now, tuned, goals) if is_written else SideEffects()
        notes = meter.notes(tuned, dict.fromkeys(goals, options.fights))
        on_one_fight, store.seed = on_the_fight(store, now, tuned, goals) * is_written, options.seed
        found = findings(tuner, best, rows, is_written)
    words += [] if win_rate is None else ["--win-rate", as_typed(win_rate)]
    words += [] if tolerance is None else ["--tolerance", str(tolerance)]
    meta = describe(game, "Tuning", ["tune", *words, *["--partial"] * partial], options, **meter.effort)
    meta |= {"reached": reached, "verdict": "pass" if reached else "fail", "values": values if is_written else {}}
    meta["findings"] = found
    if is_written:
        found += [*on_one_fight, *others.findings(), *([_store(game, values, write, file)] if file else [])]
    elif file and not write and file.exists():
        found.insert(1, f"{file} is from an earlier run, and is not the answer to this one.")
    if values and not is_written and len(goals) > 1 and _is_nearer(rows):
        meta["notes"].append("To write the nearest setting all the same, add --partial.")
    if trials.refused:
        first = str(next(iter(trials.refused.values()))).replace("--set:", "--vary:")
        meta["notes"].append(f"{plural(len(trials.refused), 'setting')} made the game illegal. The first: {first}")
    if trials.stalled:
        first = f"The first is {setting_words(trials, trials.stalled[0])}."
        why = "they make builds look alike only by leaving fights drawn, unfinished or one-sided"
        meta["notes"].append(f"{plural(len(trials.stalled), 'setting')} had to be left out, as {why}. {first}")
    meta["notes"] += notes
    reasons = {parameter.path: reason for parameter, reason in chosen.items()}
    return Result(meta, tables(trials, best, rows, reasons, others.rows), PRESENTATION).save(page)


def _is_nearer(rows: Sequence[Row]) -> bool:
    """Whether the goals are missed by less in all than they were. Rounds that are 2% out count as one point."""
    before, after = (
        sum(
            max(0, row["least"] - row[key], row[key] - row["most"])
            / (2 * max(1, row["least"]) if row["metric"] == "rounds" else 1)
            for row in rows
        )
        for key in ("before", "after")
    )
    return bool(after < before)


def _search(meter: GoalMeter, parameters: list[Parameter], goals: list[Goal], aims: list[Goal]) -> tuple[Tuner, Point]:
    """Searches with one play, and adapts to the setting found, as `compare` would. If play changes, it searches again.

    It leaves the store with the adapted play, for the game as it is and for that setting.
    """
    store, now = meter.store, meter.first
    scenarios = list(dict.fromkeys(scenario for goal in goals for scenario in goal.scenarios))

    def adapted_to(version: GameVersion) -> dict[Scenario, Play]:
        store.use_stored_play(now, scenarios)
        adapt(store, now, [version], scenarios)
        return {scenario: play for scenario in scenarios if (play := store.play_of(version, scenario))}

    def names(plays: dict[Scenario, Play]) -> list[str]:
        return [play.digest for play in plays.values()]

    plays = adapted_to(now)
    tuner = Tuner(Trials(meter, parameters, goals, aims, plays), 0.7 if plays else 0.9)
    if not parameters:
        tuner.trials.play([()], CLOSER, 0.9)
        return tuner, ()
    best = tuner.search()
    for search in range(1, _MOST_SEARCHES):
        searched_with, plays = plays, adapted_to(tuner.trials.versions[best])
        if search == 1 and tuner.is_small and names(plays) == names(searched_with) and tuner.trials.misses(best):
            # A value may seem to do nothing only because the play has never had a reason to use it.
            at_ends = (adapted_to(tuner.trials.versions[end]) for end in tuner.ends())
            plays = next((each for each in at_ends if names(each) != names(plays)), plays)
        if names(plays) == names(searched_with):
            break
        store.use_stored_play(now, scenarios)
        earlier, tuner = tuner, Tuner(Trials(meter, parameters, goals, aims, plays), 0.7 + 0.1 * search)
        best = tuner.search() if tuner.is_small else tuner.carry_on(earlier, best)
    adapted_to(tuner.trials.versions[best])
    return tuner, best


def _check_destination(game: Game, write: bool, out: Location | None) -> Path:
    """Returns the patch's path, and refuses a bad one before any fight is played."""
    if write and game.is_starter:
        raise InputError("--write: the starter game is not yours to change. Copy it with 'sim init DIR'.")
    if write and game.overrides:
        raise InputError(
            "--write cannot go with --set or --patch, as the files would lack those changes. Leave out one of them."
        )
    if write and out is not None:
        raise InputError("--write edits the game, and --out writes a patch instead. Leave out one of them.")
    file = Path(saving.PATCH if out is None else out).expanduser()
    if not write:
        saving.refuse_to_replace(file)
    return file


def _store(game: Game, values: Mapping[str, Any], write: bool, file: Path) -> str:
    try:
        if write:
            return f"Edited {listed([str(each) for each in saving.edit_files(game, load(game, values))])}."
        saving.write_patch(file, values)
    except InputError as error:  # the message keeps the search's answer
        raise InputError(f"{error}\nThe search found:\n{saving.patch_text(values)}") from None
    except OSError as error:
        error.add_note(f"The search found:\n{saving.patch_text(values)}")
        raise
    text = f"Wrote {file}. To see all that it changes, give 'sim compare' the option --patch {shell_line(file)}."
    if game.overrides:
        return f"{text} It holds only the tuned values, so give this run's own --set and --patch too."
    is_editable = not (game.is_starter or any(saving.spreadsheet_of(game, path) for path in values))
    return text + " Or run this again with --write, to edit the game." * is_editable


def _confirmed(meter: GoalMeter, tuned: GameVersion, goals: Sequence[Goal], until: float) -> list[Row]:
    now, fights = meter.first, meter.store.options.fights
    brief, rows = max(1, fights // 4), []
    meter.fill((each for goal in goals for each in ((tuned, goal, fights), (now, goal, brief))), until)
    for goal in goals:
        new = meter.estimate(tuned, goal, fights)
        old = new if tuned is now else meter.estimate(now, goal, brief)
        verdict = goal.judge(new.low, new.high) if goal.allows(new.value) else MISSED
        row = goal.row({"before": old.value, "after": new.value}, new)
        rows.append(row | {"verdict": verdict, "was": goal.shown(*old.figure)})
    return rows
