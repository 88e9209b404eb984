// The page of one entry: its form, its TOML, and for an encounter its map. Each edit is sent as it is typed.

import { addressOf, button, capital, dialog, go, h, labelled, link, redrawing, same, show, suggesting, svg } from "./dom.js";
import { fieldOf, markProblems } from "./form.js";
import { verdictLine } from "./home.js";
import { encounterMap } from "./map.js";
import { api, entries, publish, store } from "./store.js";

const PAUSE = 200; // milliseconds without typing, after which an edit is sent

function tools(place, listed, isCore) {
  const [section, name] = place;
  const leave = (...steps) => (store.unapplied.delete(addressOf("entry", ...place)), go(...steps));
  const named = (action) => (typed) => api(action, { place, name: typed }).then((reply) => leave("entry", section, reply.name));
  const questions = store.contents.questions.filter((each) => each.fields[0]?.takes?.includes(section));
  const canPin = ["encounters", "adventures", "challenges"].includes(section);
  return [
    listed?.group.noun && h("p", { class: "links" },
      canPin && button("Pin it", () => api("pin", { party: name })),
      button("Copy", () => dialog("A name for the copy", "Copy", named("copy"), `${name}_2`)),
      !isCore && button("Rename", () => dialog("The new name. Whatever uses it will follow.", "Rename", named("rename"), name)),
      !isCore && button("Delete", () => dialog(`Delete ${name}? You can undo this.`, "Delete", () => api("delete", { place }).then(() => leave()))),
      questions.length > 0 && ["Ask:", questions.map((each) => Object.assign(link(["ask", each.name, name], each.name), { title: each.question }))]),
    listed?.verdicts.map((each) => h("p", { class: each.is_fault && !each.is_stale ? "notice" : "judged" }, verdictLine(each))),
  ];
}

function linksTo(label, places) {
  return places.length > 0 && h("p", { class: "links" }, h("strong", {}, label), places.map((place) => link(["entry", ...place], place[1])));
}

