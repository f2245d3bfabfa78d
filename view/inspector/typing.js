// The line that is being typed. A completion is only drawn behind the box, so no answer can change the text.

import "./document.js";
import { askWithRetries } from "./api.js";
import { byId, fill, make } from "./dom.js";
import { draftOf, setDraft, teach } from "./drafts.js";
import { same, settings, state, update, watch } from "./state.js";
import { cancel, work } from "./work.js";

const RIGHT_TO_LEFT = /[\p{sc=Arab}\p{sc=Hebr}\p{sc=Syrc}\p{sc=Thaa}\p{sc=Nkoo}\p{sc=Adlm}]/gu;
const UNSPACED = /[\p{sc=Hani}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u;
// Safari ends a composition before the key that ended it, which then has only this code.
const INPUT_METHOD_KEY = 229;

const [box, ahead, sourceLine] = ["typed", "ahead", "typing-source"].map(byId);
// The latest answer, and the latest request: its `prefix`, and its `subject`, which is all the rest.
let [answer, asked] = [null, {}];
let [isWaiting, isComposing, isDismissed] = [false, false, false];

const source = () => state.document?.lines[state.line] ?? "";
const subject = () => [source(), settings(), state.revision];

/** An earlier answer serves for as long as the typing agrees with it. */
const fitting = () => answer?.line === source() && answer.translation.startsWith(box.value) && answer;
const rest = () => (fitting() && !isDismissed ? answer.translation.slice(box.value.length) : "");

/** A keystroke waits for the last one's answer. To drop that request would stop the sentence's parse. */
function complete() {
  const request = { subject: subject(), prefix: box.value };
  if (state.page !== "type" || !state.system || !source().trim()) {
    [asked, isWaiting] = [{}, false];
    return cancel(ahead);
  }
  if (isComposing || same(request, asked) || (isWaiting && same(request.subject, asked.subject))) return;
  [asked, isWaiting] = [request, true];
  work(ahead, async (job) => {
    const line = source();
    answer = { ...(await askWithRetries("complete", { ...settings(), source: line, prefix: request.prefix }, job)), line };
  }).then(() => {
    if (asked !== request) return;
    isWaiting = false;
    draw();
    complete();
  });
}

/** Most of the letters decide, since a line may start with a name in another script. */
const direction = (text) =>
  2 * (text.match(RIGHT_TO_LEFT)?.length ?? 0) > (text.match(/\p{L}/gu)?.length ?? 0) ? "rtl" : "ltr";

function draw() {
  const known = answer?.line === source() ? answer : { source: source(), uncovered: [], translation: "" };
  const letters = [...known.source]; // The spans count code points.
  const edges = [0, ...known.uncovered.flat(), letters.length];
  const pieces = edges.slice(1).map((end, at) => letters.slice(edges[at], end).join(""));
  fill(sourceLine, pieces.map((piece, at) => (at % 2 ? make("mark", piece) : piece)));
  sourceLine.dir = direction(known.source);
  byId("editor").dir = direction(box.value + rest() || known.translation);
  byId("behind").textContent = box.value;
  ahead.textContent = rest();
  byId("accept-word").ariaDisabled = byId("accept-rest").ariaDisabled = String(!rest());
}

/** With its space, which tells the server that the word is whole. */
function nextWord() {
  const [spaced] = rest().match(/^\s*\S* ?/);
  if (!UNSPACED.test(spaced)) return spaced;
  const word = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(spaced)].find((s) => s.isWordLike);
  return word ? spaced.slice(0, word.index + word.segment.length) : spaced;
}

/** A button may be tapped in mid-composition, which a phone's keyboard is for every word. */
function settle() {
  if (isComposing) box.blur();
  box.focus();
}

function accept(part) {
  settle();
  box.setSelectionRange(box.value.length, box.value.length);
  // Unlike a new value, this can be taken back by the browser's own undo.
  if (part()) document.execCommand("insertText", false, part());
}

function move(step) {
  const { lines } = state.document;
  let line = state.line + step;
  while (lines[line]?.trim() === "") line += step;
  settle();
  if (line in lines) update({ line });
}

function confirmLine() {
  settle();
  if (!box.value.trim()) return;
  setDraft(state.line, box.value.trim(), state.system?.editable === false ? "confirmed" : "pending");
  move(1);
  teach();
}

function typed() {
  if (/[\r\n]/.test(box.value) && !isComposing) box.value = box.value.replace(/[\r\n]+/g, " ");
  isDismissed = false;
  if (box.value === draftOf(state.line).target) update({});
  else setDraft(state.line, box.value, "draft");
}

watch(["document", "line"], () => (isDismissed = false));
watch([], () => {
  const { target } = draftOf(state.line);
  if (box.value !== target && !isComposing) box.value = target;
  byId("line-number").textContent = `Line ${state.line + 1}`;
  draw();
  complete();
});

box.addEventListener("input", typed);
box.addEventListener("compositionstart", () => (isComposing = true));
box.addEventListener("compositionend", () => {
  isComposing = false;
  typed();
});
box.addEventListener("keydown", (event) => {
  const { key, altKey, ctrlKey, metaKey, shiftKey } = event;
  if (event.isComposing || event.keyCode === INPUT_METHOD_KEY) return;
  // While an answer is on its way, a quick Tab must not take the focus out of the box.
  const isOffered = (rest() || (isWaiting && !isDismissed)) &&
    box.selectionStart === box.value.length && !(altKey || ctrlKey || metaKey || shiftKey);
  if (key === "Enter") confirmLine();
  else if (key === "Tab" && isOffered) accept(nextWord);
  else if (key === "ArrowDown" && isOffered) accept(rest);
  else if (key === "Escape") isDismissed = true;
  else return;
  event.preventDefault();
  draw();
});

const ACTIONS = {
  "accept-word": () => accept(nextWord),
  "accept-rest": () => accept(rest),
  "confirm-line": confirmLine,
  "previous-line": () => move(-1),
  "next-line": () => move(1),
};
for (const [id, action] of Object.entries(ACTIONS)) {
  byId(id).addEventListener("click", action);
  // The box keeps the focus, so a phone's keyboard stays open.
  byId(id).addEventListener("mousedown", (event) => event.preventDefault());
}
