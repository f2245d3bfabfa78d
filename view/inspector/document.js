// The text that is being translated: opening it, listing its lines, and saving the translation.

import { ask } from "./api.js";
import { byId, fill, make } from "./dom.js";
import { discardDocument, draftOf, openDocument } from "./drafts.js";
import { LIMITS, readLines } from "./files.js";
import { state, update, watch } from "./state.js";
import { cancel, work } from "./work.js";

// Lines listed on each side of the one that is being typed.
const NEARBY = 10;
const STATUSES = { draft: "", pending: "not learned yet", confirmed: "confirmed" };

const [controls, file] = ["open-document", "document-file"].map(byId);

const confirmedPairs = () =>
  state.document.lines.flatMap((source, at) => (draftOf(at).status === "draft" ? [] : [[source, draftOf(at).target]]));

function download(ending, content) {
  const href = URL.createObjectURL(new Blob([content]));
  make("a", { href, download: state.document.name.replace(/(\.[^.]*)?$/, ending) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function row(source, line) {
  const { target, status } = draftOf(line);
  const choose = () => {
    update({ line });
    byId("typed").focus();
  };
  return source.trim() && make("button.choice.segment",
    { ariaPressed: String(line === state.line), data: { key: line }, onclick: choose },
    make("span.number.quiet", String(line + 1)),
    make("span", { dir: "auto" }, source),
    make("span", { dir: "auto" }, target),
    make("small.quiet", STATUSES[status]));
}

watch(["document", "line", "drafted"], ({ document: opened, line }) => {
  byId("opened").hidden = byId("saving").hidden = !opened;
  byId("document-limits").hidden = Boolean(opened);
  if (!opened) return;
  const [first, total] = [Math.max(line - NEARBY, 0), opened.lines.filter((source) => source.trim()).length];
  byId("document-name").textContent = `${opened.name}: ${confirmedPairs().length} of ${total} lines confirmed`;
  fill(byId("document-lines"), opened.lines.slice(first, line + NEARBY + 1).map((source, at) => row(source, first + at)));
});
watch(["page", "line"], () => cancel(controls));

byId("document-limits").textContent = LIMITS;
file.addEventListener("change", async () => {
  const [chosen] = file.files;
  file.value = ""; // Or choosing the same file again would do nothing.
  await work(controls, async () => chosen && openDocument(chosen.name, await readLines(chosen)));
  byId("typed").focus();
});
byId("save-text").addEventListener("click", () =>
  download(".translated.txt", state.document.lines.map((_, at) => `${draftOf(at).target}\n`).join("")));
byId("save-tmx").addEventListener("click", () =>
  work(controls, async () => download(".tmx", (await ask("tmx", { pairs: confirmedPairs() })).tmx)));
byId("discard").addEventListener("click", () =>
  confirm("Delete this text and its translation from the browser?") && discardDocument());
