// The two lists beside the matrix: its largest mistakes, and the items of the chosen cell.
import { make, written } from "../dom.js";
import { numberCell } from "../tables/grid.js";
import { count, counted, listed } from "../wording.js";
import { MODES, valueText } from "./scene.js";

/** @import { grid } from "../tables/grid.js" */
/** @import { Scene } from "./scene.js" */
/** @typedef {ReturnType<typeof grid>} Grid */

const RANKED = 10;
const MARKED = 6; // Of more models, the number that are right says it better than their marks.
/** By whether the model, and then its rival, is right. @type {Record<string, string>} */
const CHANGES = { 10: "mended", "01": "broken", 11: "both right", "00": "both wrong" };

/** @param {Scene} scene @param {Place} place @param {"label" | "short" | "whole"} form */
function arrow({ names }, [row, column], form) {
  return `${names[row][form]} → ${names[column][form]}`;
}

/** @param {Grid} table @param {Scene} scene @param {(cell: Place) => void} choose */
export function showRanked(table, scene, choose) {
  const { mistakes, mode, rival, cell } = scene;
  const focused = [...table.element.querySelectorAll(".pick")].indexOf(document.activeElement);
  const rows = mistakes.slice(0, RANKED).map(({ row, column, value }) => {
    const pick = make(
      "button",
      { class: "pick", onclick: () => choose([row, column]) },
      arrow(scene, [row, column], "label"),
    );
    const length = Math.max(1, Math.abs((40 * value) / mistakes[0].value));
    return make(
      "tr",
      { class: row === cell[0] && column === cell[1] ? "highlighted" : "" },
      make("th", { "data-text": arrow(scene, [row, column], "whole") }, pick),
      numberCell(valueText(scene, value), mode === "counts" ? value : 100 * value),
      make(
        "td",
        { class: "drawing" },
        make("span", { class: value > 0 ? "bar" : "bar good", style: `width:${length}px` }),
      ),
    );
  });
  const title = rival ? "Largest differences" : "Commonest mistakes";
  table.show(
    title,
    ["True → predicted", mode === "counts" ? "Items" : MODES[mode], ""],
    rows,
    rows.length ? "" : "None.",
  );
  rows[focused]?.querySelector("button").focus();
}

/** @param {Grid} table @param {Scene} scene @param {Level} level @param {Page} page */
export function showItems(table, scene, level, page) {
  const { own, rival, cell } = scene;
  if (scene.isMerged) return table.show("", [], [], "Open a tile to list its items.");
  if (rival) return showChanges(table, scene, level, page.report);
  const shown = page.report.models.filter(({ id }) => !page.store.state.hidden.includes(id));
  const [total, isStated, hasRivals] = [own.count(...cell), own.confidence.length > 0, shown.length > 1];
  const rows = own.examples(...cell).map(({ item, confidence }) => {
    const [name, marks] = level.items[item];
    const judged = shown.map((model) => ({ model, mark: marks[page.report.models.indexOf(model)] }));
    const stated = isStated ? [numberCell(`${(100 * confidence).toFixed(1)}%`, 100 * confidence)] : [];
    return make("tr", {}, make("th", {}, name), ...stated, ...(hasRivals ? [whoIsRight(judged)] : []));
  });
  const over = own.runs > 1 ? ` over ${own.runs} runs` : "";
  const cut = rows.length
    ? `The first ${rows.length}${own.runs > 1 ? " of the first run" : ""} are listed.`
    : "The page holds none of these items.";
  const headings = ["Item", ...(isStated ? ["Confidence"] : []), ...(hasRivals ? ["Right"] : [])];
  table.show(
    `${arrow(scene, cell, "short")}: ${counted(own.held(...cell), "item")}${over}${total === own.held(...cell) ? "" : `, weighing ${count(total)}`}`,
    headings,
    rows,
    `${rows.length < own.held(...cell) ? cut : ""} ${hasRivals && rows.length && shown.length <= MARKED ? "A model's mark is filled if it is right." : ""}`.trim(),
  );
}

/** @param {{ model: Model, mark: string | undefined }[]} judged */
function whoIsRight(judged) {
  const known = judged.filter(({ mark }) => mark === "0" || mark === "1");
  const right = known.filter(({ mark }) => mark === "1").map(({ model }) => model);
  const copied = { "data-text": right.map(({ whole }) => whole).join("; ") };
  if (known.length > MARKED) {
    return make(
      "td",
      {
        ...copied,
        title: listed(
          right.map(({ short }) => short),
          10,
        ),
      },
      `${right.length} of ${known.length}`,
    );
  }
  const marks = known.map(({ model, mark }) => {
    const verdict = mark === "1" ? "right" : "wrong";
    const title = `${model.short}: ${verdict}`;
    return make("span", { class: verdict, title, role: "img", "aria-label": title }, written(model.mark));
  });
  return make("td", copied, make("span", { class: "marks" }, ...marks));
}

/** Both models' items of a cell: first those that the one mends of the other's, then those that it breaks. @param {Grid} table @param {Scene} scene @param {Level} level @param {Scorecard} report */
function showChanges(table, scene, level, { models }) {
  const sides = [scene.own, scene.rival];
  const [ours, theirs] = sides.map(({ model }) => models.findIndex(({ id }) => id === model));
  const examples = sides.map((matrix) => matrix.examples(...scene.cell).map(({ item }) => item));
  const order = ["mended", "broken", "both wrong", "both right", "–"];
  const rows = [...new Set(examples.flat())]
    .map((item) => level.items[item])
    .map(([name, marks]) => ({ name, change: CHANGES[marks[ours] + marks[theirs]] ?? "–" }))
    .sort((a, b) => order.indexOf(a.change) - order.indexOf(b.change))
    .map(({ name, change }) => {
      const tone = { mended: "good", broken: "bad" }[change];
      return make(
        "tr",
        {},
        make("th", {}, name),
        make("td", {}, tone ? make("mark", { class: tone }, change) : make("i", {}, change)),
      );
    });
  const counts = sides.map((matrix) => matrix.count(...scene.cell));
  const perRun = sides.some(({ runs }) => runs > 1) ? " per run" : "";
  const title = `${arrow(scene, scene.cell, "short")}: ${count(counts[0] / scene.own.runs)} against ${count(counts[1] / scene.rival.runs)}${perRun}`;
  const isCut = sides.some((matrix, at) => examples[at].length < matrix.held(...scene.cell));
  const cut = isCut ? ` The first ${examples[0].length} of one and ${examples[1].length} of the other are listed.` : "";
  table.show(
    title,
    ["Item", "Change"],
    rows,
    rows.length ? `Mended: only ${models[ours].short} is right. Broken: only ${models[theirs].short} is.${cut}` : "",
  );
}
