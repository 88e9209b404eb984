// The form of an entry, made from the fields that forms.py describes. It knows no key by name.
// Each field gets its value and a `set` function. A key whose value is undefined has a box, but is not in the game.

import { button, h, suggesting } from "./dom.js";
import { store } from "./store.js";

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)$/;
export const listOf = (value) => (value === undefined ? [] : Array.isArray(value) ? value : [value]);

// Text that is no number is sent as it is, and the server says what is wrong with it.
const read = (field, text) => (text.trim() === "" ? undefined : field.takes_numbers && NUMBER.test(text.trim()) ? Number(text) : text.trim());
const wordsFor = (field, key) => [...field.words, ...(store.contents.names[key === "like" ? field.section : field.names] ?? [])];
const breakable = (key) => key.split(/(?<=_)/).map((part) => [part, h("wbr")]);
const brief = (value) => (typeof value === "object" ? JSON.stringify(value).replace(/[\]["{}]/g, "").replace(/[,:]/g, "$& ") : String(value));
const startOf = (field) => ({ flag: true, list: [field.item && startOf(field.item)], table: {}, map: {} })[field.kind];

// `form.redraw(path)` draws the form again after a key or an item is added or removed, and focuses that path.
export function fieldOf(field, value, set, path, form) {
  return KINDS[field.kind](field, value, set, path, form);
}

const attributesOf = (path, form) => ({ "data-key": path, "aria-label": path.slice(form.path.length + 1) || path });

const KINDS = {
  flag: (field, value, set, path, form) => h("input", { type: "checkbox", checked: value === true, ...attributesOf(path, form), onchange: ({ target }) => set(target.checked) }),

  value(field, value, set, path, form) {
    const attributes = attributesOf(path, form);
    if (field.only_words) {
      const options = [...new Set(["", ...field.words, value ?? ""])].map((word) => h("option", { value: word, selected: word === value }, word || `(${field.usual || "none"})`));
      return h("select", { ...attributes, onchange: ({ target }) => set(target.value || undefined) }, options);
    }
    const words = wordsFor({ ...field, section: form.section }, path.split(".").at(-1));
    const [box, list] = suggesting({ ...attributes, value: value ?? "", placeholder: field.usual, "data-formula": field.is_formula }, words);
    box.oninput = () => set(read(field, box.value));
    box.onkeydown = (event) => {
      const step = { ArrowUp: 1, ArrowDown: -1 }[event.key] * (path.endsWith("seconds") ? 0.25 : 1);
      if (!step || !field.takes_numbers || !NUMBER.test(box.value)) return;
      event.preventDefault();
      set((box.value = Number((Number(box.value) + step).toFixed(6))));
    };
    return [box, list, field.is_formula && h("div", { class: "odds" })];
  },

  values(field, value, set, path, form) {
    const text = listOf(value).join(", ");
    const box = h("textarea", { ...attributesOf(path, form), rows: 1 + Math.floor(text.length / 40), value: text, spellcheck: "false", placeholder: field.is_pair ? "two values, with a comma" : "with commas between" });
    box.oninput = () => {
      const items = box.value.split(/\n|,(?![^(){}]*[)}])/).map((each) => read(field, each)).filter((each) => each !== undefined);
      set(field.is_pair && items.length <= Number(field.may_be_lone) ? items[0] : items);
    };
    const add = ({ target }) => ((box.value = [box.value.replace(/[,\s]+$/, ""), target.value].filter(Boolean).join(", ")), box.oninput());
    return [box, menu("Add…", `Add to ${path}`, wordsFor(field).map((word) => [word]), add)];
  },

  list(field, value, set, path, form) {
    const items = [...listOf(value)];
    const reshape = (change, focus) => (change(), set(items), form.redraw(focus));
    const rows = items.map((item, index) =>
      h(
        "li",
        { "data-path": `${path}.${index}` },
        fieldOf(field.item, item, (next) => ((items[index] = next), set(items)), `${path}.${index}`, form),
        h("div", { class: "item-tools" },
          index > 0 && button("Move up", () => reshape(() => items.splice(index - 1, 2, items[index], items[index - 1]), `${path}.${index - 1}`), { "data-key": `up ${path}.${index}` }),
          button("Remove", () => reshape(() => items.splice(index, 1), path), { "aria-label": `Remove ${path}.${index}` })),
      ),
    );
    return [h("ol", {}, rows), button("Add an item", () => reshape(() => items.push(startOf(field.item) ?? []), `${path}.${items.length}`), { "aria-label": `Add an item to ${path}` })];
  },

  table(field, value, set, path, form) {
    const fields = store.contents.forms.models[field.model];
    const own = typeof value === "string" && field.short ? { [field.short]: value } : { ...value };
    const write = () => set(field.short && Object.keys(own).join() === field.short ? (own[field.short] ?? {}) : own);
    const inherited = path === form.path ? form.inherited : {};
    const keys = [...new Set([...Object.keys(own), ...(own.like ? [] : field.required)])];
    const rows = keys.map((key) => row(key, fields[key] ?? { kind: "value", words: [], takes_numbers: true }, own, write, path, form));
    const copy = (key, start) => ((own[key] = start), write(), form.redraw(`${path}.${key}`));
    const borrowed = Object.entries(inherited).filter(([key]) => !keys.includes(key)).map(([key, each]) =>
      h("div", { class: "row inherited" }, h("span", { class: "key" }, breakable(key)), h("span", { title: `As in ${own.like}` }, brief(each)), button("Change", () => copy(key, structuredClone(each)), { "aria-label": `Change ${key}` })));
    const unused = Object.entries(fields).filter(([key]) => !keys.includes(key)).sort(([a], [b]) => a.localeCompare(b));
    return h("div", { class: "table" }, rows, borrowed, menu("Add a key…", `Add a key to ${path}`, unused.map(([key, each]) => [key, each.help]), ({ target }) => copy(target.value, startOf(fields[target.value]))));
  },

  map(field, value, set, path, form) {
    const own = { ...value };
    const [box, list] = suggesting({ placeholder: "a name", "aria-label": `A name to add to ${path}`, "data-key": `${path}.` }, store.contents.names[field.names]);
    const add = () => box.value.trim() && ((own[box.value.trim()] ??= startOf(field.item)), set(own), form.redraw(`${path}.${box.value.trim()}`));
    box.onkeydown = (event) => void (event.key === "Enter" && add());
    return h("div", { class: "table" }, Object.keys(own).map((key) => row(key, field.item, own, () => set(own), path, form)), h("div", { class: "adding" }, box, list, button("Add", add)));
  },
};

function row(key, field, own, write, parent, form) {
  const path = `${parent}.${key}`;
  return h(
    "div",
    { class: `row ${field.kind}-row ${field.kind.startsWith("value") && String(own[key]).length > 17 ? "long" : ""}`, "data-path": path },
    h("span", { class: "key", title: field.help }, breakable(key)),
    h("div", { class: "control" }, fieldOf(field, own[key], (next) => ((own[key] = next), write()), path, form), field.help && h("small", { class: "help" }, field.help)),
    button("×", () => (delete own[key], write(), form.redraw(parent)), { class: "remove", "aria-label": `Remove ${path}` }),
  );
}

// The arrow keys only move through the choices. Enter or a click takes one.
function menu(prompt, label, choices, take) {
  if (!choices.length) return null;
  const options = choices.map(([value, help]) => h("option", { value }, help ? `${value}: ${help.slice(0, 60)}` : value));
  const select = h("select", { class: "menu", "aria-label": label }, h("option", { value: "" }, prompt), options);
  let isBrowsing = false;
  const choose = () => select.value && (take({ target: select }), (select.value = ""));
  select.onkeydown = (event) => {
    if (event.key === "Enter" && select.value) return event.preventDefault(), choose();
    isBrowsing = true;
    setTimeout(() => (isBrowsing = false)); // a closed list changes at once, and an open one only when a choice is taken
  };
  select.onchange = () => isBrowsing || choose();
  select.onblur = () => (select.value = "");
  return select;
}

// Shows each problem under the deepest field that its path leads to, and returns those that have no field.
export function markProblems(element, problems) {
  for (const old of element.querySelectorAll(".problem")) old.remove();
  for (const old of element.querySelectorAll("[aria-invalid]")) old.ariaInvalid = null;
  return problems.filter(({ path, message }) => {
    const place = [...element.querySelectorAll("[data-path]")].findLast((each) => `${path}.`.startsWith(`${each.dataset.path}.`));
    if (!place) return true;
    const rest = path.slice(place.dataset.path.length + 1);
    (place.querySelector(":scope > .control") ?? place).append(h("p", { class: "problem", role: "alert" }, /[a-z]/i.test(rest) && `${rest}: `, message));
    place.querySelector(":scope > .control > :is(input, textarea, select)")?.setAttribute("aria-invalid", "true");
  });
}
