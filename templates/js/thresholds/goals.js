// Choosing an operating point among those whose exact counts Python worked out.

/**
 * What the counts are taken to mean: how much a positive and a negative count, and what mistakes cost.
 * @typedef {ReturnType<typeof termsOf>} Terms
 * @param {number[]} sizes @param {number | null} prevalence In percent, if it is to be another.
 * @param {number} price Of a miss, in false alarms. @param {number[][] | null} plainCosts The user's own, which win.
 */
export function termsOf(sizes, prevalence = null, price = 1, plainCosts = null) {
  const total = sizes[0] + sizes[1];
  const [positives, negatives] = prevalence
    ? [prevalence, 100 - prevalence].map((share) => (share * total) / 100)
    : sizes;
  const scales = [positives / sizes[0], negatives / sizes[1]];
  const [none, every] = plainCosts?.map(([a, b]) => scales[0] * a + scales[1] * b) ?? [price * positives, negatives];
  return { sizes, scales, positives, negatives, total, price, none, every, hasCosts: Boolean(plainCosts) };
}

/** By rising threshold. @param {ModelCurves["curves"][number]} curve @param {Terms} terms @param {ModelCurves["costs"]} costs @returns {Point[]} */
export function pointsOf([thresholds, caught, raised], { sizes, scales, total, price }, costs = null) {
  return thresholds.map((threshold, at) => {
    const [hits, misses] = [caught[at], sizes[0] - caught[at]].map((count) => scales[0] * count);
    const [alarms, passed] = [raised[at], sizes[1] - raised[at]].map((count) => scales[1] * count);
    const flagged = hits + alarms;
    return {
      threshold,
      hits,
      alarms,
      misses,
      passed,
      flagged,
      share: flagged / total,
      precision: hits / flagged,
      recall: caught[at] / sizes[0],
      fallout: raised[at] / sizes[1],
      f1: (2 * hits) / (flagged + hits + misses),
      benefit: threshold < 1 ? (hits - (alarms * threshold) / (1 - threshold)) / total : Number.NaN,
      cost: costs ? scales[0] * costs[0][at] + scales[1] * costs[1][at] : price * misses + alarms,
    };
  });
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

/** As --threshold would solve it, given every point. `amount` is a number of items, or a percentage. @param {Point[]} points @param {Goal} goal @param {number} amount */
export function solve(points, goal, amount) {
  const reaches = (/** @type {number} */ rate) => 100 * rate >= amount - 1e-9;
  if (goal === "f1") return bestOf(points, ({ f1 }) => f1);
  if (goal === "cost") return bestOf(points, ({ cost }) => -cost);
  if (goal === "capacity")
    return bestOf(points, ({ flagged }) => (flagged <= amount * (1 + 1e-12) ? flagged : Number.NaN));
  // Of points that raise as few false alarms, the one that catches most.
  if (goal === "recall")
    return bestOf(points, ({ recall, alarms }) => (reaches(recall) ? recall / 2 - alarms : Number.NaN));
  return bestOf(points, ({ precision, hits }) => (reaches(precision) ? hits : Number.NaN));
}
