// What has been changed, in the model or for this page only, with a way back from each change.

import { Unavailable, ask, refreshSystem } from "./api.js";
import { byId, fill, make } from "./dom.js";
import { update, watch } from "./state.js";
import { cancel, work } from "./work.js";

const area = byId("changes");
const INTERRUPTED = "The server did not answer the edit. It is back, and the edits that it has made are listed below.";

const without = (object, names) =>
  Object.fromEntries(Object.entries(object).filter(([name]) => !names.includes(name)));

/** An edit is sent once and never again by itself, since it may have been made. */
export function edit(change, pageChanges = {}) {
  if (area.ariaBusy === "true") return;
  return work(area, async (job) => {
    const failure = await ask("edit", change).then(() => null, (error) => error);
    await refreshSystem(job, failure ? {} : pageChanges);
    if (failure) throw failure instanceof Unavailable ? new Error(INTERRUPTED) : failure;
  });
}

function described({ correct, forget, remove, restore, weights }) {
  const places = (remove ?? restore)?.map(({ corpus, line }) => `${corpus}:${line}`).join(", ");
  if (forget) return `Hidden, but not erased: “${forget.target}”`;
  if (correct) return `The model stores “${correct.target}”`;
  if (places) return `${remove ? "Hidden, but not erased" : "Restored"}: ${places}`;
  return `The model has ${Object.entries(weights).map((entry) => entry.join(" at ")).join(", ")}`;
}

const chip = (text, label, onclick) =>
  make("span.chip", make("bdi", { title: text }, text), onclick
    ? make("button.link", { data: { key: label }, ariaLabel: `${label}: ${text}`, onclick }, label)
    : make("span.quiet", label));

const editChip = ({ undo, stands }) =>
  chip(described(undo.undoes), stands ? "Undo" : "changed since", stands && (() => edit(undo)));

watch(["system", "weights", "glossary", "pop_limit"], ({ system, weights, glossary, pop_limit }) => {
  const [[last, ...earlier], changed] = [system?.edits ?? [], Object.keys(weights)];
  fill(area,
    last && editChip(last),
    Object.entries(glossary).map(([term, target]) =>
      chip(`${term} → ${target}`, "Drop", () => update({ glossary: without(glossary, [term]) }))),
    changed.length > 0 && chip(`Your weights: ${changed.join(", ")}`, "Put back", () => update({ weights: {} })),
    pop_limit && chip(`Pop limit ${pop_limit}`, "Put back", () => update({ pop_limit: null })));
  byId("history").hidden = !earlier.length;
  fill(byId("earlier"), earlier.map(editChip));
});

// A failed edit's error stays until the user goes on to something else.
const dismiss = () => area.ariaBusy === "true" || cancel(area);
watch(["text", "tab", "page", "line"], dismiss);
addEventListener("submit", dismiss);
