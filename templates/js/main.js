// Puts the pieces to work on the page that Python wrote.
import { mount } from "./blocks.js";
import { unpack } from "./dom.js";
import { followSections, keepInAddress, printAtRest, stateInAddress } from "./frame/navigation.js";
import { hidingBanner, modelPicker } from "./frame/picker.js";
import { themeButton } from "./frame/theme.js";
import { createStore } from "./state/store.js";

const [nav, main] = [document.querySelector("nav"), document.querySelector("main")];
nav.prepend(themeButton());

unpack("data").then((text) => {
  /** @type {Scorecard} */
  const report = JSON.parse(text);
  const page = { report, store: createStore(stateInAddress(report)) };
  if (report.models.length > 1) {
    nav.append(modelPicker(page));
    main.querySelector("header").after(hidingBanner(page, main));
  }
  document.documentElement.classList.add("ready");
  mount(main, page);
  followSections(nav, page);
  keepInAddress(page);
  printAtRest(page);
});
