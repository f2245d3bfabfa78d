// Opens a test set, and has the server analyse it, a batch of lines at a time.

import { askWithRetries } from "./api.js";
import { byId, onSubmit } from "./dom.js";
import { LIMITS, batch, readTestSet } from "./files.js";
import { showFindings } from "./findings.js";
import { recall, remember, same, settings, state, update, watch } from "./state.js";
import { cancel, work } from "./work.js";

const [form, area, progress] = ["open-set", "findings", "progress"].map(byId);
// The set and settings of the analysis in hand, and its lines so far.
let run = { results: [] };

function open(testSet) {
  remember("testSet", testSet);
  update({ testSet, only: "", first: 0 });
}

function analyse({ testSet, revision, page, system }) {
  const key = [settings(), revision];
  if (testSet === run.testSet && same(key, run.key)) return;
  cancel(progress);
  run = { results: [] };
  if (!testSet || !system || page !== "set") return;
  const { results } = (run = { testSet, key, results: [] });
  show();
  work(progress, async (job) => {
    while (results.length < testSet.lines.length) {
      const lines = batch(testSet.lines, results.length);
      const answer = await askWithRetries("analyse", { ...key[0], lines }, job);
      results.push(...answer.lines.map((found, at) => ({ ...found, ...lines[at], line: results.length + at + 1 })));
      show();
    }
  });
}

function show() {
  area.hidden = !run.testSet;
  if (area.hidden || state.page !== "set") return;
  const [done, total] = [run.results.length, run.testSet.lines.length];
  Object.assign(progress, { max: total, value: done, hidden: done === total });
  byId("set-name").textContent = `${run.testSet.name}: ${done < total ? `${done} of ` : ""}${total} lines`;
  showFindings(run.results);
}

byId("set-limits").textContent = LIMITS;
onSubmit(form, () =>
  work(form, async () => open(await readTestSet(byId("set-source").files[0], [...byId("set-references").files]))));
byId("open-dev").addEventListener("click", () =>
  work(form, async (job) => open({ name: "The development set", ...(await askWithRetries("dev", {}, job)) })));
watch(["system"], ({ system }) => (byId("open-dev").hidden = !system?.has_dev));
watch(["page"], () => cancel(form));
watch([], analyse);
watch(["page", "sort", "only", "first"], show);
update({ testSet: recall("testSet") });
