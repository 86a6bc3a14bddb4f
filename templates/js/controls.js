// Menus and rows of buttons. Each is an element, and a function that shows the choices and which one holds.
import { make } from "./dom.js";

/** @template Value @param {string} label @param {(value: Value) => void} choose */
export function menu(label, choose) {
  /** @type {[Value, string][]} */
  let offered = [];
  const select = make("select", { "aria-label": label });
  select.addEventListener("change", () => choose(offered[select.selectedIndex][0]));
  const element = make("label", {}, label, select);
  /** It hides while there is nothing to choose. @param {[Value, string][]} choices @param {Value} chosen */
  function show(choices, chosen) {
    if (String(choices) !== String(offered)) select.replaceChildren(...choices.map(([, text]) => new Option(text)));
    offered = choices;
    select.selectedIndex = choices.findIndex(([value]) => value === chosen);
    element.hidden = choices.length < 2 && select.selectedIndex === choices.length - 1;
  }
  return { element, show };
}

/** @template {string} Value @param {string} label @param {Record<Value, string>} choices @param {(value: Value) => void} choose */
export function segments(label, choices, choose) {
  const values = /** @type {Value[]} */ (Object.keys(choices));
  const buttons = values.map((value) => make("button", { onclick: () => choose(value) }, choices[value]));
  /** @param {Value | null} chosen */
  function show(chosen) {
    for (const [at, button] of buttons.entries()) button.setAttribute("aria-pressed", String(values[at] === chosen));
  }
  return { element: make("span", { class: "segments", role: "group", "aria-label": label }, ...buttons), show };
}

/** Some models as a menu's choices, best first. @param {Scorecard} report @param {number[]} ids @returns {[number, string][]} */
export function modelChoices(report, ids) {
  return report.models.filter(({ id }) => ids.includes(id)).map(({ id, short }) => [id, short]);
}
