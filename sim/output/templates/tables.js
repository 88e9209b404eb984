// Lets a reader sort, filter and copy each table, and shows the row that a link leads to.
for (const table of document.querySelectorAll(".grid table:not([data-ready])")) {
  table.dataset.ready = "";
  const rows = [...table.tBodies[0].rows];
  const headings = [...table.querySelectorAll("thead th")];
  const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  const tools = add(table.closest(".grid"), "div", { className: "tools" });
  table.closest(".grid").prepend(tools);

  // A heading sorts its table: upward, then downward, then as it came. Blanks always come last.
  const words = new Intl.Collator(undefined, { numeric: true });
  (rows.length > 2 ? headings : []).forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    const keyOf = (row) => {
      const { dataset, textContent } = row.cells[column];
      return "value" in dataset ? Number(dataset.value) : textContent || null;
    };
    button.onclick = () => {
      const order = { null: "ascending", ascending: "descending" }[heading.getAttribute("aria-sort")];
      for (const other of headings) other.removeAttribute("aria-sort");
      if (order) heading.setAttribute("aria-sort", order);
      const compare = (a, b) => {
        if (a === null || b === null) return (a === null) - (b === null);
        const lead = typeof a === "number" && typeof b === "number" ? a - b : words.compare(a, b);
        return order === "ascending" ? lead : -lead;
      };
      table.tBodies[0].append(...(order ? rows.toSorted((a, b) => compare(keyOf(a), keyOf(b))) : rows));
    };
  });

  // A long table scrolls within itself, and keeps the rows that have every word typed. A number must match whole.
  if (rows.length > 24) {
    table.parentElement.classList.add("long");
    table.parentElement.tabIndex = 0;
    const filter = add(tools, "input", { type: "search", placeholder: "Filter the rows", ariaLabel: `Filter: ${table.caption.textContent}` });
    const count = add(tools, "span", { textContent: `${rows.length} rows`, role: "status" });
    filter.oninput = () => {
      const wanted = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
      for (const row of rows) {
        const texts = [...row.cells].map((cell) => cell.textContent.trim().toLowerCase());
        const has = (word) => texts.some((text) => (/^\d+$/.test(word) ? text.split(/[\s@]/).includes(word) : text.includes(word)));
        row.hidden = !wanted.every(has);
      }
      count.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
    };
  }

  const shown = () => [...table.rows].filter((row) => !row.hidden).map((row) => [...row.cells]);
  const textOf = (node) => node.textContent.trim().replace(/\s+/g, " ");
  const forms = {
    // An interval gets columns of its own, so that the figures paste as numbers. Text never pastes as a formula.
    "Copy for a spreadsheet"() {
      const lines = shown();
      const boundsOf = (cell) => cell.querySelector("small")?.textContent.match(/^\((\S+) to (\S+)\)$/)?.slice(1);
      const bounded = lines[0]?.map((_, column) => lines.some((cells) => boundsOf(cells[column])));
      const safe = (text) => (/^[=+\-@"]/.test(text) && !/^[+-]?[\d.,]+%?$/.test(text) ? `'${text}` : text);
      const parts = (cell, column) => {
        if (!bounded[column]) return [textOf(cell)];
        if (cell.tagName === "TH") return [textOf(cell), "low", "high"];
        return boundsOf(cell) ? [textOf(cell.firstChild), ...boundsOf(cell)] : [textOf(cell), "", ""];
      };
      return lines.map((cells) => cells.flatMap(parts).map(safe).join("\t")).join("\n");
    },
    "Copy as Markdown"() {
      const escape = (cell) => textOf(cell).replace(/[\\`*[\]<>|#$~&!]|\b_|_\b/g, "\\$&");
      const lines = shown().map((cells) => cells.map(escape));
      if (!headings.length) lines.unshift(lines[0].map(() => ""));
      lines.splice(1, 0, lines[0].map((_, column) => (headings[column]?.matches(".number") ? "--:" : "---")));
      return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
    },
  };
  for (const [label, write] of Object.entries(forms)) {
    const button = add(tools, "button", { textContent: label });
    button.onclick = () => {
      // The newer clipboard is missing from a page that is served without https.
      const fill = (event) => (event.clipboardData.setData("text/plain", `${write()}\n`), event.preventDefault());
      document.addEventListener("copy", fill, { once: true });
      button.textContent = document.execCommand("copy") ? "Copied" : "The browser would not copy";
      setTimeout(() => (button.textContent = label), 1500);
    };
  }
}

onhashchange = () => {
  const row = document.getElementById(location.hash.slice(1));
  for (let fold = row?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  row?.scrollIntoView({ block: "center" });
};
addEventListener("load", onhashchange);
