// The dialog that every count of items opens. It filters, searches and sorts them, and saves them as CSV.

import { menu } from "../controls.js";
import { make } from "../dom.js";
import { rememberPlace } from "../frame/navigation.js";
import { shownOf, subjectOf } from "../state/choices.js";
import { count, counted } from "../wording.js";
import { select } from "./conditions.js";
import { asCsv, asGrid, asList } from "./listing.js";

/** @import { Selection } from "./conditions.js" */
/** @import { ItemTable } from "./table.js" */

const AT_ONCE = 100;
const MOST_MODELS = 5;

/** Null for an address that names what this report lacks. @param {Page} page @param {string | null} text */
function selectionOf({ items, report }, text) {
  try {
    return text === null ? null : select(items, report, JSON.parse(text));
  } catch {
    return null;
  }
}

/** The orders that are on offer, each a key by which items rise. @param {ItemTable} table @param {Selection} selection @param {number} model */
function ordersOf(table, { scoredClass, isSuspect }, model) {
  /** @type {Record<string, (at: number) => number>} */
  const orders = {};
  if (isSuspect) orders["most suspect"] = (at) => -table.suspects.get(at).suspicion;
  if (scoredClass !== undefined) {
    orders["highest score"] = (at) => -table.score(model, scoredClass, at);
    orders["lowest score"] = (at) => table.score(model, scoredClass, at);
  } else if (table.models.get(model)?.thousandths) {
    orders["most confident"] = (at) => -table.confidence(model, at);
    orders["least confident"] = (at) => table.confidence(model, at);
  }
  orders.row = (at) => table.data.rows[at];
  return orders;
}

/** Everything that is shown of an item, in lower case. @param {ItemTable} table @param {Model[]} models @param {number} at */
function wordsOf(table, models, at) {
  const { names, truth, slices } = table.data;
  const labels = [truth[at], ...models.map(({ id }) => table.said(id, at))].map((number) => names[number]);
  const rest = [...table.texts(at).map(([, text]) => text), ...slices.map(([, values, codes]) => values[codes[at]])];
  return [table.name(at), ...labels, ...rest].join("\n").toLowerCase();
}

/** How many there are, and what the page has no room for. @param {ItemTable} table @param {Selection} selection @param {number | undefined} total */
function extentOf(table, { places, isWhole }, total) {
  const bare = places.filter((at) => table.lacksContent(at)).length;
  const what = table.data.pictures.length ? "picture" : "text";
  const { weights } = table.data;
  const isCut = total === undefined ? !isWhole : places.length < total;
  const size = !isCut
    ? `${counted(places.length, "item")}${weights ? `, weighing ${count(places.reduce((sum, at) => sum + weights[at], 0))}` : ""}.`
    : total === undefined
      ? `${counted(places.length, "item")}, and there may be more that the page has no room for.`
      : `The page has room for ${count(places.length)} of these ${counted(total, "item")}.`;
  const lacking = bare
    ? ` ${count(bare)} ${bare === 1 ? "is" : "are"} listed without a ${what}, for lack of room.`
    : "";
  return size + lacking + (isCut || bare ? " --items writes every item to a file." : "");
}

