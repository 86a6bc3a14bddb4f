// Puts the pieces to work on the page that Python wrote.
import { loadPlotly, Plot } from "./charts.js";
import { exploreConfusion } from "./confusion.js";
import { all, unpack, whenNear } from "./dom.js";
import { pickModels } from "./models.js";
import { followSections, offerThemes } from "./navigation.js";
import { enhanceTable } from "./tables.js";
import { exploreThresholds } from "./thresholds.js";
import { enhanceViews } from "./views.js";

const EXPLORERS = { confusion: exploreConfusion, thresholds: exploreThresholds };
const outsideExplorers = (selector) => all(selector).filter((element) => !element.closest(".explorer"));

outsideExplorers(".table").forEach(enhanceTable);
outsideExplorers(".views").forEach(enhanceViews);
followSections(document.querySelector("nav"));
const payload = JSON.parse(await unpack("data"));
pickModels(payload.models, document.querySelector("nav"));
offerThemes(document.querySelector("nav"));

for (const box of outsideExplorers(".chart")) {
  whenNear(box, () => loadPlotly().then(() => new Plot(box, payload.kept[box.dataset.spec]).draw()));
}
for (const box of all(".explorer")) {
  whenNear(box, async () => {
    await loadPlotly();
    const live = box.querySelector(".live");
    live.hidden = false;
    box.classList.add("is-live");
    EXPLORERS[box.dataset.kind](live, payload.kept[box.dataset.kept], payload.kept);
  });
}
document.documentElement.classList.add("ready");
