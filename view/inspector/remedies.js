// The changes that give the wanted translation, and what each does to other sentences.

import { follow, askWithRetries } from "./api.js";
import { edit } from "./changes.js";
import { byId, fill, make } from "./dom.js";
import { sample } from "./files.js";
import { settings, state, update, watch } from "./state.js";
import { cancel, work } from "./work.js";

const area = byId("remedies");
const trials = byId("trials");
// The request for each remedy's trial, with the place for its effect.
let effects = [];

const isFresh = follow("remedies", area, {
  request: () => state.text && state.wanted && { text: state.text, wanted: state.wanted, ...settings() },
  show,
  isOpen: () => state.tab === "explain",
});
watch(["testSet"], () => isFresh() && tryOut());
watch([], () => isFresh() || cancel(trials));

function show(answer) {
  const remedies = answer?.remedies ?? [];
  effects = [];
  fill(area, remedies.length > 0 && [
    make("h2", "What gives it ", make("span.quiet", "each was tried")),
    make("ul.remedies", remedies.map(item)),
  ]);
  tryOut();
}

function item({ kind, advice, change, pairs, command }) {
  const effect = (change.weights || change.glossary) && make("p.quiet.effect");
  // What a model can save was tried without the page's settings, so using it puts those back.
  const canSave = state.system.model && (change.remove || change.forget || change.correct || change.weights);
  const ground = canSave ? { weights: {}, pop_limit: null, glossary: {} } : settings();
  if (effect) effects.push([{ ...ground, change }, effect]);
  const isEdit = state.system.editable && canSave;
  const isHiding = change.remove || change.forget;
  const isSetting = effect || change.pop_limit <= state.system.limits.pop_limit;
  // The button goes once its remedy works, so the focus moves to the way back.
  const act = (action) => async () => {
    if (!isFresh()) return;
    await action();
    byId("changes").querySelector("button")?.focus({ preventScroll: true });
  };
  return make(`li.remedy.${kind}`,
    make("p", make("b", advice)),
    pairs.length > 0 && make("ul.examples", pairs.map(pair)),
    effect,
    make("p.row",
      isSetting && make("button", { onclick: act(() => adopt(change, ground)) }, "Use on this page"),
      isEdit && make("button", { onclick: act(() => edit(change, { weights: {}, pop_limit: null })) }, "Change the model")),
    isEdit && isHiding && make("p.quiet", "This only hides the pairs, so they can come back. To erase them for good:"),
    command && (!isEdit || isHiding) && make("code.command", command));
}

const pair = ({ corpus, line, source, target, rule }) =>
  make("li",
    make("div", { dir: "auto" }, source),
    make("div", { dir: "auto" }, target),
    make("small", make("bdi", `${corpus}:${line}`), ", for ", make("bdi", rule)));

const adopt = ({ weights, glossary, pop_limit }, ground) =>
  update({
    weights: { ...ground.weights, ...weights },
    glossary: { ...ground.glossary, ...glossary },
    pop_limit: pop_limit ?? ground.pop_limit,
  });

/** A model without a development set is tried on the open test set. */
function tryOut() {
  const lines = state.testSet && !state.system.has_dev ? sample(state.testSet.lines) : [];
  for (const [, place] of effects) place.textContent = "Trying it on other sentences…";
  work(trials, async (job) => {
    for (const [request, place] of effects) {
      const { effect } = await askWithRetries("effect", { ...request, lines }, job);
      const hint = lines.length || state.system.has_dev ? "" : " Open a test set to try it there.";
      place.textContent = effect + hint;
    }
  });
}
