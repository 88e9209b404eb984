// The frame of the app: the top bar, the alerts, and the page that the address names.

import { answerPage, askPage } from "./ask.js";
import { addressOf, button, h, link, redrawing, show } from "./dom.js";
import { entryPage } from "./entry.js";
import { filesPage, gamesPage } from "./games.js";
import { homePage } from "./home.js";
import { startList } from "./list.js";
import { pendingPage } from "./pending.js";
import { startPins } from "./pins.js";
import { api, poll, publish, store, subscribe } from "./store.js";

const PAGES = { entry: entryPage, ask: askPage, answer: answerPage, pending: pendingPage, games: gamesPage, files: filesPage };
const part = (id) => document.getElementById(id);
// An edit with an error on this page is the latest, though the server has never had it.
const undo = (steps) => (steps > 0 && store.unapplied.delete(location.hash) ? publish() : api("undo", { steps }));

const drawTop = redrawing(part("top"), ([name, edits, canUndo, canRedo]) => {
  document.title = `${name} · The lab`;
  return [
    button("Skip to the page", () => part("page").focus(), { class: "skip" }),
    h("strong", {}, link([], name)),
    link([], "Home"),
    link(["ask"], "Ask a question"),
    link(["games"], "Games"),
    h("span", { class: "gap" }),
    button("Undo", () => undo(1), { disabled: !canUndo, title: "Ctrl+Z" }),
    button("Redo", () => undo(-1), { disabled: !canRedo, title: "Ctrl+Y" }),
    h("span", { class: edits ? "unsaved" : "" }, link(["pending"], edits ? `Review and save ${edits} edit${edits > 1 ? "s" : ""}` : "No pending edits")),
  ];
});

const drawAlerts = redrawing(part("alerts"), ([isLost, fileProblem, draftProblem, clashes, unapplied]) => {
  const alert = (...children) => h("p", { role: "alert" }, children);
  return [
    isLost && alert("The lab is not running. Start it again with sim lab, and open its new address. Your pending edits are kept."),
    fileProblem && alert("The game's files have an error. ", link(["files"], "Mend it here."), `\n${fileProblem}`),
    draftProblem && alert("Your pending edits no longer fit the game's files. ", link(["pending"], "Drop the ones at fault."), `\n${draftProblem}`),
    clashes > 0 && alert("A value that you edited here has been changed in the game's files too. ", link(["pending"], "Choose which to keep.")),
    unapplied.map((place) => alert("Your edit to ", link(["entry", ...place], place.join(".")), " has an error, so no figure includes it yet.")),
  ];
});

function drawFrame() {
  const { state } = store;
  drawTop([state.game.name, state.edits, state.can_undo || store.unapplied.has(location.hash), state.can_redo]);
  const elsewhere = [...store.unapplied].filter(([address]) => address !== location.hash).map(([, each]) => each.place);
  drawAlerts([store.isLost, state.file_problem, state.draft_problem, state.clashes, elsewhere]);
}

// A page is a function of the rest of its address. It returns its element, and a function to call after any news.
let leave = () => {};
function openPage() {
  const [name, ...steps] = location.hash.slice(2).split("/").map(decodeURIComponent);
  const [element, update] = (Object.hasOwn(PAGES, name) ? PAGES[name] : homePage)(...steps);
  leave();
  show(part("page"), element);
  part("page").scrollTop = 0;
  leave = subscribe(update ?? (() => {}));
  (element.querySelector("[autofocus]") ?? part("page")).focus({ preventScroll: true });
  for (const each of part("list").querySelectorAll("a")) each.ariaCurrent = each.hash === addressOf(name, ...steps) ? "page" : null;
  drawFrame();
}

document.onkeydown = (event) => {
  if (event.target.matches("input:not([type=checkbox]), textarea") || document.querySelector("dialog")) return;
  const key = event.key.toLowerCase();
  const steps = (event.ctrlKey || event.metaKey) && { z: event.shiftKey ? -1 : 1, y: -1 }[key];
  if (steps) undo(steps);
  else if (key === "/") part("list").querySelector("input").focus();
  else return;
  event.preventDefault();
};
window.onbeforeunload = (event) => void ((store.unapplied.size || store.isTyping) && event.preventDefault());

await api("state");
subscribe(drawFrame);
startList(part("list"));
startPins(part("pins"));
window.onhashchange = openPage;
openPage();
poll();
