// What has been changed, in the model or for this page only, with a way back from each change.

import { ask, askWithRetries } from "./api.js";
import { byId, fill, make } from "./dom.js";
import { recall, remember, state, update, watch } from "./state.js";
import { cancel, work } from "./work.js";

const area = byId("changes");

// The edits of this tab, oldest first. Each has its model, what it did, and the edit that undoes it.
let edits = recall("edits") ?? [];

const ownEdits = () => edits.filter(({ model }) => state.system?.editable && model === state.system.model);
const without = (object, names) =>
  Object.fromEntries(Object.entries(object).filter(([name]) => !names.includes(name)));

/** An edit is sent once and never again by itself, since it may have been made. */
function send(change, record) {
  if (area.ariaBusy === "true") return;
  return work(area, async (job) => {
    edits = record((await ask("edit", change)).undo);
    remember("edits", edits);
    const weights = without(state.weights, Object.keys(change.weights ?? {}));
    const system = await askWithRetries("system", {}, job);
    update({ system, weights, revision: state.revision + 1 });
  });
}

export const edit = (change) =>
  send(change, (undo) => [...edits, { model: state.system.model, done: described(change), undo }]);

const undo = (last) => send(last.undo, () => edits.filter((other) => other !== last));

function described({ correct, forget, remove, weights }) {
  if (forget) return `The model has lost “${forget.target}”`;
  if (correct) return `The model stores “${correct.target}”`;
  if (remove) return `Hidden, but not erased: ${remove.map(({ corpus, line }) => `${corpus}:${line}`).join(", ")}`;
  return `The model has ${Object.entries(weights).map((entry) => entry.join(" at ")).join(", ")}`;
}

const chip = (text, label, onclick) =>
  make("span.chip", make("bdi", text), make("button.link", { data: { key: label }, ariaLabel: `${label}: ${text}`, onclick }, label));

watch(["system", "revision", "weights", "glossary", "pop_limit"], ({ weights, glossary, pop_limit }) => {
  const [last, changed] = [ownEdits().at(-1), Object.keys(weights)];
  fill(area,
    last && chip(last.done, "Undo", () => undo(last)),
    Object.entries(glossary).map(([term, target]) =>
      chip(`${term} → ${target}`, "Drop", () => update({ glossary: without(glossary, [term]) }))),
    changed.length > 0 && chip(`Your weights: ${changed.join(", ")}`, "Put back", () => update({ weights: {} })),
    pop_limit && chip(`Pop limit ${pop_limit}`, "Put back", () => update({ pop_limit: null })));
});

// A failed edit's error stays until the user goes on to something else.
watch(["text", "tab", "page", "revision"], () => area.ariaBusy === "true" || cancel(area));
