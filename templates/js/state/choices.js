// What the state means for a part of the page. Lists of models hold ids, with the report's subject first.

/** @param {number[]} models @param {State} state */
export function shownOf(models, state) {
  return models.filter((model) => !state.hidden.includes(model));
}

/** The model that a view is about: the highlighted one, or else the best shown. @param {number[]} models @param {State} state */
export function subjectOf(models, state) {
  return state.model ?? shownOf(models, state)[0];
}

/** Those that a chart draws: the best few shown, and the highlighted one. @param {number[]} models @param {number} leaders @param {State} state */
export function drawnOf(models, leaders, state) {
  return shownOf(models, state).filter((model, at) => at < leaders || model === state.model);
}

/** The two that are compared: as chosen, or else the subject and the best other. @param {number[]} models @param {State} state */
export function pairOf(models, state) {
  const subject = subjectOf(models, state);
  return state.pair ?? [subject, shownOf(models, state).find((model) => model !== subject)];
}

/**
 * The view that the state calls for, if there is one. content/blocks.py says what each kind follows.
 * @param {Views} group @param {number[]} models All of the report's. @param {State} state
 */
export function viewOf({ follows, views }, models, state) {
  const about = (/** @type {number[]} */ wanted) =>
    views.find((view) => view.models.length === wanted.length && wanted.every((model) => view.models.includes(model)));
  const viewed = new Set(views.flatMap((view) => view.models));
  const shown = shownOf(models, state).filter((model) => viewed.has(model));
  switch (follows) {
    case "model":
      return about([state.model ?? shown[0]]);
    case "pair":
      return about(pairOf(models, state));
    case "leaders":
      if (shown.length === viewed.size) return views[0];
      return shown.length ? (about(shown.slice(0, 2)) ?? about([shown[0]])) : undefined;
    case "class":
      return views.find((view) => view.classId === state.classId) ?? views[0];
    case "tab":
      return views.find((view) => view.title === state.tab) ?? views[0];
  }
}
