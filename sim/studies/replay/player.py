"""A replay as the steps and turns that templates/player.js shows on a map and a timeline."""

import math
from typing import Any

from markupsafe import Markup

from sim.output.pages import templates
from sim.result import Result, Row
from sim.studies.replay import map_tables
from sim.studies.replay.outlines import outline

_PLACE = ("health", "x", "y", "z")


def as_html(replay: Result) -> Markup:
    template, playbacks = templates("sim.studies.replay").get_template("player.html"), playbacks_of(replay)
    return Markup("".join(template.render(playback=each, titled=len(playbacks) > 1) for each in playbacks))


def playbacks_of(replay: Result) -> list[dict[str, Any]]:
    """The data of one player for each fight. An adventure may have several, and a challenge has none."""
    tables = {name: replay.rows(name) if name in replay else [] for name in ("events", *map_tables.NAMES)}
    shown = set(map(id, replay.contents["events"].shown_rows))
    playbacks = []
    for step in dict.fromkeys(row["step"] for row in tables["cast"]):
        own = {name: [row for row in rows if row.get("step") == step] for name, rows in tables.items()}
        events, playback = own.pop("events"), _Playback(own)
        for row in events[next(at for at, row in enumerate(events) if row["event"] == "initiative") :]:
            playback.add(row, id(row) in shown)
            if row["event"] == "end":
                break
        title = replay.meta["title"] if step is None else events[0]["text"].rstrip(".")
        words = {key: replay.meta[key] for key in ("has_stamina", "has_seconds")}
        playbacks.append({"title": title} | words | own | playback.parts)
    return playbacks


def _no_change() -> Row:
    return {"fighters": {}, "objects": {}, "zones": {}}


