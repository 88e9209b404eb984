// Opening another game, and mending files that can no longer be read.

import { actionForm, go, h, labelled, show } from "./dom.js";
import { api, store } from "./store.js";

async function open(request) {
  await api("open", request);
  store.unapplied.clear();
  go();
}

export function gamesPage() {
  const [name, folder] = [h("input", { type: "text", value: "my-game", required: true }), h("input", { type: "text", required: true })];
  const source = h("select", {}, h("option", { value: "starter" }, "The starter game: eight invented builds"), h("option", { value: "d20" }, "The d20 game: fifth-edition combat"));
  const page = h(
    "div",
    { class: "question" },
    h("h1", {}, "Games"),
    h("p", { class: "muted" }, "Each game keeps its own pending edits and pins."),
    h("h2", {}, "Start a game of your own"),
    actionForm("Create and open", () => open({ folder: name.value, copy_of: source.value }), labelled("Start from", source), labelled("A name for its folder", name, h("small", {}, `The folder is made in ${store.contents.started_in}.`))),
    h("h2", {}, "Open a game"),
    actionForm("Open", () => open({ folder: folder.value }), labelled("Its folder or file", folder, h("small", {}, "Paste the whole path, or type the name of a folder that you made here."))),
  );
  return [page];
}

export function filesPage() {
  const editors = h("div");
  const draw = async () => {
    const { files } = await api("broken_files");
    if (!store.state.file_problem) return void go();
    const forms = files.map(({ file, text }) => {
      const box = h("textarea", { rows: 24, value: text, spellcheck: "false", wrap: "off", autofocus: true });
      const line = Number(store.state.file_problem.split(`${file}:`)[1].match(/^\d+/));
      const start = text.split("\n").slice(0, Math.max(0, line - 1)).join("\n").length + 1;
      setTimeout(() => (box.setSelectionRange(start, text.indexOf("\n", start)), box.focus(), (box.scrollTop = (box.scrollHeight * (line - 8)) / text.split("\n").length)));
      return actionForm("Save this file", () => api("mend_file", { name: file, before: text, after: box.value }).then(draw), labelled(file, box));
    });
    show(editors, forms.length ? forms : h("p", {}, "Mend the file in the program that made it. The lab reads it again as soon as you save."));
  };
  draw();
  return [h("div", {}, h("h1", {}, "Mend the game's files"), editors)];
}
