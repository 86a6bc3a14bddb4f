// What the scripts work out as Python does. tests/report/test_formats.py holds Python to the same cases.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { pointsOf, solve } from "../../templates/js/thresholds/goals.js";
import { briefPercent, exact, percent } from "../../templates/js/wording.js";

const shared = JSON.parse(readFileSync(new URL("shared.json", import.meta.url)));

test("shares and thresholds are printed as Python prints them", () => {
  for (const [share, text] of shared.percent) assert.equal(percent(share), text);
  for (const [value, text] of shared.exact) assert.equal(exact(value), text);
});

test("a tile's percentage has one decimal, and is 0 or 100 only when true", () => {
  assert.deepEqual([2e-7, -2e-7, 0.123, 0.99999, 1].map(briefPercent), ["≈0", "≈0", "12.3", "≈100", "100.0"]);
});

test("goals are solved as --threshold solves them", () => {
  const { scores, positive, cases } = shared.goals;
  const thresholds = [0, ...scores];
  const flagged = (kind) =>
    thresholds.map((cut) => scores.filter((score, at) => score > cut && positive[at] === kind).length);
  const points = pointsOf([thresholds, flagged(1), flagged(0)], [5, 5]);
  for (const { goal, amount, hits, alarms } of cases) {
    const found = solve(points, goal, amount);
    assert.deepEqual([found.hits, found.alarms], [hits, alarms], goal);
  }
  assert.equal(solve(points.slice(0, 5), "precision", 90), undefined);
});
