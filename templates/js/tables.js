// Sorting, filtering and copying the tables that Python wrote.
import { copyButtons } from "./copy.js";
import { count, make } from "./dom.js";
import { models, onModels } from "./models.js";

const PAGE_ROWS = 100;
const NATURAL = new Intl.Collator("en", { numeric: true });

function sortKey(cell, isName) {
  const text = cell.textContent.trim();
  const number = Number.parseFloat(text.replace("−", "-").replace(/[,<]/g, ""));
  return isName || (Number.isNaN(number) && cell.classList.contains("text")) ? text : number;
}

function byKey(a, b, direction) {
  if (Number.isNaN(a) || Number.isNaN(b)) return Number.isNaN(a) - Number.isNaN(b);
  if (typeof a !== typeof b) return direction * (typeof a === "number" ? -1 : 1);
  return direction * (typeof a === "number" ? a - b : NATURAL.compare(a, b));
}

export function enhanceTable(box) {
  const { tHead, tBodies } = box.querySelector("table");
  const [head, body] = [tHead.rows[0], tBodies[0]];
  let rows = [...body.rows];
  let [limit, query] = [Number(box.dataset.shown ?? Infinity), ""];
  const matching = () => rows.filter((row) => !models.hidden.has(Number(row.dataset.model)) && (!query || row.textContent.toLowerCase().includes(query)));
  const more = make("button", { class: "more", hidden: "", onclick: () => show(limit + PAGE_ROWS) }, "Show more");

  function show(most = limit) {
    limit = most;
    const found = matching();
    const shown = new Set(found.filter((row, at) => at < limit || Number(row.dataset.model) === models.highlighted));
    for (const row of rows) {
      row.hidden = !shown.has(row);
      row.classList.toggle("highlighted", Number(row.dataset.model) === models.highlighted);
    }
    more.hidden = shown.size === found.length;
    box.querySelector(".count").textContent = shown.size < rows.length ? `${count(shown.size)} of ${count(rows.length)} rows.` : "";
  }

  function sort(heading) {
    const isName = heading.classList.contains("name");
    const opening = heading.classList.contains("number") && heading.cellIndex > 0 ? "descending" : "ascending";
    const order = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")] ?? opening;
    for (const other of head.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order);
    const keyed = rows.map((row) => ({ row, quiet: row.classList.contains("quiet"), key: sortKey(row.cells[heading.cellIndex], isName) }));
    rows = keyed.sort((a, b) => a.quiet - b.quiet || byKey(a.key, b.key, order === "ascending" ? 1 : -1)).map(({ row }) => row);
    body.append(...rows);
    show();
  }

  for (const heading of rows.length > 1 ? head.querySelectorAll("th") : []) {
    heading.append(make("button", { onclick: () => sort(heading) }, ...heading.childNodes));
  }
  const filter = make("input", { type: "search", placeholder: "Filter", "aria-label": "Filter rows" });
  filter.addEventListener("input", () => {
    query = filter.value.trim().toLowerCase();
    show();
  });
  const tools = make("span", { class: "tools" }, ...(rows.length > 10 ? [filter] : []), ...copyButtons(() => [head, matching()]));
  box.querySelector(".caption").after(tools);
  box.querySelector(".scroll").after(more);
  more.hidden = rows.length <= limit;
  if (rows.some((row) => row.dataset.model)) onModels(() => show());
}
