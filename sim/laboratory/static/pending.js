// The pending edits: dropping one, settling a clash with the files, and saving them.

import { actionForm, button, dialog, h, labelled, link, redrawing } from "./dom.js";
import { api, store } from "./store.js";

export function pendingPage() {
  const [list, outcome] = [h("div"), h("p", { role: "status" })];
  const name = h("input", { type: "text", value: "lab" });
  const act = (action, body) =>
    api(action, body).then(
      (reply) => (Object.assign(outcome, { textContent: reply.message ?? "", className: "done" }), reply),
      (error) => void Object.assign(outcome, { textContent: error.message, className: "problem" }),
    );

  async function savePatch() {
    if (!(await act("save_patch", { name: name.value }))?.exists) return;
    dialog(`There is already a patch called ${name.value}. Replace it?`, "Replace it", () => act("save_patch", { name: name.value, replace: true }));
  }

  function row({ place, path, before, after, cell, old_name: oldName, in_files: inFiles }) {
    const choice = (label, action, body) => button(label, () => act(action, body), { "aria-label": `${label}: ${path}`, "data-key": `${label} ${path}` });
    const page = store.contents.groups.some((group) => group.section === place[0]) ? place.slice(0, 2) : place.slice(0, 1);
    const drop = oldName ? choice("Drop", "rename", { place, name: oldName }) : choice(inFiles ? "Keep the file's" : "Drop", "drop", { place });
    return h(
      "tr",
      { class: inFiles && "clash" },
      h("td", {}, link(["entry", ...page], path), cell && h("small", {}, cell)),
      h("td", {}, before, inFiles && h("strong", {}, `The file now has ${inFiles}`)),
      h("td", {}, after),
      h("td", {}, inFiles && choice("Keep mine", "insist", { place }), drop),
    );
  }

  const draw = redrawing(list, ([rows, whyNot]) => {
    if (!rows.length) return h("p", {}, "There are no pending edits. The game here is the game in its files.");
    return [
      h("table", { class: "pending" }, h("tr", {}, ["Value", "Before", "After", ""].map((text) => h("th", { scope: "col" }, text))), rows.map(row)),
      h("p", {}, button("Save into the game's files", () => act("save"), { class: "primary", disabled: Boolean(whyNot) }), button("Drop all", () => act("drop"))),
      h("p", { class: "muted" }, whyNot || "Saving keeps your comments and layout. After it, these edits can no longer be undone here."),
      h("h2", {}, "Or save them as a patch"),
      h("p", { class: "muted" }, "A patch is a small file of changes, which leaves the game's files as they are."),
      actionForm("Save as a patch", savePatch, labelled("The patch's name", name)),
    ];
  });
  return [h("div", {}, h("h1", {}, "Pending edits"), outcome, list), () => draw([store.contents.pending, store.contents.why_not_in_files])];
}
