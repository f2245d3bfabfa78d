// A text's translations, in the browser's storage. Each has its own key, so tabs can share a text.

import { askWithRetries, refreshSystem } from "./api.js";
import { byId } from "./dom.js";
import { recall, remember, state, update, watch } from "./state.js";
import { work } from "./work.js";

const LATEST = "text";
const UNTYPED = { target: "", status: "draft" };
const NOT_KEPT = "The browser cannot keep this work. Save it before you leave the page.";

// A draft has its `target`, and a `status`: draft, confirmed, or pending until the model has it.
let drafts = [];
let isTeaching = false;

const keyOf = (line) => `draft ${state.document.id} ${line}`;

export const draftOf = (line) => drafts[line] ?? UNTYPED;

function read(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function write(area, key, value) {
  work(area, () => {
    try {
      if (value) localStorage.setItem(key, JSON.stringify(value));
      else localStorage.removeItem(key);
    } catch {
      throw new Error(NOT_KEPT);
    }
  });
}

/** FNV-1a. A text that is opened again gets its drafts back, under any name. */
function idOf(lines) {
  let hash = 0x811c9dc5;
  for (const letter of lines.join("\n")) hash = Math.imul(hash ^ letter.codePointAt(0), 0x01000193);
  return `${lines.length}-${hash >>> 0}`;
}

function show(opened, line) {
  drafts = opened?.lines.map((_, at) => read(`draft ${opened.id} ${at}`)) ?? [];
  const first = opened?.lines.findIndex((source, at) => source.trim() && draftOf(at).status === "draft");
  update({ document: opened, line: opened && (line in opened.lines ? line : Math.max(first, 0)) });
}

export function openDocument(name, lines) {
  const opened = { name, lines, id: idOf(lines) };
  remember(LATEST, opened);
  write(byId("document-name"), LATEST, opened);
  show(opened, null);
}

export function discardDocument() {
  for (const [line, draft] of drafts.entries()) if (draft) write(byId("behind"), keyOf(line), null);
  if (read(LATEST)?.id === state.document.id) write(byId("document-name"), LATEST, null);
  remember(LATEST, null);
  show(null);
}

export function setDraft(line, target, status) {
  drafts[line] = target ? { target, status } : null;
  write(byId("behind"), keyOf(line), drafts[line]);
  update({ drafted: state.drafted + 1 });
}

/** Sends the pending lines to the model. To send one twice does no harm. */
export function teach() {
  const next = () => drafts.findIndex((draft) => draft?.status === "pending");
  if (isTeaching || !state.system?.editable || next() < 0) return;
  isTeaching = true;
  work(byId("document-lines"), async (job) => {
    let problem = "";
    for (let line = next(); line >= 0; line = next()) {
      const [draft, source] = [drafts[line], state.document.lines[line]];
      const failure = await askWithRetries("edit", { correct: { source, target: draft.target } }, job)
        .then(() => null, (error) => error);
      if (failure) problem = `The model has not learned line ${line + 1}. ${failure.message}`;
      await refreshSystem(job);
      if (drafts[line] === draft) setDraft(line, draft.target, failure ? "draft" : "confirmed");
    }
    if (problem) throw new Error(problem);
  }).then(() => (isTeaching = false));
}

addEventListener("storage", ({ key }) => {
  const line = Number(key?.split(" ").at(-1));
  if (!state.document || key !== keyOf(line)) return;
  drafts[line] = read(key);
  update({ drafted: state.drafted + 1 });
});
watch(["system", "document"], teach);

// A tab keeps to its own text, and a new tab gets the one that was opened last.
show(recall(LATEST) ?? read(LATEST), state.line);
