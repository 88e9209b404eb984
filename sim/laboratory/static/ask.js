// The questions: a form for each command, made from its declaration, and the page of an answer.

import { actionForm, button, capital, commandLine, dialog, go, h, labelled, link, redrawing, suggesting } from "./dom.js";
import { api, store } from "./store.js";

const typed = new Map(); // what was last typed in each form

export async function ask(request) {
  const { number, question } = await api("ask", request);
  if (question) dialog(question, "Replace it", () => ask({ ...request, replace: true }));
  else go("answer", number);
}

// For a click, which has no form in which to show a refusal.
export const askNow = (request) => ask(request).catch((error) => dialog(error.message, "Try again", () => ask(request)));

export function questionList() {
  return h("ul", { class: "questions" }, store.contents.questions.map((each) => h("li", {}, link(["ask", each.name], each.question, h("small", {}, each.name)))));
}

function controlFor(field, value) {
  if (field.option && !field.example) return [h("input", { type: "checkbox", checked: value === true })];
  const names = field.takes?.flatMap((section) => store.contents.names[section]);
  if (field.many && !names?.length) return [h("textarea", { rows: 2, value, required: field.required, placeholder: "one on each line", spellcheck: "false" })];
  return suggesting({ value, required: field.required }, names);
}

function wordsOf(field, control) {
  if (control.type === "checkbox") return control.checked ? [field.option] : [];
  const values = control.value.split("\n").map((each) => each.trim()).filter(Boolean);
  return values.map((value) => (field.option ? `${field.option}=${value}` : value));
}

export function askPage(name, subject) {
  const question = store.contents.questions.find((each) => each.name === name);
  if (!question) return [h("div", {}, h("h1", {}, "Ask a question"), questionList(), earlierAnswers())];
  const last = typed.get(name) ?? [];
  const controls = question.fields.map((field, index) => controlFor(field, subject ? (index ? "" : subject) : (last[index] ?? field.usual ?? "")));
  const rows = question.fields.map((field, index) => labelled(capital(field.label), controls[index], h("small", {}, field.help)));
  const isMain = (index) => !question.fields[index].option || ["--vary", "--win-rate", "--levels", "--level", "--for"].includes(question.fields[index].option);
  const run = () => {
    typed.set(name, controls.map(([control]) => (control.type === "checkbox" ? control.checked : control.value)));
    return ask({ words: [name, ...question.fields.flatMap((field, index) => wordsOf(field, controls[index][0]))] });
  };
  const more = rows.filter((_, index) => !isMain(index));
  const isOpen = last.some((value, index) => value && !isMain(index)) && !subject;
  const form = actionForm("Ask", run, rows.filter((_, index) => isMain(index)), more.length > 0 && h("details", { open: isOpen }, h("summary", {}, "More options"), more));
  form.querySelector("input, textarea, button").autofocus = true;
  const about = `This is sim ${name}, on the game with your pending edits. A box that you leave empty has the value in brackets.`;
  return [h("div", { class: "question" }, h("h1", {}, question.question), h("p", { class: "muted" }, about), form, earlierAnswers())];
}

function earlierAnswers() {
  const items = store.state.answers.toReversed().map((each) => h("li", {}, link(["answer", each.number], each.title), each.is_running ? " (working)" : each.is_stale && " (before your latest edit)"));
  return items.length > 0 && [h("h2", {}, "Earlier answers"), h("ul", { class: "rows" }, items)];
}

// The answer's own page. Its cells that name a command become buttons, as from a matrix to one duel.
function frameOf(number) {
  const frame = h("iframe", { src: `/answers/${number}/answer`, title: "The answer" });
  frame.onload = () => {
    const { body } = frame.contentDocument;
    new frame.contentWindow.ResizeObserver(() => (frame.style.height = `${body.offsetHeight + 40}px`)).observe(body);
    for (const cell of body.querySelectorAll("[data-command]")) {
      const open = () => askNow({ line: cell.dataset.command });
      if (cell.textContent === cell.dataset.command) cell.textContent = cell.dataset.command.startsWith("sim replay") ? "Watch this fight" : "Run this";
      Object.assign(cell, { onclick: open, onkeydown: (event) => void (event.key === "Enter" && open()), tabIndex: 0, title: cell.dataset.command });
    }
    if (document.activeElement.matches("main")) body.querySelector(".player")?.focus({ preventScroll: true });
  };
  return frame;
}

export function answerPage(text) {
  const number = Number(text);
  const [top, progress, body] = [h("div"), h("div"), h("div")];
  const drawTop = redrawing(top, (answer) => {
    if (!answer) return [h("h1", {}, "This answer is no longer kept"), link(["ask"], "Ask a question")];
    const downloads = answer.endings.map((ending) => h("a", { href: `/downloads/${number}${ending}`, download: true }, ending));
    return [
      h("h1", {}, answer.title),
      answer.is_stale && h("p", { class: "notice", role: "status" }, "These figures are out of date: they are for another version of the game than the one that you have now. ", link(["ask", answer.command], "Ask again")),
      answer.problem && h("p", { class: "problem", role: "alert" }, answer.problem),
      answer.is_running && button("Cancel", () => api("cancel", { number })),
      answer.values.length > 0 && !answer.is_stale && actionForm("Add these to my edits", () => api("adopt", { number }).then(() => void go("pending")), h("pre", {}, answer.values.join("\n"))),
      answer.pages.length > 0 && h("p", {}, h("a", { href: `/answers/${number}/${answer.pages[0]}`, target: "_blank", class: "primary" }, "Open the report")),
      commandLine(answer.line),
      h("p", { class: "links" }, link(["ask", answer.command], "Change the question"), downloads.length > 0 && ["Download as", downloads]),
    ];
  });
  const update = () => {
    const answer = store.state.answers.find((each) => each.number === number);
    drawTop(answer ? { ...answer, progress: null, share: null } : null);
    if (answer?.is_running && !progress.firstChild) progress.append(h("progress", { "aria-label": "Progress" }), h("p", { class: "muted" }));
    if (!answer?.is_running) progress.replaceChildren();
    else if (answer.share === null) progress.lastChild.textContent = answer.progress || "Working…";
    else [progress.firstChild.value, progress.lastChild.textContent] = [answer.share, answer.progress];
    if (answer?.endings.length && !body.firstChild) body.append(frameOf(number));
    body.className = answer?.is_stale ? "stale" : "";
  };
  return [h("div", {}, top, progress, body), update];
}
