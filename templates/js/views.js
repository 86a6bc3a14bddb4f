// Without scripts, views are a list of folds. With them, a menu chooses one.
import { choice, make } from "./dom.js";
import { followed, models, onModels } from "./models.js";

export function enhanceViews(box) {
  const views = [...box.children];
  const show = (chosen) => {
    for (const [at, view] of views.entries()) [view.open, view.hidden] = [at === chosen, at !== chosen];
  };
  const names = views.map((view) => view.firstChild.textContent);
  const menu = choice(box.dataset.label, names, show);
  onModels(() => {
    const offered = names.map((name) => models.list.findIndex((model) => model.name === name));
    menu.lastChild.selectedIndex = followed(offered, menu.lastChild.selectedIndex);
    show(menu.lastChild.selectedIndex);
  });
  box.prepend(make("div", { class: "controls" }, menu));
  box.classList.add("chosen");
  show(0);
}
