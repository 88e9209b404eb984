// The list of all that is in the game, with a search, and each entry's latest verdict.

import { addressOf, button, capital, dialog, go, h, link, redrawing } from "./dom.js";
import { api, store, subscribe } from "./store.js";

export function verdictMark(verdict) {
  const title = `${verdict.is_stale ? "Before your latest edit: " : ""}${verdict.detail}`;
  return h("small", { class: `verdict ${verdict.is_stale ? "stale" : verdict.is_fault ? "fault" : ""}`, title }, verdict.word);
}

function create({ section, noun, fresh }) {
  dialog(`A name for the new ${noun}`, "Create", async (typed) => {
    const place = [section, (await api("free_name", { section, name: typed })).name];
    // If it is not valid while empty, its form opens with the keys that it lacks.
    if ((await api("edit", { place, before: null, after: fresh })).problems.length) store.unapplied.set(addressOf("entry", ...place), { place, value: fresh });
    go("entry", ...place);
  }, "");
}

export function startList(part) {
  const opened = new Set(["builds", "encounters"]);
  const search = h("input", { type: "search", placeholder: "Search the game ( / )", "aria-label": "Search the game" });
  const groups = h("div");

  const draw = redrawing(groups, ([all, typed]) => {
    const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
    const shown = all.map((group) => {
      const matches = (entry) => words.every((word) => `${entry.name} ${group.key} ${entry.notes} ${entry.verdicts[0]?.word ?? ""}`.toLowerCase().includes(word));
      const entries = group.entries.filter(matches).sort((a, b) => b.name.includes(typed) - a.name.includes(typed));
      const judge = store.contents.questions.find((question) => question.judges.includes(group.key));
      if (words.length && !entries.length) return null;
      return h(
        "details",
        { open: words.length > 0 || opened.has(group.key), ontoggle: ({ target }) => words.length || opened[target.open ? "add" : "delete"](group.key) },
        h("summary", { "data-key": group.key }, capital(group.key), h("small", {}, entries.length)),
        entries.map((entry) => {
          const item = link(["entry", ...entry.place], h("span", { class: entry.is_edited && "edited" }, entry.name), entry.verdicts[0] && verdictMark(entry.verdicts[0]));
          return Object.assign(item, { ariaCurrent: item.hash === location.hash ? "page" : null });
        }),
        !words.length && group.noun && h("p", {}, button(`New ${group.noun}`, () => create(group)), judge && button("Judge them", () => go("ask", judge.name), { title: judge.question, "data-key": `judge ${group.key}` })),
      );
    });
    return shown.some(Boolean) ? shown : h("p", {}, "Nothing in the game has these words.");
  });

  const update = () => draw([store.contents.groups, search.value.trim()]);
  search.oninput = update;
  search.onkeydown = (event) => void (event.key === "Enter" && groups.querySelector("details[open] a")?.click());
  part.append(search, groups);
  subscribe(update);
}
