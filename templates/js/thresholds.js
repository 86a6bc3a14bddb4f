// The threshold explorer. It only ever picks among thresholds whose exact counts Python worked out.
import { Plot } from "./charts.js";
import { copyButtons } from "./copy.js";
import { all, choice, count, grid, make, percent, shortened } from "./dom.js";
import { drawnOf, named, onModels } from "./models.js";

// How good a point is for each goal. On a tie, the highest threshold wins.
const GOALS = [
  { name: "by hand" },
  { name: "the best F1", merit: (point) => point.f1 },
  { name: "the least cost", label: "False alarms that a miss costs", value: 10, merit: (point, cost) => -(cost * point.misses + point.alarms) },
  { name: "a recall", label: "At least, %", value: 90, max: 100, merit: (point, least) => (100 * point.recall >= least - 1e-9 ? 0 : NaN) },
  { name: "a precision", label: "At least, %", value: 90, max: 100, merit: (point, least) => (100 * point.precision >= least - 1e-9 ? point.hits : NaN) },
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
  const [table, status] = [make("div", { class: "table counts" }), make("p", { class: "note", "aria-live": "polite" })];
  let [positive, curves, chosen, stops] = [data.opening, new Map(), new Map(), []];

  function open(at) {
    positive = at;
    curves = new Map(data.models.map((own) => [own.model, pointsOf(own.curves[at], data.sizes[at])]));
    chosen = new Map(data.models.map((own) => [own.model, curves.get(own.model)[own.start[at]]]));
    return solve();
  }

  const shown = () => drawnOf(curves.keys(), plots[0].spec.layout.meta.leaders);
  const onOneScale = (a, b) => a === b || [a, b].every((model) => data.models.find((own) => own.model === model).probabilities);
  const nearest = (points, measure, value) => bestOf(points, (point) => -Math.abs(measure(point) - value));

  // Raw scores have a scale of their own, so they follow by flagging as many items.
  function slideTo(threshold, leader = shown()[0]) {
    goals.lastChild.selectedIndex = 0;
    const [cut, flagged] = [(point) => point.threshold, (point) => point.hits + point.alarms];
    const many = flagged(nearest(curves.get(leader), cut, threshold));
    for (const [model, points] of curves) chosen.set(model, onOneScale(model, leader) ? nearest(points, cut, threshold) : nearest(points, flagged, many));
    solve(leader === shown()[0] ? threshold : undefined);
  }

  function solve(threshold) {
    const goal = GOALS[goals.lastChild.selectedIndex];
    const unreached = [];
    target.hidden = !goal.label;
    amount.ariaInvalid = !amount.validity.valid;
    for (const [model, points] of goal.merit && (!goal.label || amount.validity.valid) ? curves : []) {
      const best = bestOf(points, (point) => goal.merit(point, amount.valueAsNumber));
      if (best) chosen.set(model, best);
      else unreached.push(model);
    }
    status.replaceChildren(
      ...(unreached.length ? ["Out of reach, so left as it was, for ", ...unreached.flatMap((model) => [named(model), " "])] : []),
      goal.label && !amount.validity.valid ? amount.validationMessage : goal.merit ? "A threshold that is picked on these items flatters their score." : "",
    );
    return draw(threshold);
  }

  function draw(threshold) {
    const drawn = shown();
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
    stops = [...new Set(drawn.filter((model) => onOneScale(model, drawn[0])).flatMap((model) => curves.get(model).map((point) => point.threshold)))].sort((a, b) => a - b);
    const now = threshold ?? chosen.get(drawn[0])?.threshold;
    Object.assign(slider, { max: stops.length - 1, disabled: !drawn.length, value: stops.indexOf(now), ariaValueText: now });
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
  const amount = make("input", { type: "number", min: 0, step: "any", required: "", oninput: () => solve() });
  const target = make("label", { hidden: "" }, "", amount);
  const goals = choice("Find", GOALS.map(({ name }) => name), (at) => {
    [target.firstChild.textContent, amount.value, amount.max] = ["label", "value", "max"].map((key) => GOALS[at][key] ?? "");
    solve();
  });
  const classes = choice("Positive class", data.classes.map((name) => shortened(name, 44)), open);
  classes.lastChild.selectedIndex = positive;
  live.prepend(make("div", { class: "controls" }, ...(data.classes.length > 1 ? [classes] : []), make("label", { class: "grow" }, "Threshold", slider), goals, target));
  const copy = copyButtons(() => [table.querySelector("tr"), all("tbody tr", table)]);
  figure.before(table, make("div", { class: "tools" }, status, ...copy));
  onModels(() => draw());
  open(positive).then(() => {
    for (const plot of plots) plot.area.on("plotly_click", ({ points: [{ customdata, data: trace }] }) => typeof customdata === "number" && slideTo(customdata, trace.meta.model));
  });
}
