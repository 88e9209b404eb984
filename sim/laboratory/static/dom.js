// Builds elements. Strings always become text, so nothing that a designer writes is read as HTML.

const SVG = "http://www.w3.org/2000/svg";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on") || name === "value") element[name] = value ?? "";
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);
export const button = (label, onclick, attributes) => h("button", { type: "button", "data-key": label, onclick, ...attributes }, label);
export const addressOf = (...steps) => `#/${steps.map(encodeURIComponent).join("/")}`;
export const link = (steps, ...children) => h("a", { href: addressOf(...steps), "data-key": addressOf(...steps) }, children);
export const go = (...steps) => (location.hash = addressOf(...steps));
export const capital = (text) => text[0].toUpperCase() + text.slice(1).replaceAll("_", " ");
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

// Replaces what is in a part of the page. The focus goes back to the element with the same data-key.
export function show(part, ...children) {
  const key = part.contains(document.activeElement) && document.activeElement.dataset.key;
  part.replaceChildren(...present(children));
  if (key) (part.querySelector(`[data-key="${CSS.escape(key)}"]`) ?? document.querySelector("main")).focus({ preventScroll: true });
}

// A function that shows `draw(data)` in the part, whenever the data differ from the last time.
export function redrawing(part, draw) {
  let last;
  return (data) => {
    if (last !== (last = JSON.stringify(data))) show(part, draw(data));
  };
}

let lists = 0;

// A text box, followed by the list of words that it suggests.
export function suggesting(attributes, words) {
  const id = words?.length && `list-${++lists}`;
  const box = h("input", { type: "text", autocomplete: "off", spellcheck: "false", list: id || null, ...attributes });
  return [box, id ? h("datalist", { id }, words.map((value) => h("option", { value }))) : null];
}

export const labelled = (text, ...controls) => h("label", { class: "labelled" }, h("span", {}, text), controls);

// A form that runs `act`, and shows the message that it returns or the error that it throws.
export function actionForm(label, act, ...children) {
  const outcome = h("p", { role: "status" });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      Object.assign(outcome, { textContent: (await act()) ?? "", className: "done" });
    } catch (error) {
      Object.assign(outcome, { textContent: error.message, className: "problem" });
    }
  };
  return h("form", { onsubmit }, children, h("button", { class: "primary" }, label), outcome);
}

// Asks before acting. With a `name`, it asks for a name too. It stays open while `act` throws.
export function dialog(question, label, act, name = null) {
  const box = name !== null && h("input", { type: "text", value: name, autocomplete: "off" });
  const form = actionForm(label, () => act(box.value).then(() => element.close()), box ? labelled(question, box) : h("p", {}, question));
  form.querySelector("button").after(button("Cancel", () => element.close()));
  const element = h("dialog", { "aria-label": question, onclose: () => element.remove() }, form);
  document.body.append(element);
  element.showModal();
  if (box) box.select();
}

export function commandLine(line) {
  const copy = button("Copy", () => navigator.clipboard.writeText(line).then(() => (copy.textContent = "Copied")));
  return line && h("div", { class: "command" }, h("code", {}, line), copy);
}
