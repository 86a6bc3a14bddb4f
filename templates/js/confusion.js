// The confusion explorer.
import { Plot, plain } from "./charts.js";
import { choice, count, grid, make, percent, segments, shortened } from "./dom.js";
import { Matrix } from "./matrix.js";
import { mark, models, onModels } from "./models.js";

const MODES = ["Counts", "% of true", "% of predicted"];
const RANKED = 8;

export function exploreConfusion(live, data, kept) {
  const levels = data.levels.map((level) => ({ ...level, matrices: level.matrices.map((own) => new Matrix(own, level.classes.length)) }));
  const state = { level: 0, model: 0, minus: -1, mode: 0, scope: 0, view: null, cell: null };
  const figure = live.querySelector("figure");
  const box = figure.querySelector(".chart");
  const plot = new Plot(box, kept[box.dataset.spec]);
  const [ranked, items] = [make("div", { class: "ranked" }), make("div", { class: "items", "aria-live": "polite" })];
  const classes = () => levels[state.level].classes;
  const matrixAt = (at) => levels[state.level].matrices[at];
  const matrix = () => matrixAt(state.model) ?? matrixAt(0);
  const nameOf = (own) => models.list[own.model].name;
  const arrow = (row, column) => [row, column].map((k) => shortened(classes()[k], 28)).join(" → ");

  function view() {
    const groups = state.scope === 1 ? matrix().whole() : matrix().window.map((k) => [k]);
    const [down, across] = state.view ?? [groups, groups];
    const none = classes().length - 1;
    const hasNone = [matrix(), matrixAt(state.minus)].some((own) => own?.predictedTotals[none] > 0);
    return [down, hasNone && across.at(-1)[0] !== none ? [...across, [none]] : across];
  }

  function drawMatrix() {
    const [down, across] = view();
    const [own, other, isMerged] = [matrix(), matrixAt(state.minus), down[0].length > 1];
    let values = own.tiles(down, across, state.mode);
    if (other) {
      const theirs = other.tiles(down, across, state.mode);
      const perRun = (value, { runs }) => (state.mode ? value : value / runs);
      values = values.map((row, y) => row.map((value, x) => perRun(value, own) - perRun(theirs[y][x], other)));
    }
    const isRight = (y, x) => !isMerged && down[y][0] === across[x][0];
    const most = [0, 0];
    for (const [y, row] of values.entries()) {
      for (const [x, value] of row.entries()) most[+isRight(y, x)] = Math.max(most[+isRight(y, x)], Math.abs(value));
    }
    const each = (convert) => values.map((row, y) => row.map((value, x) => convert(value, y, x)));
    const shade = (value, y, x) => {
      const depth = Math.sign(value) * ((isMerged ? 0.25 : 0.1) + ((isMerged ? 0.75 : 0.9) * Math.abs(value)) / most[+isRight(y, x)]);
      return value === 0 ? 0 : !isRight(y, x) ? depth : other ? -depth : -0.3;
    };
    const text = (value) => (other && value > 0 ? "+" : "") + (state.mode ? percent(value) : value ? count(value) : "0");
    const label = (group, length) => plain(classes()[group[0]], length) + (group.length > 1 ? ` and ${group.length - 1} more` : "");
    const [rowNames, columnNames] = [down, across].map((groups) => groups.map((group) => label(group, 50)));
    const [trace, layout] = [plot.spec.data[0], plot.spec.layout];
    trace.z = each(shade);
    trace.text = each((value) => (value && !isMerged ? text(value) : ""));
    trace.hovertext = each((value, y, x) => `True: ${rowNames[y]}<br>Predicted: ${columnNames[x]}<br><b>${text(value)}</b> ${plain(state.mode ? MODES[state.mode] : "items")}`);
    const letters = box.clientWidth < 450 ? 13 : 18;
    for (const [axis, groups] of [[layout.yaxis, down], [layout.xaxis, across]]) {
      Object.assign(axis, { tickvals: [...groups.keys()], ticktext: groups.map((group) => label(group, letters)) });
    }
    const [y, x] = [down, across].map((groups, at) => groups.findIndex((group) => group.includes(state.cell?.[at])));
    const outline = { type: "rect", x0: x - 0.5, x1: x + 0.5, y0: y - 0.5, y1: y + 0.5, line: { color: getComputedStyle(box).color, width: 2 } };
    layout.shapes = x >= 0 && y >= 0 ? [outline] : [];
    plot.title.textContent = nameOf(own) + (other ? ` minus ${nameOf(other)}` : "");
    figure.querySelector("figcaption").textContent = [
      down.flat().length < classes().length - 1 ? `${down.length} of ${count(classes().length - 1)} classes.` : "",
      other ? `Orange: ${nameOf(own)} does worse. Blue: it does better.` : "Mistakes are shaded on a scale of their own.",
      isMerged ? `Each tile adds up the mistakes between ${down[0].length} classes. Click one to open it.` : "Click a cell to list its items.",
    ].join(" ");
    return plot.draw();
  }

  function drawRanked() {
    const sought = classes().indexOf(search.value);
    const top = matrix().mistakes.filter(({ row, column }) => sought < 0 || row === sought || column === sought).slice(0, RANKED);
    const rows = top.map(({ row, column, n }) => [
      make("button", { class: "pick", onclick: () => jump(row, column) }, arrow(row, column)),
      count(n),
      make("span", { class: "bar", style: `width:${Math.max(1, (64 * n) / top[0].n)}px` }),
    ]);
    ranked.replaceChildren(make("p", { class: "chart-title" }, "Most confused"), rows.length ? grid("Most confused", ["True → predicted", "Items", ""], rows) : "No mistakes.");
  }

  function drawItems() {
    if (!state.cell) return items.replaceChildren();
    const { n, examples } = matrix().find(...state.cell);
    const isKept = (_, column) => [true, matrix().confidence.length > 0, models.list.length > 1][column];
    const rows = examples.map(([item, confidence]) => {
      const [name, right] = data.items[item];
      const marks = [...right].flatMap((flag, model) => {
        const title = `${models.list[model].name}: ${flag === "1" ? "right" : "wrong"}`;
        return flag === "-" || models.hidden.has(model) ? [] : [make("span", { class: flag === "1" ? "right" : "wrong", title, role: "img", "aria-label": title }, mark(model))];
      });
      return [name, `${(100 * confidence).toFixed(1)}%`, make("span", { class: "marks" }, ...marks)].filter(isKept);
    });
    const capped = `${rows.length} of ${count(n)} listed, to keep the page small.`;
    return items.replaceChildren(
      make("h3", {}, `${arrow(...state.cell)}: ${count(n)} item${n === 1 ? "" : "s"}`),
      ...(rows.length ? [grid("Items", ["Item", "Confidence", "Right"].filter(isKept), rows)] : []),
      make("p", { class: "note" }, rows.length < n ? capped : ""),
    );
  }

  function update(change) {
    Object.assign(state, change);
    modes.press(state.mode);
    scopes.press(state.view ? -1 : state.scope);
    scopes.hidden = search.hidden = matrix().window.length === classes().length - 1 && !state.view;
    search.hidden &&= classes().length < 8;
    drawRanked();
    drawItems();
    return drawMatrix();
  }

  function jump(row, column) {
    const [down, across] = view();
    const isShown = down[0].length === 1 && down.flat().includes(row) && across.flat().includes(column);
    const near = matrix().around([row, column]);
    update({ cell: [row, column], view: isShown ? state.view : [near, near] });
  }

  function seek() {
    const query = search.value.trim().toLowerCase();
    const found = [...classes().keys()].slice(0, -1).filter((k) => query && classes()[k].toLowerCase().includes(query));
    suggestions.replaceChildren(...found.slice(0, 20).map((k) => new Option(classes()[k])));
    const k = found.find((own) => classes()[own].toLowerCase() === query) ?? found[0];
    search.setAttribute("aria-invalid", Boolean(query) && k === undefined);
    if (k === undefined) return query ? null : update({ view: null, cell: null });
    const near = matrix().around([k]);
    return update({ view: matrix().window.length === classes().length - 1 ? null : [near, near], cell: [k, k] });
  }

  const names = levels[0].matrices.map(nameOf);
  const modes = segments("Show", MODES, (mode) => update({ mode }));
  const scopes = segments("Classes", ["Most confused", "Whole matrix"], (scope) => update({ scope, view: null }));
  const search = make("input", { type: "search", placeholder: "Find a class", "aria-label": "Find a class", list: "confusion-classes", oninput: seek });
  const suggestions = make("datalist", { id: "confusion-classes" });
  const chooser = choice("Model", names, (model) => update({ model }));
  const controls = [
    names.length > 1 && chooser,
    names.length > 1 && choice("Minus", ["no model", ...names], (at) => update({ minus: at - 1 })),
    levels.length > 1 && choice("Level", levels.map(({ name }) => name), (level) => update({ level, view: null, cell: null })),
    modes, scopes, search, suggestions,
  ];
  live.append(make("div", { class: "controls" }, ...controls.filter(Boolean)), make("div", { class: "beside wide" }, figure, make("div", { class: "side" }, ranked, items)));
  onModels(() => {
    const highlighted = levels[0].matrices.findIndex(({ model }) => model === models.highlighted);
    const shown = levels[0].matrices.findIndex(({ model }) => !models.hidden.has(model));
    chooser.lastChild.selectedIndex = highlighted >= 0 ? highlighted : models.hidden.has(matrix().model) && shown >= 0 ? shown : state.model;
    update({ model: chooser.lastChild.selectedIndex });
  });
  const worst = matrix().mistakes[0];
  update({ cell: worst ? [worst.row, worst.column] : null }).then(() =>
    plot.area.on("plotly_click", ({ points: [{ x, y }] }) => {
      const [down, across] = view();
      update(down[0].length > 1 ? { view: [down[y], across[x]].map((group) => group.map((k) => [k])) } : { cell: [down[y][0], across[x][0]] });
    }),
  );
}
