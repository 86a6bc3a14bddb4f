// Sorting, filtering and folding the tables that Python wrote, and hiding their models.
import { all, make } from "../dom.js";
import { linkDatasets } from "../frame/datasets.js";
import { count } from "../wording.js";
import { contentOf, exportMenu } from "./export.js";
import { spanStrips } from "./strips.js";

const MORE_ROWS = 100;
const SPARE_ROWS = 5; // So few are not worth folding.
const NATURAL = new Intl.Collator("en", { numeric: true });

/** Numbers come before text, and empty cells last in either direction. @param {Content} a @param {Content} b @param {number} direction */
function compare(a, b, direction) {
  const kindOf = (/** @type {Content} */ { numbers, text, remark }) =>
    numbers.length ? 0 : text === "–" || !(text || remark) ? 2 : 1;
  const order = a.numbers.length
    ? a.numbers[0] - b.numbers[0]
    : NATURAL.compare(a.text || a.remark, b.text || b.remark);
  return kindOf(a) - kindOf(b) || direction * order;
}

/** Means stay above the rows that are sorted and folded, and references below. @param {HTMLElement} row */
function placeOf({ classList }) {
  return Number(classList.contains("reference")) - Number(classList.contains("means"));
}

/** A filter looks at names and words, never at the digits of a value. @param {HTMLTableRowElement} row */
function wordsOf(row) {
  const contents = all("th, td.text", row).map(contentOf);
  return contents
    .map(({ text, numbers, remark }) => `${numbers.length ? "" : text}\n${numbers.length || !text ? remark : ""}`)
    .join("\n")
    .toLowerCase();
}

/** Intervals stand after their values wherever that fits. @param {HTMLElement} scroller */
function inlineIfRoomy(scroller) {
  let width = 0;
  const fit = () => {
    width = scroller.clientWidth;
    scroller.classList.add("inline");
    scroller.classList.toggle("inline", scroller.scrollWidth <= width);
  };
  new ResizeObserver(() => scroller.clientWidth !== width && requestAnimationFrame(fit)).observe(scroller);
  return fit;
}

/** @param {HTMLElement} box @param {Page} page */
export function enhanceTable(box, { report, store, signal }) {
  const table = box.querySelector("table");
  const heads = [...table.tHead.rows[0].cells];
  let rows = [...table.tBodies[0].rows];
  let limit = Number(box.dataset.shown);
  const [tally, meaning] = [
    make("span", { class: "note count", "aria-live": "polite" }),
    make("p", { class: "note meaning" }),
  ];
  const filter = make("input", { type: "search", placeholder: "Filter", "aria-label": "Filter rows", oninput: show });
  const more = make("button", { class: "more quiet", onclick: unfold });
  const fit = inlineIfRoomy(table.parentElement);

  function show() {
    const { hidden, model, classId } = store.state;
    const query = filter.value.trim().toLowerCase();
    const isHidden = (/** @type {HTMLElement} */ part) => hidden.includes(Number(part.dataset.model));
    const isChosen = (/** @type {HTMLElement} */ part) =>
      Number(part.dataset.model) === model || Number(part.dataset.class) === classId;
    for (const row of rows) {
      row.hidden = isHidden(row) || (query !== "" && !wordsOf(row).includes(query));
      row.classList.toggle("highlighted", isChosen(row));
    }
    for (const head of heads.filter(({ dataset }) => dataset.model)) {
      for (const cell of [head, ...rows.map((row) => row.cells[head.cellIndex])]) {
        cell.hidden = isHidden(head);
        cell.classList.toggle("highlighted", isChosen(head));
      }
    }
    const found = rows.filter((row) => !row.hidden && !placeOf(row));
    const folded = new Set(found.length > limit + SPARE_ROWS ? found.slice(limit).filter((row) => !isChosen(row)) : []);
    for (const row of rows) row.classList.toggle("folded", folded.has(row));
    more.hidden = !folded.size;
    more.textContent = folded.size > MORE_ROWS + SPARE_ROWS ? `Show ${MORE_ROWS} more` : "Show all";
    tally.textContent = folded.size ? `${count(found.length - folded.size)} of ${count(found.length)} rows.` : "";
    if (query && !found.length) tally.textContent = "No row matches.";
    tally.hidden = !tally.textContent;
    box.hidden = rows.every(isHidden);
    spanStrips(found.filter((row) => !folded.has(row)));
    fit();
  }

  function unfold() {
    limit += MORE_ROWS;
    show();
  }

  /** @param {HTMLTableCellElement} head */
  function sort(head) {
    const startsHigh = head.classList.contains("number") && head.cellIndex > 0;
    const isRising = head.hasAttribute("aria-sort") ? head.getAttribute("aria-sort") === "descending" : !startsHigh;
    for (const other of heads) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", isRising ? "ascending" : "descending");
    rows = rows
      .map((row) => ({
        row,
        place: placeOf(row),
        key: contentOf(row.cells[head.cellIndex]),
      }))
      .sort((a, b) => a.place - b.place || compare(a.key, b.key, isRising ? 1 : -1))
      .map(({ row }) => row);
    table.tBodies[0].append(...rows);
    show();
  }

  for (const head of heads.filter(({ tagName }) => tagName === "TH")) {
    // A finger or a keyboard cannot hover, so a heading with the focus has its meaning written out.
    const explain = () => meaning.replaceChildren(head.title && `${contentOf(head).text}: ${head.title}`);
    const button = make("button", { onclick: () => sort(head), onfocus: explain });
    if (head.querySelector("a")) button.ariaLabel = `Sort by ${contentOf(head).text}`;
    else button.append(...head.childNodes);
    head.append(button);
  }
  box.querySelector(".caption").after(...(rows.length > limit + SPARE_ROWS ? [filter] : []), exportMenu(box, report));
  table.parentElement.after(tally, more);
  box.append(meaning);
  addEventListener("beforeprint", () => spanStrips(rows), { signal }); // Folded rows are printed too.
  addEventListener("afterprint", show, { signal });
  linkDatasets(table);
  store.subscribe(box.querySelector("[data-class]") ? ["classId"] : ["hidden", "model"], show);
}
