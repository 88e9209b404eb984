// The pinned figures, without the pending edits and with them.

import { askNow } from "./ask.js";
import { actionForm, button, commandLine, h, labelled, redrawing, show, suggesting } from "./dom.js";
import { api, store, subscribe } from "./store.js";

const DIRECTIONS = { 1: "up", 0: "level", "-1": "down" };

const changeOf = ({ change }) => change && h("span", { class: `change ${DIRECTIONS[change.direction]}` }, change.direction > 0 ? "▲ " : change.direction < 0 ? "▼ " : "", change.text);
const timeoutsOf = ({ timeouts }) => timeouts && h("span", { class: "timeouts" }, timeouts);

function alone(figure) {
  const row = (label, rate, kind) => rate && h("tr", { class: kind }, h("th", { scope: "row" }, label), h("td", {}, rate.full));
  return [
    h("table", { class: "alone" }, row("Before", figure.before, "before"), row(figure.before ? "After" : "The party wins", figure.after, "after"), figure.change && h("tr", {}, h("th", { scope: "row" }, "Change in wins"), h("td", {}, changeOf(figure)))),
    timeoutsOf(figure),
    button("Look closer", () => askNow({ line: figure.command }), { "data-key": `closer ${figure.name}` }),
  ];
}

function cell(figure) {
  if (!figure) return h("td");
  const rate = (each) => [each.rough, h("small", {}, each.margin)];
  const isMoved = figure.change && (figure.change.direction !== 0 || figure.before.rough !== figure.after.rough);
  const title = `${figure.name}${figure.level ? ` at level ${figure.level}` : ""}: ${isMoved ? `from ${figure.before.full} to ` : ""}${figure.after.full}${isMoved ? `, a change of ${figure.change.text}` : ""}`;
  const attributes = { title, "aria-label": title, "data-key": `${figure.name}@${figure.level}`, class: figure.is_uneven && "fault", onclick: () => askNow({ line: figure.command }) };
  return h("td", {}, h("button", attributes, isMoved && h("span", { class: "before" }, rate(figure.before), " →"), h("span", { class: "after" }, rate(figure.after)), isMoved && changeOf({ change: { ...figure.change, text: figure.change.text.split(" (")[0] } }), timeoutsOf(figure)));
}

function wholeGame(figures) {
  const [builds, encounters] = [figures.filter((each) => each.level), figures.filter((each) => !each.level)];
  const levels = [...new Set(builds.map((each) => each.level))].sort((a, b) => a - b);
  const names = [...new Set(builds.map((each) => each.name))].sort();
  const table = (kind, headings, rows) => rows.length > 0 && h("table", { class: kind }, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text))), rows);
  const row = (name, cells) => h("tr", {}, h("th", { scope: "row" }, name), cells.map(cell));
  return [
    table("builds", ["Duels won", ...levels.map((level) => `Level ${level}`)], names.map((name) => row(name, levels.map((level) => builds.find((each) => each.name === name && each.level === level))))),
    table("encounters", ["Encounter", "The party wins"], encounters.map((each) => row(each.name, [each]))),
  ];
}

function card(pin) {
  const [party, foes] = pin.pin;
  return h(
    "section",
    { class: `pin ${pin.state}`, "aria-label": pin.title },
    h("header", {}, h("h3", {}, pin.title), button("×", () => api("unpin", { party, foes }), { "aria-label": `Unpin ${pin.title}`, "data-key": `unpin ${pin.title}` })),
    h("p", { class: "status" }, pin.status, h("span", { class: "progress" })),
    pin.warnings.map((each) => h("p", { class: "notice" }, each)),
    h("div", { class: "figures" }, party ? pin.figures.map(alone) : wholeGame(pin.figures)),
    pin.state === "final" && commandLine(pin.command),
  );
}

export function startPins(part) {
  const [cards, adding] = [h("div"), h("details", { class: "adding" })];
  const drawCards = redrawing(cards, (pins) => pins.map(card));
  const drawAdding = redrawing(adding, ([characters, scenarios, hasWholeGame]) => {
    const [party, foes] = [suggesting({ placeholder: `${characters[0] ?? "knight"}@5, or an encounter`, required: true }, [...scenarios, ...characters]), suggesting({ placeholder: "empty for an encounter" }, characters)];
    const pin = () => api("pin", { party: party[0].value, foes: foes[0].value }).then(() => void (party[0].value = foes[0].value = ""));
    return [h("summary", { "data-key": "adding" }, "Pin a fight"), actionForm("Pin", pin, labelled("Party", party), labelled("Foes", foes)), !hasWholeGame && button("Pin the whole game", () => api("pin"))];
  });
  show(part, h("h2", {}, "The effect of your edits"), adding, cards, h("p", { class: "muted" }, "Brackets and ± give 95% intervals. Changes are in points. A draw or a timeout is no win for the party, and half a win in a build's duels."));
  subscribe(() => {
    const { pins } = store.state;
    const { characters, encounters, adventures, challenges } = store.contents.names;
    const lag = store.isLost ? "Out of date: the lab is not running." : store.isTyping ? "Out of date. Measuring…" : store.unapplied.size ? "Out of date, until the error in your edit is mended." : "";
    drawAdding([characters, [...encounters, ...adventures, ...challenges], pins.some((each) => !each.pin[0])]);
    drawCards(pins.map((pin) => ({ ...pin, progress: null, ...(lag && { state: "stale", status: lag }) })));
    cards.querySelectorAll(".progress").forEach((each, index) => (each.textContent = pins[index].progress));
  });
}
