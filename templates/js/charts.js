// Drawing Python's specifications with Plotly, which is unpacked only when a chart comes into view.
import { make, shortened, unpack } from "./dom.js";
import { drawnOf, models, named, onModels } from "./models.js";

const CONFIG = { displayModeBar: false, displaylogo: false, showSendToCloud: false };
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "%": "&#37;", $: "&#36;" };
let loading;

export function loadPlotly() {
  loading ??= unpack("plotly").then((source) => document.head.append(make("script", {}, source)));
  return loading;
}

// Plotly reads tags, %{…} and $…$ in any text.
export function plain(text, most = 200) {
  return shortened(text, most).replace(/[&<>%$]/g, (found) => ENTITIES[found]);
}

// Tiles stay about square, and what no longer fits is left to the hover.
function fitHeatmap({ data: [trace], layout }, width) {
  const longest = (texts) => texts.reduce((most, text) => Math.max(most, text.replace(/&[^;]+;/g, "&").length), 0);
  const [rows, columns] = [trace.z.length, trace.z[0].length];
  const size = width < 450 || columns > 20 ? 10 : 11.5;
  const labelled = width / columns > 14;
  const left = (labelled || !layout.yaxis.title.text ? 0.54 * size * longest(layout.yaxis.ticktext) : 0) + 36;
  const step = Math.min((width - left - 8) / columns, rows < 6 ? 76 : 48);
  const tall = layout.yaxis.title.text ? step : Math.max(13, Math.min(step, 30));
  const names = 0.52 * size * longest(layout.xaxis.ticktext);
  const top = 36 + (labelled && names > step ? names : 12);
  const digits = Math.min(12, (step - 3) / (0.58 * longest(trace.text.flat())));
  const gap = step > 14 ? 2 : step > 7 ? 1 : 0;
  const ink = getComputedStyle(document.body).color;
  const edge = { automargin: false, tickfont: { size, color: ink } };
  return {
    data: [{ ...trace, xgap: gap, ygap: gap, texttemplate: digits >= 7 ? "%{text}" : "", textfont: { size: digits, color: ink } }],
    layout: {
      ...layout,
      height: top + tall * rows + 4,
      margin: { l: left, t: top, b: 4, r: Math.max(4, width - left - step * columns) },
      xaxis: { ...layout.xaxis, ...edge, showticklabels: labelled, tickangle: names > step ? -90 : 0 },
      yaxis: { ...layout.yaxis, ...edge, showticklabels: labelled || !layout.yaxis.title.text },
    },
  };
}

function forModels({ data, layout }, drawn) {
  const shows = ({ model, role }) => model === null || drawn.includes(model) || (role === "every" && !models.hidden.has(model));
  const fades = ({ model }) => model !== null && models.highlighted !== model && drawn.includes(models.highlighted);
  const traces = data.filter(({ meta }) => shows(meta)).map((trace) => ({ ...trace, opacity: fades(trace.meta) ? 0.25 : 1 }));
  if (!layout.meta.isNamed) return { data: traces, layout };
  // The models that are drawn share each category's row, and the axis widens for one that lies outside it.
  const ends = [...layout.xaxis.range];
  for (const trace of traces) {
    const shift = (drawn.indexOf(trace.meta.model) - (drawn.length - 1) / 2) * Math.min(0.26, 0.75 / drawn.length);
    trace.y = trace.y.map((y) => Math.round(y) + shift);
    ends.push(...trace.x.flatMap((x, at) => [x - trace.error_x.arrayminus[at], x + trace.error_x.array[at]]));
  }
  const range = [Math.min(...ends), Math.max(...ends)];
  const isWider = range[1] - range[0] > (layout.xaxis.range[1] - layout.xaxis.range[0]) * 1.001;
  const ticks = isWider ? { tickvals: undefined, ticktext: undefined, tickformat: layout.meta.isShare ? ".0%" : "", nticks: 5 } : {};
  return { data: traces, layout: { ...layout, xaxis: { ...layout.xaxis, range, ...ticks } } };
}

export class Plot {
  constructor(box, spec) {
    Object.assign(this, { box, spec, width: 0 });
    this.title = make("p", { class: "chart-title" }, box.dataset.title);
    this.area = make("div", { class: "plot", role: "img", "aria-label": box.dataset.title });
    box.append(this.title, this.area);
    box.classList.add("drawn");
    // A chart that is out of sight waits, so that a control answers at once however many charts there are.
    new IntersectionObserver((entries) => {
      this.inSight = entries.at(-1).isIntersecting;
      if (this.inSight && this.stale) this.draw();
    }, { rootMargin: "200px" }).observe(box);
    const refresh = () => (this.inSight ? this.draw() : Object.assign(this, { stale: true }));
    new ResizeObserver(() => this.width && box.clientWidth && box.clientWidth !== this.width && requestAnimationFrame(refresh)).observe(box);
    document.addEventListener("theme", refresh);
    if (spec.data[0].type !== "heatmap") onModels(refresh);
  }

  draw() {
    [this.width, this.stale] = [this.box.clientWidth || this.width || 300, false];
    const isHeatmap = this.spec.data[0].type === "heatmap";
    const drawn = drawnOf(this.spec.data.map(({ meta }) => meta?.model ?? null).filter((model) => model !== null), this.spec.layout.meta?.leaders);
    const { data, layout } = structuredClone(isHeatmap ? fitHeatmap(this.spec, this.width) : forModels(this.spec, drawn));
    const { color, fontFamily } = getComputedStyle(this.box.closest("figure").querySelector("figcaption"));
    const page = getComputedStyle(document.body);
    const hoverlabel = { bgcolor: page.backgroundColor, bordercolor: color, font: { color: page.color, family: fontFamily } };
    if (!this.box.previousElementSibling) this.box.closest("figure").querySelector(".legend")?.replaceChildren(...drawn.map((model) => named(model, "key")));
    const font = { ...layout.font, color, family: fontFamily };
    return window.Plotly.react(this.area, data, { ...layout, width: this.width, font, hoverlabel }, CONFIG);
  }
}
