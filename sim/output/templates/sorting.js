// A heading sorts its table: upward, then downward, then as it came. Blanks always come last.
for (const table of document.querySelectorAll(".grid table:not([data-ready])")) {
  table.dataset.ready = "";
  const rows = [...table.tBodies[0].rows];
  const headings = rows.length > 2 ? [...table.querySelectorAll("thead th")] : [];
  const words = new Intl.Collator(undefined, { numeric: true });
  headings.forEach((heading, column) => {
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
}
