// The threshold explorer. It only ever picks among thresholds whose exact counts Python worked out.
import { Plot } from "./charts.js";
import { all, choice, count, grid, make, percent, shortened } from "./dom.js";
import { drawnOf, named, onModels } from "./models.js";

// How good a point is for each goal. On a tie, the highest threshold wins.
const GOALS = [
  { name: "by hand" },
  { name: "the best F1", merit: (point) => point.f1 },
  { name: "the least cost", label: "False alarms that a miss costs", value: 10, merit: (point, cost) => -(cost * point.misses + point.alarms) },
  { name: "a recall", label: "At least, %", value: 90, merit: (point, least) => (100 * point.recall >= least - 1e-9 ? 0 : NaN) },
  { name: "a precision", label: "At least, %", value: 90, merit: (point, least) => (100 * point.precision >= least - 1e-9 ? point.hits : NaN) },
];
const AXES = { pr: ["recall", "precision"], precision: ["threshold", "precision"], recall: ["threshold", "recall"], roc: ["fallout", "recall"] };

function pointsOf([thresholds, caught, raised], [positives, negatives]) {
  return thresholds.map((threshold, at) => {
    const [hits, alarms] = [caught[at], raised[at]];
    const rates = { precision: hits / (hits + alarms), recall: hits / positives, fallout: alarms / negatives, f1: (2 * hits) / (hits + alarms + positives) };
    return { threshold, hits, alarms, misses: positives - hits, passed: negatives - alarms, ...rates };
  });
}

function bestOf(points, merit) {
  return points.reduce((best, point) => (merit(point) >= (best ? merit(best) : -Infinity) ? point : best), null);
}

export function exploreThresholds(live, data, kept) {
  const figure = live.querySelector("figure");
  const plots = all(".chart", figure).map((box) => new Plot(box, kept[box.dataset.spec]));
  const [table, status] = [make("div", { class: "table" }), make("p", { class: "note", "aria-live": "polite" })];
  let [positive, curves, chosen, stops] = [data.opening, new Map(), new Map(), []];

  function open(at) {
    positive = at;
    curves = new Map(data.models.map((own) => [own.model, pointsOf(own.curves[at], data.sizes[at])]));
    chosen = new Map(data.models.map((own) => [own.model, curves.get(own.model)[own.start[at]]]));
    return solve();
  }

  function slideTo(threshold) {
    goals.lastChild.selectedIndex = 0;
    for (const [model, points] of curves) chosen.set(model, bestOf(points, (point) => -Math.abs(point.threshold - threshold)));
    solve(threshold);
  }

  function solve(threshold) {
    const goal = GOALS[goals.lastChild.selectedIndex];
    const unreached = [];
    target.hidden = !goal.label;
    for (const [model, points] of goal.merit && (!goal.label || amount.value) ? curves : []) {
      const best = bestOf(points, (point) => goal.merit(point, amount.valueAsNumber));
      if (best) chosen.set(model, best);
      else unreached.push(model);
    }
    status.replaceChildren(
      ...(unreached.length ? ["Out of reach for ", ...unreached.flatMap((model) => [named(model), " "])] : []),
      goal.merit ? "A threshold that is picked on these items flatters their score." : "",
    );
    return draw(threshold);
  }

  function draw(threshold) {
    const drawn = drawnOf(curves.keys());
    const [positives, negatives] = data.sizes[positive];
    for (const trace of plots.flatMap((plot) => plot.spec.data)) {
      const { model, role } = trace.meta;
      if (role === "chance") trace.y = [0, 1].map(() => positives / (positives + negatives));
      if (model === null) continue;
      const [x, y] = AXES[role];
      let points = (trace.mode === "lines" ? curves.get(model) : [chosen.get(model)]).filter((point) => !Number.isNaN(point[y]));
      if (role === "roc" && trace.mode === "lines") points = [{ fallout: 1, recall: 1 }, ...points, { fallout: 0, recall: 0 }];
      Object.assign(trace, { x: points.map((point) => point[x]), y: points.map((point) => point[y]), customdata: points.map((point) => point.threshold ?? null) });
    }
    stops = [...new Set(drawn.flatMap((model) => curves.get(model).map((point) => point.threshold)))].sort((a, b) => a - b);
    const now = threshold ?? chosen.get(drawn[0])?.threshold;
    Object.assign(slider, { max: stops.length - 1, value: stops.indexOf(now), ariaValueText: now });
    const rows = drawn.map((model) => {
      const point = chosen.get(model);
      const counts = [point.hits, point.misses, point.alarms, point.passed].map(count);
      return [named(model), String(point.threshold), ...counts, ...[point.precision, point.recall, point.f1].map(percent)];
    });
    table.replaceChildren(grid("Counts at the threshold", ["Model", ...data.columns], rows));
    figure.querySelector("figcaption").textContent = `An item is flagged as ${data.classes[positive]} when its score exceeds the threshold. The grey line is guessing. Click a curve to move there.`;
    return Promise.all(plots.map((plot) => plot.draw()));
  }

  const slider = make("input", { type: "range", min: 0, oninput: () => slideTo(stops[slider.value]) });
  const amount = make("input", { type: "number", min: 0, step: "any", oninput: () => solve() });
  const target = make("label", { hidden: "" }, "", amount);
  const goals = choice("Find", GOALS.map(({ name }) => name), (at) => {
    [target.firstChild.textContent, amount.value] = [GOALS[at].label ?? "", GOALS[at].value ?? ""];
    solve();
  });
  const classes = choice("Positive class", data.classes.map((name) => shortened(name, 44)), open);
  classes.lastChild.selectedIndex = positive;
  live.prepend(make("div", { class: "controls" }, ...(data.classes.length > 1 ? [classes] : []), make("label", { class: "grow" }, "Threshold", slider), goals, target));
  live.append(table, status);
  onModels(() => draw());
  open(positive).then(() => {
    for (const plot of plots) plot.area.on("plotly_click", ({ points: [{ customdata }] }) => typeof customdata === "number" && slideTo(customdata));
  });
}
