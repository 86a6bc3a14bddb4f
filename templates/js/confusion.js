// The confusion explorer.
import { Plot, plain } from "./charts.js";
import { choice, count, grid, make, percent, segments, shortened } from "./dom.js";
import { Matrix } from "./matrix.js";
import { followed, mark, models, onModels } from "./models.js";

const MODES = ["Counts", "% of true", "% of predicted"];
const RANKED = 8;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export function exploreConfusion(live, data, kept) {
  const levels = data.levels.map((level) => ({ ...level, matrices: level.matrices.map((own) => new Matrix(own, level.classes.length)) }));
  const state = { level: 0, model: 0, minus: -1, mode: 0, scope: 0, view: null, cell: null, sought: null };
  const figure = live.querySelector("figure");
  const box = figure.querySelector(".chart");
  const plot = new Plot(box, kept[box.dataset.spec]);
  const [ranked, items] = [make("div", { class: "ranked" }), make("div", { class: "items", "aria-live": "polite" })];
  const classes = () => levels[state.level].classes;
  const matrixAt = (at) => levels[state.level].matrices[at];
  const matrix = () => matrixAt(state.model) ?? matrixAt(0);
  const other = () => (state.minus === state.model ? undefined : matrixAt(state.minus));
  const mistakes = () => (other() ? matrix().minus(other()) : matrix().mistakes);
  const nameOf = (own) => models.list[own.model].name;
  const arrow = (row, column) => [row, column].map((k) => shortened(classes()[k], 28)).join(" → ");

  function view() {
    const groups = state.scope === 1 ? matrix().whole() : (other() ? matrix().windowOn(mistakes()) : matrix().window).map((k) => [k]);
    const [down, across] = state.view ?? [groups, groups];
    const none = classes().length - 1;
    const hasNone = [matrix(), other()].some((own) => own?.predictedTotals[none] > 0);
    return [down, hasNone && across.at(-1)[0] !== none ? [...across, [none]] : across];
  }

  function drawMatrix() {
    const [down, across] = view();
    const [own, rival, isMerged] = [matrix(), other(), down[0].length > 1];
    let values = own.tiles(down, across, state.mode);
    if (rival) {
      const theirs = rival.tiles(down, across, state.mode);
      const perRun = (value, { runs }) => (state.mode ? value : value / runs);
      values = values.map((row, y) => row.map((value, x) => perRun(value, own) - perRun(theirs[y][x], rival)));
    }
    const isRight = (y, x) => !isMerged && down[y][0] === across[x][0];
    const most = [0, 0];
    for (const [y, row] of values.entries()) {
      for (const [x, value] of row.entries()) most[+isRight(y, x)] = Math.max(most[+isRight(y, x)], Math.abs(value));
    }
    const each = (convert) => values.map((row, y) => row.map((value, x) => convert(value, y, x)));
    const shade = (value, y, x) => {
      const share = Math.abs(value) / most[+isRight(y, x)];
      const depth = Math.sign(value) * (0.1 + 0.9 * (isMerged ? share ** 0.6 : share)); // A few merged tiles dwarf the rest.
      return value === 0 ? 0 : !isRight(y, x) ? depth : rival ? -depth : -0.3;
    };
    const text = (value) => (rival && value > 0 ? "+" : "") + (state.mode ? percent(value) : value ? count(value) : "0");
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
    plot.title.textContent = nameOf(own) + (rival ? ` minus ${nameOf(rival)}` : "");
    figure.querySelector("figcaption").textContent = [
      down.flat().length < classes().length - 1 ? `${new Set([...down, ...across].flat().filter((k) => k < classes().length - 1)).size} of ${count(classes().length - 1)} classes.` : "",
      rival ? `Orange: ${nameOf(own)} does worse. Blue: it does better.` : "Mistakes are shaded on a scale of their own.",
      isMerged ? `Each tile adds up the mistakes between ${down[0].length} classes. Click one to open it.` : "Click a cell to list its items.",
    ].join(" ");
    return plot.draw();
  }

  function drawRanked() {
    const top = mistakes().filter(({ row, column }) => [null, row, column].includes(state.sought)).slice(0, RANKED);
    const rows = top.map(({ row, column, n }) => [
      make("button", { class: "pick", onclick: () => jump(row, column) }, arrow(row, column)),
      (other() && n > 0 ? "+" : "") + count(n),
      make("span", { class: n > 0 ? "bar" : "bar good", style: `width:${Math.max(1, Math.abs((64 * n) / top[0].n))}px` }),
    ]);
    const title = other() ? "Largest differences" : "Most confused";
    ranked.replaceChildren(make("p", { class: "chart-title" }, title), rows.length ? grid(title, ["True → predicted", "Count", ""], rows) : "None.");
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
    const whose = matrix().runs > 1 ? ` over ${matrix().runs} runs` : other() ? ` for ${nameOf(matrix())}` : "";
    const capped = matrix().runs > 1 ? `${rows.length} from the first run are listed.` : `${rows.length} of ${count(n)} listed, to keep the page small.`;
    return items.replaceChildren(
      make("h3", {}, `${arrow(...state.cell)}: ${count(n)} item${n === 1 ? "" : "s"}${whose}`),
      ...(rows.length ? [grid("Items", ["Item", "Confidence", "Right"].filter(isKept), rows)] : []),
      make("p", { class: "note" }, rows.length < n ? capped : ""),
    );
  }

  function update(change) {
    Object.assign(state, change);
    const isWhole = matrix().window.length === classes().length - 1;
    if (state.sought === null && !("sought" in change && document.activeElement === search)) search.value = "";
    modes.press(state.mode);
    scopes.press(state.view ? -1 : state.scope);
    [scopes.hidden, search.hidden] = [isWhole, isWhole && classes().length < 8];
    for (const option of subtracted.lastChild.options) option.disabled = option.index - 1 === state.model;
    subtracted.lastChild.selectedIndex = other() ? state.minus + 1 : 0;
    // The list is left alone unless it changes, so that it keeps the keyboard's focus.
    if (["level", "model", "minus", "sought"].some((key) => key in change)) drawRanked();
    drawItems();
    return drawMatrix();
  }

  function jump(row, column) {
    const [down, across] = view();
    const isShown = down[0].length === 1 && down.flat().includes(row) && across.flat().includes(column);
    const near = matrix().around([row, column]);
    update({ cell: [row, column], view: isShown ? state.view : [near, near] });
  }

  function pick(y, x) {
    const [down, across] = view().map((groups, at) => groups[Math.max(0, Math.min([y, x][at], groups.length - 1))]);
    if (view()[0][0].length === 1) return update({ cell: [down[0], across[0]] });
    const worst = mistakes().find(({ row, column }) => down.includes(row) && across.includes(column));
    return update({ view: [down, across].map((group) => group.map((k) => [k])), cell: worst ? [worst.row, worst.column] : null });
  }

  function step(event) {
    const move = ARROWS[event.key];
    if (!move) return;
    event.preventDefault();
    pick(...view().map((groups, at) => groups.findIndex((group) => group.includes(state.cell?.[at])) + move[at]));
  }

  function seek() {
    const query = search.value.trim().toLowerCase();
    const found = [...classes().keys()].slice(0, -1).filter((k) => query && classes()[k].toLowerCase().includes(query));
    suggestions.replaceChildren(...found.slice(0, 20).map((k) => new Option(classes()[k])));
    const k = found.find((own) => classes()[own].toLowerCase() === query) ?? found[0];
    search.ariaInvalid = Boolean(query) && k === undefined;
    if (k === undefined) return query ? null : update({ view: null, sought: null });
    const [near, worst] = [matrix().around([k]), mistakes().find(({ row, column }) => row === k || column === k)];
    return update({ sought: k, view: scopes.hidden ? null : [near, near], cell: worst ? [worst.row, worst.column] : [k, k] });
  }

  const names = levels[0].matrices.map(nameOf);
  const modes = segments("Show", MODES, (mode) => update({ mode }));
  const scopes = segments("Classes", ["Most confused", "Whole matrix"], (scope) => update({ scope, view: null, sought: null }));
  const search = make("input", { type: "search", placeholder: "Find a class", "aria-label": "Find a class", list: "confusion-classes", oninput: seek });
  const suggestions = make("datalist", { id: "confusion-classes" });
  const chooser = choice("Model", names, (model) => update({ model }));
  const subtracted = choice("Minus", ["no model", ...names], (at) => update({ minus: at - 1 }));
  const depth = choice("Level", levels.map(({ name }) => name), (level) => update({ level, view: null, cell: null, sought: null }));
  const controls = [...(names.length > 1 ? [chooser, subtracted] : []), ...(levels.length > 1 ? [depth] : []), modes, scopes];
  const side = make("div", { class: "side" }, search, suggestions, ranked, items);
  live.append(make("div", { class: "controls" }, ...controls), make("div", { class: "beside wide" }, figure, side));
  Object.assign(plot.area, { tabIndex: 0, onkeydown: step, role: "application", ariaLabel: "Confusion matrix. The arrow keys choose a cell." });
  onModels(() => {
    chooser.lastChild.selectedIndex = followed(levels[0].matrices.map(({ model }) => model), state.model);
    update({ model: chooser.lastChild.selectedIndex });
  });
  const worst = matrix().mistakes[0];
  update({ model: 0, cell: worst ? [worst.row, worst.column] : null }).then(() => plot.area.on("plotly_click", ({ points: [{ x, y }] }) => pick(y, x)));
}
