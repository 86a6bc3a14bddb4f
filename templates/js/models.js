// Hiding and highlighting models, across the whole page.
import { make } from "./dom.js";

export const models = { list: [], hidden: new Set(), highlighted: null };

// The marks are drawn by Python and hold no user's text.
export function mark(model, kind = "mark") {
  return document.createRange().createContextualFragment(models.list[model][kind]).firstChild;
}

export function named(model, kind, length = "name") {
  return make("span", { class: "named" }, mark(model, kind), make("span", {}, models.list[model][length]));
}

// Of some models, those that a chart draws: the first few that are not hidden, and the highlighted one.
export function drawnOf(candidates, leaders) {
  const shown = [...new Set(candidates)].filter((model) => !models.hidden.has(model)).sort((a, b) => a - b);
  return shown.filter((model, at) => at < leaders || model === models.highlighted);
}

// Which of a menu's models to show: the highlighted one, or else the current one unless it is hidden.
export function followed(offered, current) {
  const places = [offered.indexOf(models.highlighted), models.hidden.has(offered[current]) ? offered.findIndex((model) => !models.hidden.has(model)) : -1];
  return places.find((at) => at >= 0) ?? current;
}

export function onModels(listener) {
  document.addEventListener("models", listener);
}

export function pickModels(list, parent) {
  models.list = list;
  if (list.length < 2) return;
  const rows = list.map(({ name, short }, model) => {
    const box = make("input", { type: "checkbox", checked: "", "aria-label": `Show ${name}` });
    const button = make("button", { "aria-pressed": false, "aria-label": `Highlight ${short}`, title: `Highlight ${name}` }, named(model, "mark", "short"));
    box.addEventListener("change", () => {
      box.checked ||= rows.every((row) => !row.firstChild.checked); // One model always stays.
      change(!box.checked && models.highlighted === model ? null : models.highlighted);
    });
    button.addEventListener("click", () => {
      box.checked = true;
      change(models.highlighted === model ? null : model);
    });
    return make("li", {}, box, button);
  });

  function change(highlighted) {
    models.highlighted = highlighted;
    models.hidden = new Set([...list.keys()].filter((model) => !rows[model].firstChild.checked));
    for (const [model, row] of rows.entries()) row.lastChild.setAttribute("aria-pressed", model === highlighted);
    document.dispatchEvent(new Event("models"));
  }

  const picker = make("details", { class: "picker" }, make("summary", {}, "Show or highlight"), make("ul", {}, ...rows));
  picker.open = matchMedia("(min-width: 901px)").matches;
  parent.append(picker);
}
