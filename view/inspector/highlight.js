// Lights a node wherever it is shown. Whatever stands for one has its number as `data-node`.

import { byId } from "./dom.js";
import { state } from "./state.js";

const frame = byId("picture");
const all = (selector) => [...document.querySelectorAll(selector)];

export const nodeAt = (element) => {
  const owner = element?.closest?.("[data-node]");
  return owner ? Number(owner.dataset.node) : null;
};

export const nodeOf = (number) => state.shown?.nodes.find(({ node }) => node === number);

const subtree = (node) => [node, ...(nodeOf(node)?.children ?? []).flatMap(subtree)];

export function mark(name, isMarked) {
  for (const element of all("[data-node]")) element.classList.toggle(name, isMarked(element));
}

/** The picture's words on each side. The source's are drawn first. */
export function sides() {
  const words = all("#picture g.word");
  return [words.slice(0, state.shown.source_length), words.slice(state.shown.source_length)];
}

/** A word with its links and the words at their other ends. The links are drawn in order. */
function linked(word) {
  const [[sources, targets], lines] = [sides(), all("#picture g.link")];
  const links = state.shown.links.map(([i, j], place) => [sources[i], lines[place], targets[j]]);
  return [word, ...links.filter((link) => link.includes(word)).flat()];
}

/** A word lights its rule's node and its own links. A node lights all that lies under it. */
export function light(target) {
  const [node, word] = [nodeAt(target), target?.closest?.("#picture g.word")];
  const [own, under] = [word && linked(word), subtree(node)];
  const isLit = (element) =>
    word && element.matches(".word, .link") ? own.includes(element) : nodeAt(element) === node;
  mark("lit", isLit);
  mark("under", word ? isLit : (element) => under.includes(nodeAt(element)));
  frame.classList.toggle("dimmed", node !== null);
}

// A click gives its node the focus, and that must not put out the word that is pointed at.
document.addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && light(target));
document.addEventListener("pointerover", ({ target }) => light(target));