function oddsChart({ text, bars }) {
  const columns = bars.map((height, index) => svg("rect", { x: index, width: 0.85, y: 1 - height, height }));
  return [bars.length > 0 && svg("svg", { viewBox: `0 0 ${bars.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" }, columns), text];
}

export function entryPage(...place) {
  const [address, path] = [addressOf("entry", ...place), place.join(".")];
  const [head, general, fields, map, related, sample] = [h("div"), h("div", { role: "alert" }), h("div", { class: "fields" }), h("div"), h("div"), h("div", { class: "sample" })];
  const toml = h("textarea", { rows: 18, spellcheck: "false" });
  const drawHead = redrawing(head, ([listed, isCore]) => tools(place, listed, isCore));
  let entry = null; // as the server last gave it
  let value; // as the form has it
  let isOutdated = true; // the form must be drawn again
  let [problems, timer, typing, revision, user, edits] = [[], null, "", null, null, 0];

  function drawForm(focus) {
    const section = store.contents.forms.sections[place[0]];
    const form = { path, section: place[0], inherited: entry.inherited, redraw: drawForm };
    show(fields, h("div", { "data-path": typeof value !== "object" && path }, fieldOf(place[1] ? section.item : section, value, set, path, form)));
    const within = focus && ([...fields.querySelectorAll("[data-path]")].find((each) => each.dataset.path === focus) ?? fields);
    if (within) within.querySelector("input, textarea, select, button").focus();
    drawProblems();
  }

  function drawProblems() {
    const others = markProblems(fields, problems).map((each) => h("p", { class: "problem" }, each.path.length > path.length && `${each.path.slice(path.length + 1)}: `, each.message));
    show(general, others);
  }

  async function drawOdds() {
    const boxes = [...fields.querySelectorAll("[data-formula]")];
    const wanted = boxes.filter((box) => /[a-z(]/i.test(box.value));
    sample.hidden = !wanted.length || !user.value;
    const { odds } = sample.hidden ? { odds: [] } : await api("formula_odds", { formulas: wanted.map((box) => box.value), user: user.value }).catch((error) => ({ odds: wanted.map(() => ({ text: error.message, bars: [] })) }));
    for (const box of boxes) show(box.parentElement.querySelector(".odds"), odds[wanted.indexOf(box)] && oddsChart(odds[wanted.indexOf(box)]));
  }

  function drawAround() {
    if (document.activeElement !== toml) toml.value = entry.toml;
    show(related, linksTo("Uses", entry.uses), linksTo("Used by", entry.used_by), h("p", { class: "muted" }, `Saving puts it in ${entry.file}, where your comments are kept. A comment that you type here is not: use the key notes.`));
    if (entry.fighters && !problems.length) show(map, encounterMap({ ...entry.inherited, ...entry.value }, entry.fighters, (changes) => ((value = { ...value, ...changes }), drawForm(), send({ after: value }))));
    map.inert = problems.length > 0;
    drawOdds();
  }

  function later(request) {
    clearTimeout(timer);
    timer = setTimeout(() => send(request), PAUSE);
    if (!store.isTyping) (store.isTyping = true), publish();
  }

  function set(next) {
    value = next;
    later({ after: value, typing });
  }

  let sending = Promise.resolve();
  function send(request) {
    const number = ++edits;
    timer = null;
    sending = sending.then(async () => {
      const reply = await api("edit", { place, before: entry.value, ...request }).catch((error) => ({ problems: [{ path: "", message: error.message }] }));
      entry = reply.entry ?? entry;
      if (number < edits || timer) return; // a newer edit is on its way
      [problems, store.isTyping] = [reply.problems, false];
      if (problems.length) store.unapplied.set(address, { place, value, toml: request.toml });
      else store.unapplied.delete(address);
      if (reply.entry && "toml" in request) (value = structuredClone(entry.value)), drawForm();
      fields.inert = problems.length > 0 && "toml" in request; // an edit of the form would discard the text
      const lacking = problems.map((each) => each.path.slice(path.length + 1)).filter((key) => /^\w+$/.test(key) && !fields.inert && !(key in Object(value)));
      if (lacking.length) (value = { ...value, ...Object.fromEntries(lacking.map((key) => [key, undefined])) }), drawForm();
      drawProblems();
      drawAround();
      if (problems.length && document.activeElement !== toml) toml.value = request.toml ?? reply.toml ?? "";
      publish();
    });
  }

  // After an undo, or an edit of the files, the page shows the entry as it then is.
  async function load() {
    const [number, fresh] = [edits, await api("entry", { place }).catch((error) => void show(general, h("p", { class: "problem" }, error.message)))];
    const unapplied = store.unapplied.get(address);
    if (!fresh || number < edits || (entry && (store.isTyping || unapplied))) return;
    const isNew = isOutdated || !same([fresh.value, fresh.inherited], [entry.value, entry.inherited]);
    [entry, isOutdated] = [fresh, false];
    page.classList.toggle("missing", fresh.value === null && !unapplied);
    if (!user) {
      const box = suggesting({ value: fresh.user, onchange: drawOdds }, store.contents.names.characters);
      user = box[0];
      show(sample, labelled("Formulas are worked out for", box));
    }
    if (isNew) (value = structuredClone(unapplied?.value ?? fresh.value ?? undefined)), (toml.value = fresh.toml), (fields.inert = false), drawForm(), drawAround();
    if (unapplied) send(unapplied.toml ? { toml: unapplied.toml } : { after: value });
    update();
  }

  function update() {
    const listed = entries().find((each) => same(each.place, place));
    kind.textContent = listed?.group.noun ? capital(listed.group.noun) : "";
    drawHead([listed && { ...listed, group: { noun: listed.group.noun } }, entry?.is_core]);
    giveUp.hidden = !store.unapplied.has(address);
    const isGivenUp = problems.length > 0 && !store.unapplied.has(address) && !store.isTyping;
    if (isGivenUp) [problems, isOutdated] = [[], true];
    if (revision !== (revision = store.state.revision) || isGivenUp) load();
  }

  const kind = h("small");
  const giveUp = h("p", { class: "notice" }, "This edit has an error, so it is not applied yet. ", button("Give it up", () => (store.unapplied.delete(address), publish())));
  const page = h(
    "div",
    { class: "entry" },
    h("h1", {}, place[1] ?? capital(place[0]), " ", kind),
    h("p", { class: "absent" }, "The game has no such entry. It may have been renamed or deleted."),
    h("div", { class: "present" }, head, map, h("div", { class: "editors" }, h("div", {}, fields, general, giveUp), h("div", { class: "beside" }, labelled("The same, as TOML", toml), sample, related))),
  );
  page.addEventListener("focusin", () => (typing = `${path} ${performance.now()}`));
  toml.oninput = () => later({ toml: toml.value, typing });
  return [page, update];
}
