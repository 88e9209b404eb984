"""`sim tune`: finds the smallest change of some values that meets a goal, and writes it as a patch."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sim.agents.learning.play import Play
from sim.common.shell import shell_line
from sim.common.wording import listed, number, plural, rough_percent
from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.game.editing import saving
from sim.game.editing.parameters import Parameter, Vary, read_parameters
from sim.game.game import Game
from sim.game.lineups import Names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.result import Column, Result, Row, Table
from sim.simulation.option_values import derived_seed
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.comparison.metrics import RATES, WORDS, estimate_of, read_tolerance
from sim.studies.common.comparison.suite import choose_scenarios, refuse_too_many_fights
from sim.studies.common.comparison.targets import MISSED, TOO_NEAR, Goal, goals_of
from sim.studies.common.estimates import LIMITED, limit_notes
from sim.studies.common.metadata import describe
from sim.studies.tune import PRESENTATION
from sim.studies.tune.search import Point, Tuner

FIGHTS = 10_000
_MOST_SEARCHES = 3
_MOST_PARAMETERS, _MOST_SETTINGS = 4, 2_000


def tune(
    game: GameLike = None,
    party: Names | None = None,
    foes: Names | None = None,
    *,
    vary: Vary = (),
    win_rate: str | float | Sequence[float] | None = None,
    tolerance: str | float | None = None,
    write: bool = False,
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

    It writes a patch to `out`, by default tuned.patch, or with `write` edits the game's own files.
    """
    game = load(game, set, patch)
    scenario, words = None, list[str]()
    if party is not None or distance is not None or surprised is not None:
        (scenario,), words = choose_scenarios(game, party, foes, distance, surprised, None)
    if tolerance is not None and (win_rate is None or len(_read_rates(win_rate)) > 1):
        raise InputError("--tolerance: it is for a single --win-rate, such as 70%. A range or a target has its own.")
    goals, aims = _read_goals(game, scenario, win_rate, read_tolerance(tolerance))
    parameters = read_parameters(game, vary or _toughest_foe(game, scenario), _MOST_PARAMETERS, _MOST_SETTINGS)
    options = RunOptions.read(fights, None, seed, workers, cluster, agent, usual_fights=FIGHTS)
    refuse_too_many_fights(options)
    file = _check_destination(game, write, out)
    if write:
        saving.refuse_uneditable(game, [parameter.path for parameter in parameters])

    with options.runner("tune", game, goals, aims, [parameter.words for parameter in parameters]) as runner:
        store = ResultStore(runner, options)
        now = GameVersion(game)
        tuner, best = _search(now, parameters, goals, aims, store)
        store.seed = derived_seed(options.seed, "confirm") % 10**9
        tuned, brief = tuner.versions[best], max(1, options.fights // 4)
        store.fill(
            pair for goal in goals for pair in ((tuned, goal.scenario, options.fights), (now, goal.scenario, brief))
        )
    rows, values = [_confirmed(store, now, tuned, goal) for goal in goals], tuner.values(best)
    reached = all(row["verdict"] != MISSED for row in rows)
    words += [word for parameter in parameters for word in ("--vary", parameter.words)]
    words += [] if win_rate is None else ["--win-rate", _as_typed(win_rate)]
    words += [] if tolerance is None else ["--tolerance", str(tolerance)]
    meta = describe(game, "Tuning", ["tune", *words], options, **store.effort)
    meta |= {"reached": reached, "verdict": "pass" if reached else "fail", "values": values if reached else {}}
    meta["findings"] = _findings(tuner, best, rows, reached)
    if reached and values:
        meta["findings"] += _side_effects(store, now, tuned, goals)
        meta["findings"].append(_store(game, values, write, file))
    elif not write and file.exists():
        meta["findings"].insert(1, f"{file} is from an earlier run, and is not the answer to this one.")
    if tuner.refused:
        first = str(next(iter(tuner.refused.values()))).replace("--set:", "--vary:")
        meta["notes"].append(f"{plural(len(tuner.refused), 'setting')} made the game illegal. The first: {first}")
    return Result(meta, _tables(tuner, best, rows, reached), PRESENTATION)


def _search(
    now: GameVersion, parameters: list[Parameter], goals: list[Goal], aims: list[Goal], store: ResultStore
) -> tuple[Tuner, Point]:
    """Searches with one play, and adapts to the setting found, as `compare` would. If play changes, it searches again.

    It leaves `store` with the adapted play, for `now` and for that setting.
    """
    scenarios = list(dict.fromkeys(goal.scenario for goal in goals))

    def adapted_to(version: GameVersion) -> dict[Scenario, Play]:
        store.use_stored_play(now, scenarios)
        store.adapt(now, [version], scenarios)
        return {scenario: play for scenario in scenarios if (play := store.play_of(version, scenario))}

    def names(plays: dict[Scenario, Play]) -> list[str]:
        return [play.digest for play in plays.values()]

    plays = adapted_to(now)
    for search in range(_MOST_SEARCHES):
        store.use_stored_play(now, scenarios)
        tuner = Tuner(now.game, parameters, goals, aims, store, plays)
        best, searched_with = tuner.search(), plays
        plays = adapted_to(tuner.versions[best])
        if search == 0 and plays and names(plays) == names(searched_with) and tuner.misses(best):
            # A value may seem to do nothing only because the play has never had a reason to use it.
            at_ends = (adapted_to(tuner.versions[end]) for end in tuner.ends())
            plays = next((each for each in at_ends if names(each) != names(plays)), plays)
        if names(plays) == names(searched_with):
            break
    adapted_to(tuner.versions[best])
    return tuner, best


def _as_typed(win_rate: str | float | Sequence[float]) -> str:
    return str(win_rate) if isinstance(win_rate, str | float | int) else "..".join(map(str, win_rate))


def _read_rates(win_rate: str | float | Sequence[float]) -> list[float]:
    text = _as_typed(win_rate)
    parts = re.split(r"\.\.|-", text)
    try:
        rates = [float(part.strip().removesuffix("%")) / (100 if "%" in text else 1) for part in parts]
    except ValueError:
        rates = []
    if not (1 <= len(rates) <= 2 and 0 <= rates[0] <= rates[-1] <= 1):
        raise InputError(f"--win-rate {text}: give a rate with a % sign, as in 70%, or a range, as in 65%..80%.")
    return rates


def _read_goals(
    game: Game, scenario: Scenario | None, win_rate: str | float | Sequence[float] | None, tolerance: float
) -> tuple[list[Goal], list[Goal]]:
    """The ranges that count as met, and the narrower ones that the search aims at."""
    if win_rate is not None:
        if scenario is None:
            raise InputError("--win-rate: name the fight too, as PARTY FOES or an encounter.")
        least, most = (rates := _read_rates(win_rate))[0], rates[-1]
        if least == most:
            goal = Goal("win rate", scenario, "win_rate", max(0.0, least - tolerance), min(1.0, most + tolerance))
            return [goal], [replace(goal, least=least - tolerance / 4, most=most + tolerance / 4)]
        goals = [Goal("win rate", scenario, "win_rate", least, most)]
    else:
        goals = [
            replace(goal, scenario=scenario or goal.scenario)
            for goal in goals_of(game)
            if scenario is None or (goal.scenario.party, goal.scenario.foes) == (scenario.party, scenario.foes)
        ]
        if not goals and scenario:
            raise InputError(
                f"tune: no target of {game.file} names {scenario.name}. Say what you want: --win-rate 70%."
            )
        if not goals:
            raise InputError(
                f"{game.file}: there is no target to tune for. Name a fight and give --win-rate 70%, or add [targets]."
            )
    return goals, list(map(_narrowed, goals))


def _narrowed(goal: Goal) -> Goal:
    """Moves each end of the range inward, unless it cannot be passed, as 100% cannot."""
    is_rate = goal.metric in RATES
    below, above = (
        min((goal.most - goal.least) * 0.4, 0.02 if is_rate else 0.02 * end) for end in (goal.least, goal.most)
    )
    above *= not (is_rate and goal.most == 1)
    return replace(goal, least=goal.least + below * (goal.least > 0), most=goal.most - above)


def _toughest_foe(game: Game, scenario: Scenario | None) -> str:
    """The default for `--vary`: the health of the npc foe that has most."""
    entrants = GameVersion(game).lineup(scenario).entrants if scenario and scenario.kind == "fight" else ()
    party = {each.sheet.name for each in entrants if each.side == 0}
    foes = [
        each.sheet
        for each in entrants
        if each.sheet.character.npc and not each.summoned and each.sheet.name not in party
    ]
    if not foes:
        raise InputError(
            "tune: name the value to change, as in --vary weapons.axe.stamina or --vary skills.push.stamina=3..12."
        )
    sheet = max(foes, key=lambda sheet: sheet.value("health"))
    path, health = (
        f'characters."{sheet.name}".health' if "." in sheet.name else f"characters.{sheet.name}.health",
        sheet.value("health"),
    )
    step = 1 if health < 200 else 5 if health < 1_000 else 10 * (1 + health // 20_000)
    return f"{path}={health - (health - 1) // step * step}..{max(8 * health, 50)}:{step}"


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
    if file.suffix.lower() not in (".toml", ".patch"):
        raise InputError(f"--out {out}: tune writes a patch. End the name with .toml or .patch.")
    if not write:
        saving.refuse_to_replace(file)
    return file


def _store(game: Game, values: Mapping[str, Any], write: bool, file: Path) -> str:
    try:
        if write:
            return f"Edited {listed([str(each) for each in saving.edit_files(game, values)])}."
        saving.write_patch(file, values)
    except InputError as error:  # the message keeps the search's answer
        raise InputError(f"{error}\nThe search found:\n{saving.patch_text(values)}") from None
    except OSError as error:
        error.add_note(f"The search found:\n{saving.patch_text(values)}")
        raise
    text = f"Wrote {file}. To see what else it changes, give 'sim compare' the option --patch {shell_line(file)}."
    if game.overrides:
        return f"{text} It holds only the tuned values, so give this run's own --set and --patch too."
    is_editable = not (game.is_starter or any(saving.spreadsheet_of(game, path) for path in values))
    return text + " Or run this again with --write, to edit the game." * is_editable


def _confirmed(store: ResultStore, now: GameVersion, tuned: GameVersion, goal: Goal) -> Row:
    old, new = (estimate_of(store.results_of(version, goal.scenario), goal.metric) for version in (now, tuned))
    verdict = goal.judge(new.low, new.high) if goal.allows(new.value) else MISSED
    return goal.row({"before": old.value, "after": new.value}, new) | {
        "verdict": verdict,
        "was": goal.shown(*old.figure),
    }


def _side_effects(store: ResultStore, now: GameVersion, tuned: GameVersion, goals: Sequence[Goal]) -> list[str]:
    """Says how the fight's length and deadliness change, since a win rate can be met by a fight that drags on."""
    scenario = goals[0].scenario
    if scenario.kind != "fight" or any(goal.scenario != scenario for goal in goals):
        return []
    all_played = [store.results_of(version, scenario) for version in (now, tuned)]
    rounds = " to ".join(number(estimate_of(played, "rounds").value, 1) for played in all_played)
    deaths = " to ".join(rough_percent(estimate_of(played, "any_death").value) for played in all_played)
    return [f"The fight goes from about {rounds} rounds, and the {WORDS['any_death']} from about {deaths}."]


def _setting(tuner: Tuner, point: Point) -> str:
    return listed(
        [
            f"{parameter.path} = {parameter.settings[place]}"
            for parameter, place in zip(tuner.parameters, point, strict=True)
        ]
    )


def _findings(tuner: Tuner, best: Point, rows: list[Row], reached: bool) -> list[str]:
    values = tuner.values(best)
    told = [row for row in rows if reached or row["verdict"] == MISSED][:3]
    figures = [
        f"In {row['scenario']}, the {'mean number of ' * (row['metric'] == 'rounds')}{row['what']} is then "
        f"{row['found']} on fresh seeds. Wanted: {row['wanted']}."
        for row in told
    ]
    if reached and (near := [row for row in rows if row["verdict"] == TOO_NEAR]):
        advice = "" if all(row[LIMITED] for row in near) else " More --fights would tell."
        figures.append(f"That is too near the edge of what is wanted to be sure.{advice}")
        figures += limit_notes([f"the {row['what']} in {row['scenario']}" for row in near if row[LIMITED]])
    if reached and not values:
        return ["Nothing needs to change.", *(text.replace(" is then ", " is ", 1) for text in figures)]
    if reached:
        old = {parameter.path: parameter.current for parameter in tuner.parameters}
        moves = [
            f"{path} to {value}" + ("" if old[path] is None else f" (from {old[path]})")
            for path, value in values.items()
        ]
        return [f"Set {listed(moves)}.", *figures]
    found = [f"No setting found does it, so nothing was written. The nearest is {_setting(tuner, best)}.", *figures]
    aim = next(aim for aim, row in zip(tuner.goals, rows, strict=True) if row["verdict"] == MISSED)
    return found + _why_not(tuner, best, aim)


def _why_not(tuner: Tuner, best: Point, aim: Goal) -> list[str]:
    figures = {point: float(each[tuner.goals.index(aim)]) for point, each in tuner.figures.items()}

    def shown(point: Point) -> str:
        return rough_percent(figures[point]) if aim.metric in RATES else number(figures[point])

    if aim.allows(figures[best]):
        return ["It passed in the search's own fights, so it lies near the edge. Try more --fights, or finer steps."]
    if len(tuner.first_results) == 1:
        return ["No setting tried made any difference. Vary something that this fight uses."]
    for point in figures:
        if sum(abs(one - other) for one, other in zip(point, best, strict=True)) == 1:
            low, high = sorted((figures[point], figures[best]))
            if low < aim.least and high > aim.most:
                jump = f"The next setting, {_setting(tuner, point)}, gives {shown(point)}, which jumps past the goal."
                return [f"{jump} Vary a second value too."]
    if any(map(aim.allows, figures.values())) and len(tuner.goals) > 1:
        return ["Other settings meet that, but miss another target. Vary another value too, or widen a target."]
    least, most = min(figures, key=figures.__getitem__), max(figures, key=figures.__getitem__)
    return [f"The settings tried give {shown(least)} to {shown(most)}. Widen the range, or vary another value."]


def _tables(tuner: Tuner, best: Point, rows: list[Row], reached: bool) -> dict[str, Table]:
    parameters = zip(tuner.parameters, best, strict=True)
    values = [
        {"path": parameter.path, "before": parameter.current, "after": parameter.settings[place]}
        for parameter, place in parameters
    ]
    tried = [
        {parameter.path: parameter.settings[place] for parameter, place in zip(tuner.parameters, point, strict=True)}
        | {f"{aim.name}: {aim.metric}": float(figure) for aim, figure in zip(tuner.aims, figures, strict=True)}
        for point, figures in sorted(tuner.figures.items())
    ]
    after = "Tuned" if reached else "Nearest"
    names = Column("scenario", "Scenario"), Column("what", "Figure"), Column("wanted", "Wanted", "figure")
    figures = Column("was", "Now", "figure"), Column("found", after, "figure"), Column("verdict", "Verdict")
    return {
        "values": Table.of(
            "Values",
            values,
            Column("path", "Value"),
            Column("before", "Now", "figure"),
            Column("after", after, "figure"),
        ),
        "confirmed": Table.of("On fresh seeds, with 95% intervals", rows, *names, *figures),
        "tried": Table.of(
            "The search's own rough figures", tried, *(Column(key, key, "figure") for key in tried[0]), only=[]
        ),
    }
