// Without scripts, views are a list of folds. With them, a menu chooses one.
import { choice, make } from "./dom.js";

export function enhanceViews(box) {
  const views = [...box.children];
  const show = (chosen) => {
    for (const [at, view] of views.entries()) [view.open, view.hidden] = [at === chosen, at !== chosen];
  };
  const names = views.map((view) => view.firstChild.textContent);
  box.prepend(make("div", { class: "controls" }, choice(box.dataset.label, names, show)));
  box.classList.add("chosen");
  show(0);
}
