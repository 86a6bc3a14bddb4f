// Small helpers. Text only ever enters the page as text nodes.

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

export function choice(label, names, onChange) {
  const select = make("select", { "aria-label": label, onchange: () => onChange(select.selectedIndex) });
  select.append(...names.map((name) => new Option(name)));
  return make("label", {}, label, select);
}

export function segments(label, names, onChange) {
  const buttons = names.map((name, at) => make("button", { onclick: () => onChange(at) }, name));
  const group = make("span", { class: "segments", role: "group", "aria-label": label }, ...buttons);
  group.press = (chosen) => {
    for (const [at, button] of buttons.entries()) button.setAttribute("aria-pressed", at === chosen);
  };
  return group;
}

// A row is an array of texts or nodes, of which the first names it.
export function grid(label, headings, rows) {
  const head = headings.map((text, at) => (text ? make("th", { scope: "col", class: at ? "" : "name" }, text) : make("td")));
  const body = rows.map((cells) => make("tr", {}, ...cells.map((cell, at) => make(at ? "td" : "th", {}, cell))));
  const table = make("table", {}, make("thead", {}, make("tr", {}, ...head)), make("tbody", {}, ...body));
  return make("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": label }, table);
}

export function shortened(text, most) {
  const letters = [...text];
  if (letters.length > most) letters.splice(Math.ceil((most - 1) / 2), letters.length - most + 1, "…");
  return letters.join("");
}

const NUMBER = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });
export const count = (value) => NUMBER.format(value).replace("-", "−");

// As in Python, 0 and 100 are printed only when they are true.
export function percent(share) {
  if (Number.isNaN(share)) return "–";
  const exact = Number((100 * share).toFixed(10));
  const value = Math.abs(exact % 1) === 0.25 ? exact * (1 - 1e-12) : exact; // Python rounds a half to even.
  const digits = [1, 2, 3, 4].find((d) => value % 100 === 0 || Number(value.toFixed(d)) % 100 !== 0) ?? 5;
  return value.toFixed(digits).replace("-", "−");
}

export async function unpack(id) {
  const text = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

export function whenNear(element, action) {
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      action();
    },
    { rootMargin: "200px" },
  );
  observer.observe(element);
}
