// Loads the views, and asks for what they share: the system, and the sentence's derivation.

import "./alternatives.js";
import "./changes.js";
import "./explain.js";
import "./headline.js";
import "./lookup.js";
import "./node.js";
import "./picture.js";
import "./scores.js";
import "./tabs.js";
import "./testset.js";
import "./typing.js";
import "./weights.js";
import { follow, refreshSystem } from "./api.js";
import { inspection } from "./derivation.js";
import { byId, onSubmit, radios } from "./dom.js";
import { state, update, watch } from "./state.js";
import { work } from "./work.js";

const source = byId("source");

const askSystem = () => work(byId("sliders"), refreshSystem);

function title({ page, text, drawn, rank, picture, weights }) {
  const notes = [
    { sentence: text, set: "Test set", type: "Type" }[page],
    ...(page === "sentence" ? [drawn && "as wanted", rank && `alternative ${rank + 1}`, picture === "grid" && "grid"] : []),
    Object.keys(weights).length && "your weights",
  ];
  return [...notes, "chiasm inspector"].filter(Boolean).join(" · ");
}

askSystem();
addEventListener("reconnected", askSystem);
follow("inspect", byId("result"), {
  request: inspection,
  show: (answer, request) => update({ shown: answer && { ...answer, request, revision: state.revision } }),
});

watch([], () => (document.title = title(state)));
watch(["text"], ({ text }) => text && (source.value = text));
watch(["page"], ({ page }) => {
  for (const name of ["sentence", "set", "type"]) byId(name).hidden = page !== name;
});
radios(byId("pages"), "page");

onSubmit(byId("ask"), () => {
  // Asking again for the same sentence catches up with a model that was changed elsewhere.
  const revision = state.revision + (source.value === state.text);
  update({ text: source.value, page: "sentence", revision });
  askSystem();
});
source.addEventListener("keydown", (event) => {
  // While an input method composes, as for Chinese, Enter is that method's.
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  byId("ask").requestSubmit();
});
byId("ask").querySelector("button").disabled = false;
