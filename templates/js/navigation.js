// Marking the section in view, and switching between light and dark.
import { all, make } from "./dom.js";

export function followSections(nav) {
  const links = all("a", nav);
  const sections = links.map((link) => document.getElementById(link.hash.slice(1)));
  const follow = () => {
    const current = sections.findLastIndex((section) => section.getBoundingClientRect().top < innerHeight / 3);
    for (const [at, link] of links.entries()) link.ariaCurrent = at === Math.max(current, 0) ? "true" : null;
  };
  // In a notebook's frame, following a link would load the notebook itself.
  for (const [at, link] of links.entries()) {
    link.addEventListener("click", (event) => {
      if (window.top === window) return;
      event.preventDefault();
      sections[at].scrollIntoView();
    });
  }
  addEventListener("scroll", follow, { passive: true });
  follow();
}

export function offerThemes(nav) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement.dataset;
  const isDark = () => (root.theme ? root.theme === "dark" : system.matches);
  const announce = () => {
    button.textContent = isDark() ? "Light theme" : "Dark theme";
    document.dispatchEvent(new Event("theme"));
  };
  const button = make("button", {
    onclick: () => {
      root.theme = isDark() ? "light" : "dark";
      announce();
    },
  });
  system.addEventListener("change", announce);
  nav.append(button);
  announce();
}