class _Playback:
    """Builds the steps of one fight. The first says where everyone starts, and each other only what has changed."""

    def __init__(self, tables: dict[str, list[Row]]) -> None:
        cast, objects, self.areas, self.resources = (tables[key] for key in ("cast", "objects", "areas", "resources"))
        self.numbers = {row["fighter"]: number for number, row in enumerate(cast)}
        self.fighters: list[Row] = [{"conditions": []} for _ in cast]
        self.objects = [(row["x"], row["y"]) for row in objects]
        self.steps: list[Row] = []
        self.turns: list[Row] = [{"who": None, "round": 0, "seconds": 0, "bars": [], "first": 0}]
        self.running: list[Row] = []
        self.ended: Row = {}  # the bar of the latest skill to finish
        self.next = _no_change()
        self.showing: list[Row] = []  # the areas of the skill whose effects are being told
        self.parts = {"steps": self.steps, "turns": self.turns}

    def add(self, row: Row, is_shown: bool) -> None:
        who, target = self.numbers.get(row["fighter"]), self.numbers.get(row["target"])
        if who is not None and row["event"] != "roll":
            self._follow_fighters(row, who, who if target is None else target)
            self._follow_objects(row, who)
            self._follow_zones(row, target)
            self._follow_areas(row, who, who if target is None else target)
            self._follow_clock(row, who)
        if is_shown:
            aim = [who, target] if target not in (None, who) and row["event"] != "move" else None
            told = {"text": row["text"], "time": row["time"], "who": who, "aim": aim, "areas": self.showing}
            self.steps.append(self.next | told)
            self.next = _no_change()

    def _change(self, who: int, step: Row, **values: Any) -> None:
        if changed := {key: value for key, value in values.items() if self.fighters[who].get(key) != value}:
            self.fighters[who] |= changed
            step["fighters"].setdefault(who, {}).update(changed)

    def _follow_fighters(self, row: Row, who: int, subject: int) -> None:
        """An event's row holds the stamina of its fighter, and the health and place of its target."""
        kind, conditions = row["event"], self.fighters[subject]["conditions"]
        step = self.steps[0] if kind == "initiative" and self.steps else self.next
        self._change(subject, step, **{key: round(row[key], 1) for key in _PLACE})
        self._change(who, step, stamina=row["stamina"])
        if kind == "initiative":
            self._change(who, step, resources=self._starting_resources(row["fighter"]))
        elif kind == "summon" and subject != who:
            resources = self._starting_resources(row["target"])
            self._change(subject, step, stamina=row["amount"], resources=resources, conditions=[], gone=None)
        elif kind in ("flee", "dismiss"):
            self._change(subject, step, gone="fled" if kind == "flee" else "dismissed")
        elif kind == "resource" and "resources" in self.fighters[subject]:  # else it is yet to be summoned
            # A payment belongs to the step that tells of the skill, and a turn's refill to the turn's first step.
            is_told = row["detail"] == "paid" or (
                row["detail"] == "refilled" and self.turns[-1]["first"] == len(self.steps) - 1
            )
            amounts = self.fighters[subject]["resources"] | {row["resource"]: row["left"]}
            self._change(subject, self.steps[-1] if is_told else step, resources=amounts)
        elif kind == "stamina" and subject != who:
            self._change(subject, step, stamina=self.fighters[subject]["stamina"] + row["amount"])
        elif kind in ("apply", "enter") or (kind == "remove" and not row["left"]):
            others = [name for name in conditions if name != row["condition"]]
            self._change(subject, step, conditions=others + [row["condition"]] * (kind != "remove"))

    def _starting_resources(self, fighter: str) -> dict[str, int]:
        return {row["resource"]: row["start"] for row in self.resources if row["fighter"] == fighter}

    def _follow_zones(self, row: Row, target: int | None) -> None:
        if row["event"] == "zone":
            place = {"x": round(row["x"], 1), "y": round(row["y"], 1), "radius": row["amount"]}
            follows = target if row["detail"] == "aura" else None
            self.next["zones"][row["place"]] = place | {"condition": row["condition"], "follows": follows}
        elif row["event"] == "zone_end":
            self.next["zones"][row["place"]] = None

    def _follow_areas(self, row: Row, who: int, target: int) -> None:
        if row["event"] in ("activate", "turn", "end_turn"):
            self.showing = []
        elif row["event"] == "finish":
            user, aimed = ((self.fighters[each]["x"], self.fighters[each]["y"]) for each in (who, target))
            outlines = (outline(area, user, aimed) for area in self.areas if area["skill"] == row["skill"])
            self.showing = [{"who": who, "skill": row["skill"], "corners": each} for each in outlines if each]

    def _follow_objects(self, row: Row, who: int) -> None:
        if row["event"] == "move_object":
            (x, y), pusher = self.objects[row["place"]], self.fighters[who]
            share = row["amount"] / (math.hypot(x - pusher["x"], y - pusher["y"]) or math.inf)
            self.objects[row["place"]] = x + (x - pusher["x"]) * share, y + (y - pusher["y"]) * share
            self.next["objects"][row["place"]] = self.objects[row["place"]]
        elif row["event"] == "thing" and row["place"] is not None:
            self.next["objects"][row["place"]] = None

    def _follow_clock(self, row: Row, who: int) -> None:
        """Draws each skill as a bar on its turn's timeline. A Focus that outlasts a turn has a bar in each turn."""
        kind, here = row["event"], len(self.steps)
        if kind == "turn":
            self.turns.append({"who": who, "round": row["round"], "seconds": row["seconds"], "bars": [], "first": here})
            self.running = [self._bar(bar, 0) if bar["who"] == who else bar for bar in self.running]
        for bar in self.running:
            if bar["turn"] == len(self.turns):
                bar["to"] = row["time"]
        if kind == "activate":
            self.running.append(self._bar({"who": who, "skill": row["skill"]}, row["time"]))
        elif kind == "await_reaction":
            self.running.append(self.ended)
        elif kind in ("finish", "lost"):
            self.ended = ended = next(bar for bar in self.running if (bar["who"], bar["skill"]) == (who, row["skill"]))
            ended["lost"] = kind == "lost"
            self.running = [bar for bar in self.running if bar is not ended]

    def _bar(self, of: Row, time: float) -> Row:
        bar = of | {"from": time, "to": time, "step": len(self.steps), "turn": len(self.turns)}
        self.turns[-1]["bars"].append(bar)
        return bar
