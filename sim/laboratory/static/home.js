// The first page: what needs attention, and where to go from here.

import { askNow, questionList } from "./ask.js";
import { actionForm, button, h, labelled, link, redrawing } from "./dom.js";
import { entries, store } from "./store.js";

export function verdictLine(verdict) {
  const remedy = verdict.remedy.length > 0 && !verdict.is_stale;
  return [
    verdict.is_stale ? h("span", { class: "stale" }, `Before your latest edit: ${verdict.detail}`) : verdict.detail,
    " ",
    remedy && button("Look for a fix", () => askNow({ words: verdict.remedy }), { "data-key": verdict.remedy.join(" ") }),
  ];
}

export function homePage() {
  const faults = h("div");
  const dice = h("input", { type: "text", placeholder: "3d6 adv 2", required: true });
  const drawFaults = redrawing(faults, ([found, isMeasuring]) => [
    h("ul", { class: "rows" }, found.map(([place, verdict]) => h("li", {}, h("strong", {}, link(["entry", ...place], place[1]), `: ${verdict.word}. `), verdictLine(verdict)))),
    !found.length && h("p", {}, isMeasuring ? "The pinned fights are being played." : "No current verdict finds a fault. That covers only what is pinned and what you have asked."),
  ]);
  const { game } = store.state;
  const page = h(
    "div",
    {},
    h("h1", {}, game.name),
    h("p", { class: "muted" }, game.is_starter ? ["This is the starter game, which is invented and has not been playtested. Try any edit, or ", link(["games"], "make a game of your own"), "."] : game.file),
    h("p", {}, "Choose anything on the left, and edit it. The figures on the right follow each edit. Your files change only when you save."),
    h("h2", {}, "What needs attention"),
    faults,
    h("h2", {}, "Dice"),
    actionForm("Show the odds", () => askNow({ words: ["odds", dice.value] }), labelled("Type any dice", dice)),
    h("h2", {}, "Questions"),
    questionList(),
  );
  const update = () => {
    const found = entries().flatMap((entry) => entry.verdicts.filter((each) => each.is_fault && !each.is_stale).map((each) => [entry.place, each]));
    drawFaults([found.sort((a, b) => b[1].size - a[1].size), store.state.pins.some((pin) => ["stale", "provisional"].includes(pin.state))]);
  };
  return [page, update];
}
