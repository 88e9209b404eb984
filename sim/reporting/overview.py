"""The report's first page: the state of the game, and the five things most worth fixing, each with a fix to try."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from sim.game.editing.toml_text import as_toml
from sim.game.game import Game
from sim.game.loading.loader import load
from sim.output.pages import part, templates
from sim.reporting.notebook_files import Notebook
from sim.reporting.problems import Problem, link_to
from sim.reporting.rendering import Rendering
from sim.result import Column, Result, Row, Table
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion
from sim.studies.common.comparison.goal_meter import GoalMeter
from sim.studies.common.metadata import command_line
from sim.studies.tune.quick_fix import Fix, quick_fix
from sim.studies.tune.trials import SCAN

MOST_PROBLEMS = 5
_TO_CONFIRM, _NEAR = 3_000, 0.03  # fights; and how near a fix should come to the shift that is wanted
_NO_FIX = "No small change to one value was found to help. 'sim tune' can change several at once."


@dataclass(frozen=True)
class Overview:
    notebooks: Sequence[Notebook]
    pages: Sequence[Rendering]

    def problems(self, game: Game, options: RunOptions) -> Table:
        """The largest, with the designer's own targets first. It plays the fights that measure a fix for each."""
        found, rows = [(problem, notebook.page) for notebook, page in self._both for problem in page.problems], []
        about = [problem.headline for problem, _ in found]
        with options.runner("fixes", game, about, what="fights played to find fixes") as runner:
            meter = GoalMeter(ResultStore(runner, options), GameVersion(game))
            largest: dict[tuple[object, ...], tuple[Problem, str]] = {}
            found = [(_with_its_goal(meter, problem), page) for problem, page in found]
            for problem, page in sorted(found, key=lambda pair: (not pair[0].is_a_target, -pair[0].excess)):
                largest.setdefault(problem.subject, (problem, page))
            chosen = list(largest.values())[:MOST_PROBLEMS]
            for number, (problem, page) in enumerate(chosen):
                goal = problem.goal
                fix = quick_fix(
                    meter, goal, min(_TO_CONFIRM, options.fights), (number + 1) / len(chosen), problem.entries
                )
                row = {"problem": problem.headline, "size": problem.size, "link": link_to(page, problem.row)}
                rows.append(row | _in_words(game, problem, fix))
        columns = Column("problem", "Problem"), Column("size", "Its size"), Column("effect", "A fix to try")
        return Table(
            "Most worth fixing",
            ["problem", "size", "link", "effect", "path", "value", "command"],
            rows,
            list(columns),
            rows,
        )

    @property
    def _both(self) -> list[tuple[Notebook, Rendering]]:
        return list(zip(self.notebooks, self.pages, strict=True))

    @property
    def facts(self) -> list[Row]:
        return [vars(fact) | {"link": link_to(each.page, fact.row)} for each, page in self._both for fact in page.facts]

    def body(self, result: Result, game: Game) -> Markup:
        teasers = [part("teaser", each.title, each.page, page.lead) for each, page in self._both if page.lead.strip()]
        template = templates("sim.reporting").get_template("overview.html")
        main = Markup(template.render(facts=self.facts, problems=result.rows("problems")))
        closing = part("closing", result.meta["notes"], result.meta["reproduce"], game.is_starter)
        return Markup("\n").join([part("warnings", result.meta["warnings"]), main, *teasers, closing])


def _with_its_goal(meter: GoalMeter, problem: Problem) -> Problem:
    """A skill's fix lowers its build's score, but never below even. If the build is even now, it comes last."""
    if not problem.shift:
        return problem
    meter.fill([(meter.first, problem.goal, 2 * SCAN)], meter.store.runner.done)
    now = meter.estimate(meter.first, problem.goal, 2 * SCAN)
    wanted = max(0.5 - _NEAR, now.value + problem.shift)
    least = wanted - _NEAR if now.value > wanted else 0.0  # so that no fix strengthens the skill
    problem = replace(problem, goal=replace(problem.goal, least=least, most=wanted + _NEAR))
    if now.low > 0.5 + _NEAR:
        return problem
    size = f"{problem.size} Its build is not clearly too strong in duels, so it may need something in return."
    return replace(problem, size=size, excess=problem.excess - 1, needs_a_return=True)


def _in_words(game: Game, problem: Problem, fix: Fix | None) -> Row:
    goal, no_change = problem.goal, {"path": None, "value": None, "command": None}
    figure = f"{goal.scenario.name}'s {goal.words}" if goal.build else f"the {goal.words}"
    if problem.needs_a_return and (fix is None or goal.allows(fix.before.value)):
        advice = f"Weaken it, then even the build out with 'sim tune {goal.scenario.name}'."
        return {"effect": f"Weakening it alone would leave {goal.build} behind. {advice}"} | no_change
    if fix is None:
        return {"effect": _NO_FIX} | no_change
    if goal.allows(fix.before.value):
        trial = f"In a fresh trial with no change, {figure} was {goal.shown(*fix.before.figure)}"
        return {"effect": f"Change nothing yet. {trial}, so luck or too little practice may be the cause."} | no_change
    change = f"Change {fix.path} from {as_toml(fix.old)} to {as_toml(fix.new)}."
    effect = (
        f"In a fresh trial, that takes {figure} from {goal.rough(fix.before.value)} to {goal.shown(*fix.after.figure)}"
    )
    effect += "." if goal.allows(fix.after.value) else ", which is only part of the way."
    command = command_line(load(game, {fix.path: fix.new}), ["compare"])
    return {"effect": f"{change} {effect}", "path": fix.path, "value": fix.new, "command": command}