/** @param {string} text */
function download(text) {
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  make("a", { href, download: "items.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {HTMLElement} main @param {Page} page */
export function itemBrowser(main, page) {
  const { items: table, report, store } = page;
  /** @type {Selection | null} */
  let selection = null;
  const fresh = () => ({ grade: "", truth: -1, order: "", limit: AT_ONCE });
  let chosen = fresh();
  let csv = () => "";

  const choose = (/** @type {Partial<typeof chosen>} */ change) => {
    chosen = { ...chosen, limit: AT_ONCE, ...change };
    show();
    if (!change.limit) listing.scrollTop = 0;
  };
  const search = make("input", { type: "search", placeholder: "Search", "aria-label": "Search the items" });
  search.addEventListener("input", () => choose({}));
  const grades = menu("Show", (/** @type {string} */ grade) => choose({ grade }));
  const truths = menu("Truth", (/** @type {number} */ truth) => choose({ truth }));
  const orders = menu("Order", (/** @type {string} */ order) => choose({ order }));
  const more = make("button", { class: "more", onclick: () => choose({ limit: chosen.limit + AT_ONCE }) });
  const [title, extent, note] = [
    make("h2", { id: "items-title" }),
    make("p", { class: "lead" }),
    make("p", { class: "note" }),
  ];
  const tally = make("span", { class: "note", "aria-live": "polite" });
  const listing = make("div", { class: "listing", tabindex: 0, role: "group", "aria-label": "The items" });
  const save = make("button", { onclick: () => download(csv()) }, "Download CSV");
  /** @type {HTMLDialogElement} */
  const dialog = make(
    "dialog",
    { class: "browser", "aria-labelledby": "items-title", closedby: "any", onclose: () => store.set({ items: null }) },
    make("header", {}, title, make("button", { onclick: () => dialog.close() }, "Close")),
    extent,
    make("div", { class: "controls" }, search, grades.element, truths.element, orders.element, save, tally),
    listing,
    note,
  );

  function show() {
    const held = table.data.models.map(({ model }) => model);
    const wanted = [...selection.models, subjectOf(held, store.state), ...shownOf(held, store.state)];
    const every = [...new Set(wanted)]
      .filter((id) => held.includes(id))
      .map((id) => report.models.find((own) => own.id === id));
    const [models, subject] = [every.slice(0, MOST_MODELS), every[0]];
    const keys = ordersOf(table, selection, subject?.id);
    const order = chosen.order || Object.keys(keys)[0];
    const query = search.value.trim().toLowerCase();
    const gradeOf = (/** @type {number} */ at) => String(table.isRight(subject?.id, at));
    const places = selection.places
      .filter(
        (at) =>
          (!chosen.grade || gradeOf(at) === chosen.grade) &&
          (chosen.truth < 0 || table.hasClass(table.data.truth[at], chosen.truth)),
      )
      .filter((at) => !query || wordsOf(table, models, at).includes(query))
      .map((at) => ({ at, key: keys[order](at), isBare: Number(table.lacksContent(at)) }))
      .sort((a, b) => a.isBare - b.isBare || a.key - b.key || a.at - b.at)
      .map(({ at }) => at);

    const isMixed = new Set(selection.places.map(gradeOf)).size > 1;
    /** @type {[string, string][]} */
    const gradeChoices = [
      ["false", `where ${subject?.label} is wrong`],
      ["true", `where ${subject?.label} is right`],
    ];
    grades.show([["", "all"], ...(isMixed ? gradeChoices : [])], chosen.grade);
    const numbers = new Set(selection.places.map((at) => table.data.truth[at]));
    const classes = new Set([...numbers].flatMap((number) => table.data.labels?.[number] ?? number));
    /** @type {[number, string][]} */
    const classChoices = report.classes.filter(({ id }) => classes.has(id)).map(({ id, short }) => [id, short]);
    truths.show([[-1, "any"], ...(classChoices.length > 1 ? classChoices : [])], chosen.truth);
    orders.show(
      Object.keys(keys).map((key) => [key, key]),
      order,
    );

    const columns = { table, models, scoredClass: selection.scoredClass, isSuspect: selection.isSuspect };
    const draw = places.some((at) => table.picture(at)) ? asGrid : asList;
    const hadFocus = document.activeElement === more;
    listing.replaceChildren(...(places.length ? draw(columns, places.slice(0, chosen.limit)) : []), more);
    more.hidden = places.length <= chosen.limit;
    more.textContent = `Show ${Math.min(AT_ONCE, places.length - chosen.limit)} more`;
    if (hadFocus) (more.hidden ? listing : more).focus({ preventScroll: true });
    tally.textContent = places.length < selection.places.length ? `${counted(places.length, "match", "matches")}.` : "";
    save.disabled = !places.length;
    csv = () => asCsv({ ...columns, models: every }, places);
    note.textContent = [
      selection.isSuspect ? "These are suspicions, to be checked by eye. Many will be the models' own mistakes." : "",
      order !== "row" && !selection.isSuspect && models.length > 1 ? `The order is by ${subject.short}.` : "",
      every.length > models.length ? `${models.length} of ${every.length} models are listed, and the CSV has all.` : "",
      held.length < report.models.length
        ? `The page holds the answers of ${held.length} of the ${report.models.length} models.`
        : "",
      models.some(({ id }) => table.models.get(id).runs > 1) ? "Of several runs, the answers are the first one's." : "",
      table.data.ids ? "" : "Rows count from 0.",
    ].join(" ");
  }

  main.addEventListener("click", (event) => {
    const link = /** @type {HTMLElement} */ (/** @type {HTMLElement} */ (event.target).closest("a[data-items]"));
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (link.dataset.total) table.totals.set(link.dataset.items, Number(link.dataset.total));
    rememberPlace();
    store.set({ items: link.dataset.items });
  });
  main.append(dialog);
  store.subscribe(["items"], ({ items }) => {
    selection = selectionOf(page, items);
    if (!selection) return dialog.close();
    [chosen, search.value] = [fresh(), ""];
    [title.textContent, extent.textContent] = [selection.title, extentOf(table, selection, table.totals.get(items))];
    show();
    if (!dialog.open) dialog.showModal();
    listing.scrollTop = 0;
  });
}
