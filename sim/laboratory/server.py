"""The lab's web server: the app's files, its actions, and the pages and downloads of its answers."""

from io import BytesIO
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, request, send_file
from flask.json.provider import DefaultJSONProvider
from werkzeug.exceptions import HTTPException

from sim.game.loading.loader import load_or_list_problems
from sim.laboratory import actions
from sim.laboratory.access import PAGE_POLICY, guard
from sim.laboratory.background import message_of
from sim.laboratory.saving import require_plain_name
from sim.laboratory.workspace import Workspace
from sim.studies.init.study import init

_LARGEST_REQUEST = 20_000_000  # bytes


class _JsonInOrder(DefaultJSONProvider):
    sort_keys = False  # a form shows its keys in the designer's order


def make_app(workspace: Workspace, token: str) -> Flask:
    """`config["workspace"]` is the game that is open."""
    app = Flask(__name__)
    app.json = _JsonInOrder(app)
    app.config.update(workspace=workspace, MAX_CONTENT_LENGTH=_LARGEST_REQUEST)
    guard(app, token)

    @app.errorhandler(Exception)
    def explain(error: Exception) -> Any:
        return error if isinstance(error, HTTPException) else {"error": message_of(error)}

    @app.get("/")
    def home() -> Response:
        return app.send_static_file("index.html")

    @app.get("/static/<name>.js")
    def script(name: str) -> Response:
        response = app.send_static_file(f"{name}.js")
        response.mimetype = "text/javascript"  # Windows may call it plain text, which a browser will not run
        return response

    @app.post("/api/<name>")
    def act(name: str) -> Any:
        own: Workspace = app.config["workspace"]
        action = actions.CHANGING.get(name) or actions.OTHERS.get(name) or abort(404)
        with own.lock:
            own.follow_files()
            found = action(own, **request.get_json()) or {}
            if name in actions.CHANGING and not found.get("problems"):
                own.changed()
            return found | {"state": actions.state(own)}

    @app.post("/api/open")
    def open_game() -> Any:
        old: Workspace = app.config["workspace"]
        own = app.config["workspace"] = _opened(old, **request.get_json())
        old.close()
        return {"state": actions.state(own)}

    @app.get("/answers/<int:number>/<name>")
    def answer_page(number: int, name: str) -> Response:
        answer = actions.answer_numbered(app.config["workspace"], number)
        pages = {file.name: file for file in answer.pages}
        page = answer.page if name == "answer" else pages[name].read_bytes() if name in pages else abort(404)
        return Response(page, mimetype="text/html", headers={"Content-Security-Policy": PAGE_POLICY})

    @app.get("/downloads/<int:number>.<ending>")
    def download(number: int, ending: str) -> Response:
        answer = actions.answer_numbered(app.config["workspace"], number)
        return send_file(
            BytesIO(answer.as_file(f".{ending}")), as_attachment=True, download_name=f"{answer.command}.{ending}"
        )

    return app


def _opened(old: Workspace, folder: str, copy_of: str | None = None) -> Workspace:
    """The game in that folder. With `copy_of`, that shipped game is first copied into a new folder of that name."""
    if copy_of:
        require_plain_name(folder.strip(), "new folder", "my-game")
    place = old.started_in / Path(folder.strip().strip('"')).expanduser()  # Windows puts a copied path in quotes
    if copy_of:
        init(place, from_=copy_of)
    own = Workspace(load_or_list_problems(place, None, None), old.started_in)
    if copy_of == "starter" and old.draft.base.is_starter and old.draft.game.settings:
        own.add_settings(old.draft.game)
    return own
