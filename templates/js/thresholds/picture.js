// The threshold explorer's one large chart.
import { exact } from "../wording.js";

/** @typedef {{ model: number, areProbabilities: boolean, points: Point[], chosen: Point | undefined, floor: number, reach: number, slack: number }} Curve */

export const CURVES = { pr: "Precision–recall", threshold: "By threshold", roc: "ROC" };
const HEIGHT = 26;
const TITLES = { precision: "Precision", recall: "Recall", fallout: "False positive rate" };

/** The points of a curve that a line draws. Precision has no value where nothing is flagged. @param {Point[]} points */
export function linePoints(points) {
  return points.filter(({ precision }) => !Number.isNaN(precision));
}

/** @param {Curve[]} curves @param {keyof Point} across @param {keyof Point} up @returns {Series[]} */
function seriesOf(curves, across, up) {
  return curves.flatMap(({ model, points, chosen }) => {
    const marked = chosen && !Number.isNaN(chosen[up]) ? [chosen] : [];
    return /** @type {const} */ (["line", "point"]).map((style) => {
      const own = style === "point" ? marked : up === "precision" ? linePoints(points) : points;
      const x = own.map((point) => (across === "threshold" ? 1 : 100) * point[across]);
      const y = own.map((point) => 100 * point[up]);
      const names = across === "threshold" ? [] : own.map(({ threshold }) => `Threshold: ${exact(threshold)}`);
      // A ROC curve ends where every item is flagged. That goes last, so that each point keeps its place.
      const corner = across === "fallout" && style === "line" ? [null, x[0], 100] : [];
      return {
        model,
        style,
        names,
        x: [...x, ...corner],
        y: [...y, ...corner.map((end, at) => (at === 1 ? y[0] : end))],
      };
    });
  });
}

/**
 * The axes open on the curves' bend, and widen to hold the chosen points.
 * @param {Curve[]} curves @param {Curve} scale The one whose kind of thresholds is drawn.
 * @param {number} chance The share of positives. @param {State} state @returns {Charts}
 */
export function pictureOf(curves, scale, chance, { curve, extent, classId }) {
  const marked = curves.flatMap(({ chosen }) => (chosen ? [chosen.precision, chosen.recall] : []));
  const ends = [
    ...curves.map(({ floor }) => floor),
    ...marked.filter((share) => share >= 0).map((share) => 100 * share - 2),
  ];
  const floor = extent === "whole" ? 0 : Math.max(0, Math.min(...ends));
  const alarms = curves.flatMap((own) => [own.reach, 110 * (own.chosen?.fallout ?? 0)]);
  const reach = floor ? Math.min(100, Math.max(...alarms)) : 100;
  const air = (100 - floor) / 80;
  const axis = (/** @type {keyof typeof TITLES} */ key) => ({
    title: TITLES[key],
    unit: "%",
    range: key === "fallout" ? [-reach / 80, reach * 1.01] : [floor - air, 100 + air],
  });
  /** @type {(x: Axis, y: Axis, series: Series[], height?: number) => Chart} */
  const chart = (x, y, series, height = HEIGHT) => ({ x, y, series, height, leaders: curves.length });
  const guessing = (/** @type {number[]} */ y) => ({
    x: [0, 100],
    y,
    model: /** @type {null} */ (null),
    style: /** @type {const} */ ("line"),
  });
  const common = { title: CURVES[curve], zoom: [curve, extent, classId].join() };

  if (curve === "pr") {
    const series = [guessing([100 * chance, 100 * chance]), ...seriesOf(curves, "recall", "precision")];
    return { ...common, charts: [chart(axis("recall"), axis("precision"), series)] };
  }
  if (curve === "roc") {
    return {
      ...common,
      charts: [chart(axis("fallout"), axis("recall"), [guessing([0, 100]), ...seriesOf(curves, "fallout", "recall")])],
    };
  }
  const alike = curves.filter(({ areProbabilities }) => areProbabilities === scale.areProbabilities);
  const x = { title: "Threshold", range: scale.areProbabilities ? [-0.01, 1.01] : null };
  const rates = /** @type {const} */ (["precision", "recall"]);
  return {
    ...common,
    charts: rates.map((rate) => chart(x, axis(rate), seriesOf(alike, "threshold", rate), HEIGHT / 2)),
  };
}
