// Choosing an operating point among those whose exact counts Python worked out.

/** By rising threshold. @param {ModelCurves["curves"][number]} curve @param {number[]} sizes @returns {Point[]} */
export function pointsOf([thresholds, caught, raised], [positives, negatives]) {
  return thresholds.map((threshold, at) => {
    const [hits, alarms] = [caught[at], raised[at]];
    const [precision, recall, fallout] = [hits / (hits + alarms), hits / positives, alarms / negatives];
    const f1 = (2 * hits) / (hits + alarms + positives);
    return {
      threshold,
      hits,
      alarms,
      misses: positives - hits,
      passed: negatives - alarms,
      precision,
      recall,
      fallout,
      f1,
    };
  });
}

/** In false alarms, of which a miss costs `price`. @param {Point} point @param {number} price */
export function costOf({ misses, alarms }, price) {
  return price * misses + alarms;
}

/** Of equals, the one with the highest threshold. Undefined if no point has any merit. @param {Point[]} points @param {(point: Point) => number} merit */
function bestOf(points, merit) {
  let [best, most] = [/** @type {Point | undefined} */ (undefined), -Infinity];
  for (const point of points) if (merit(point) >= most) [best, most] = [point, merit(point)];
  return best;
}

/** @param {Point[]} points @param {(point: Point) => number} measure @param {number} value */
export function nearest(points, measure, value) {
  return bestOf(points, (point) => -Math.abs(measure(point) - value));
}

/** As --threshold would solve it, given every point. `amount` is a miss's price, or a percentage. @param {Point[]} points @param {Goal} goal @param {number} amount */
export function solve(points, goal, amount) {
  const reaches = (/** @type {number} */ rate) => 100 * rate >= amount - 1e-9;
  if (goal === "f1") return bestOf(points, ({ f1 }) => f1);
  if (goal === "cost") return bestOf(points, (point) => -costOf(point, amount));
  // Of points that raise as few false alarms, the one that catches most.
  if (goal === "recall")
    return bestOf(points, ({ recall, alarms }) => (reaches(recall) ? recall / 2 - alarms : Number.NaN));
  return bestOf(points, ({ precision, hits }) => (reaches(precision) ? hits : Number.NaN));
}
