// Tabs, with the keys of the WAI-ARIA pattern.

import { byId } from "./dom.js";
import { update, watch } from "./state.js";

const tabs = [...byId("tabs").children];
const nameOf = (tab) => tab.getAttribute("aria-controls");

watch(["tab"], (state) => {
  for (const tab of tabs) {
    const isOpen = nameOf(tab) === state.tab;
    byId(nameOf(tab)).hidden = !isOpen;
    tab.ariaSelected = String(isOpen);
    tab.tabIndex = isOpen ? 0 : -1;
  }
});

for (const [place, tab] of tabs.entries()) {
  tab.addEventListener("click", () => update({ tab: nameOf(tab) }));
  tab.addEventListener("keydown", (event) => {
    const next = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    tabs.at(next % tabs.length).focus();
    document.activeElement.click();
  });
}
