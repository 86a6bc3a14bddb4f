// Light or dark: the system's choice until the reader makes one, which every report then remembers.
import { make } from "../dom.js";

const KEY = "reportgen-theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;

/** A sandboxed frame has no storage, and says so by throwing. */
function storage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

export function themeButton() {
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const button = make("button", { class: "theme quiet", onclick: () => choose(isDark() ? "light" : "dark") });

  function describe() {
    button.ariaLabel = isDark() ? "Light theme" : "Dark theme";
    button.replaceChildren("◐", make("span", {}, ` ${button.ariaLabel}`));
  }

  /** @param {string} theme */
  function choose(theme) {
    root.dataset.theme = theme;
    storage()?.setItem(KEY, theme);
  }

  root.dataset.theme = storage()?.getItem(KEY) ?? "";
  onTheme(describe);
  describe();
  return button;
}

/** @param {() => void} listener */
export function onTheme(listener) {
  system.addEventListener("change", listener);
  new MutationObserver(listener).observe(root, { attributeFilter: ["data-theme"] });
}
