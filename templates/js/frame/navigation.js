// Going to sections, keeping the state in the address, and printing.
import { all } from "../dom.js";
import { fromFragment, toFragment } from "../state/fragment.js";
import { AT_REST } from "../state/store.js";

const HAS_ADDRESS = location.protocol !== "about:"; // A notebook's frame has none of its own.
const ALL_KEYS = /** @type {(keyof State)[]} */ (Object.keys(AT_REST));

/** So that Back returns to this place. */
export function rememberPlace() {
  if (HAS_ADDRESS) history.pushState(null, "", location.href);
}

/** @param {string | null} id */
function goTo(id) {
  const target = document.getElementById(id);
  target?.querySelector(":scope.appendix > details")?.setAttribute("open", "");
  target?.scrollIntoView();
  target?.focus({ preventScroll: true });
}

/** The links scroll rather than load: that would lose the state, or in a notebook's frame load the notebook. @param {HTMLElement} nav @param {Page} page */
export function followSections(nav, { store, signal }) {
  const idOf = (/** @type {HTMLElement} */ link) => link.getAttribute("href").slice(1);
  const links = all("a", nav);
  for (const link of [...links, ...all(".skip")]) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      rememberPlace();
      goTo(idOf(link));
    });
  }

  function follow() {
    const tops = links.map((link) => document.getElementById(idOf(link)).getBoundingClientRect().top);
    const focused = links.findIndex((link) => idOf(link) === document.activeElement.id);
    const isAtEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
    const current = isAtEnd && tops[focused] >= 0 ? focused : tops.findLastIndex((top) => top < innerHeight / 4);
    const marked = scrollY > 0 ? Math.max(current, 0) : 0;
    for (const [at, link] of links.entries()) link.ariaCurrent = at === marked ? "true" : null;
    store.set({ section: scrollY > 0 && current >= 0 ? idOf(links[current]) : null });
  }

  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (load?.type !== "reload") goTo(store.state.section);
  addEventListener("scroll", follow, { passive: true, signal });
  addEventListener("focusin", follow, { signal });
  follow();
}

/** @param {Scorecard} report */
export function stateInAddress(report) {
  return fromFragment(location.hash.slice(1), report);
}

/** @param {Page} page @param {(dataset: string | null) => void} open Called when the address names another data set. */
export function keepInAddress({ report, store, signal }, open) {
  if (!HAS_ADDRESS) return;
  let timer = 0;
  signal.addEventListener("abort", () => clearTimeout(timer));
  store.subscribe(ALL_KEYS, (state) => {
    clearTimeout(timer); // Safari allows only a few changes of address a second.
    timer = setTimeout(() => {
      const fragment = toFragment(state, report);
      history.replaceState(null, "", location.href.split("#")[0] + (fragment && `#${fragment}`));
    }, 200);
  });
  function followAddress() {
    const state = stateInAddress(report);
    if (state.dataset !== store.state.dataset) return open(state.dataset);
    store.set(state);
    goTo(store.state.section);
  }
  addEventListener("hashchange", followAddress, { signal });
}

/** The still charts that are printed show the whole report, so its text must too. @param {Page} page */
export function printAtRest({ store, signal }) {
  let before = store.state;
  function rest() {
    before = store.state;
    store.set({ ...AT_REST, dataset: before.dataset });
  }
  addEventListener("beforeprint", rest, { signal });
  addEventListener("afterprint", () => store.set(before), { signal });
}
