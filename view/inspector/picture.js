// The server's drawing, sized to the window and steered by pointer or keyboard.

import { pinAxes } from "./axes.js";
import { isShown } from "./derivation.js";
import { byId, fill, radios } from "./dom.js";
import { light, mark, nodeAt } from "./highlight.js";
import { state, update, watch } from "./state.js";

// Below this the words cannot be read, so the picture scrolls instead.
const SMALLEST = 0.7;
const SHARE_OF_WINDOW = 0.5;

const frame = byId("picture");
let drawn = null;
let slideAxes = null;

const handleOf = (node) => frame.querySelector(`g.node[data-node="${node}"]`);

export const chooseNode = (node) => isShown("picture") && update({ node });

// A hidden picture cannot be measured, so it is drawn again when its page opens.
watch(["shown", "page"], ({ shown }) => queueMicrotask(() => (shown?.svg ? draw(shown) : fill(frame))));
watch(["node"], markChosen);
radios(byId("kinds"), "picture");

function draw({ svg, nodes, request }) {
  // Nothing below the picture may move while a slider is dragged.
  const height = byId("sliders").contains(document.activeElement) ? frame.offsetHeight : 0;
  const drawing = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  drawing.setAttribute("role", "group");
  fill(frame, drawing);
  const handles = nodes.map(({ node }) => handleOf(node)).filter(Boolean);
  for (const [place, handle] of handles.entries()) {
    handle.setAttribute("role", "button");
    handle.tabIndex = place ? -1 : 0;
  }
  // A browser moves a tap to the nearest thing that takes the focus, which must not be a word's node.
  for (const word of drawing.querySelectorAll("g.word")) word.tabIndex = -1;
  slideAxes = request.picture === "grid" ? pinAxes(drawing) : null;
  if (request.text !== drawn?.text || request.picture !== drawn.picture) frame.scrollTo(0, 0);
  drawn = request;
  resize(height);
  light(null);
  markChosen(state);
}

/** Scrolls the picture, and never the page, if the node is out of sight. */
function markChosen({ node }) {
  mark("chosen", (element) => nodeAt(element) === node);
  if (!handleOf(node) || frame.contains(document.activeElement)) return;
  const box = handleOf(node).querySelector("rect").getBoundingClientRect();
  const seen = frame.getBoundingClientRect();
  if (box.right > seen.right || box.left < seen.left) frame.scrollLeft += box.left - seen.left - seen.width / 2;
  if (box.bottom > seen.bottom || box.top < seen.top) frame.scrollTop += box.top - seen.top - seen.height / 2;
}

function focusNode(node) {
  if (!handleOf(node)) return;
  for (const handle of frame.querySelectorAll('[tabindex="0"]')) handle.tabIndex = -1;
  handleOf(node).tabIndex = 0;
  handleOf(node).focus({ preventScroll: true });
}

/** Says whether the key is one that moves. */
function move(from, key) {
  const nodes = state.shown.nodes.filter(({ node }) => handleOf(node));
  const place = nodes.findIndex(({ node }) => node === from);
  const moves = {
    ArrowLeft: nodes[place - 1]?.node,
    ArrowRight: nodes[place + 1]?.node,
    ArrowUp: nodes.find(({ children }) => children.includes(from))?.node,
    ArrowDown: nodes[place].children[0],
    Home: nodes[0].node,
    End: nodes.at(-1).node,
  };
  focusNode(moves[key]);
  // A node's branches may be wider than the view, so its badge is what must show.
  handleOf(moves[key])?.querySelector("rect").scrollIntoView({ block: "nearest", inline: "center" });
  return key in moves;
}

function resize(fixedHeight) {
  const drawing = frame.firstElementChild;
  if (!drawing) return;
  frame.style.height = fixedHeight ? `${fixedHeight}px` : "";
  const { width, height } = drawing.viewBox.baseVal;
  const tallest = fixedHeight || SHARE_OF_WINDOW * innerHeight;
  const room = Math.min(frame.clientWidth / width, tallest / height, 1);
  const scale = byId("fit").checked ? Math.max(SMALLEST, room) : 1;
  drawing.setAttribute("width", Math.floor(scale * width));
  drawing.setAttribute("height", Math.floor(scale * height));
  slideAxes?.(frame);
}

frame.addEventListener("click", ({ target }) => {
  focusNode(nodeAt(target));
  chooseNode(nodeAt(target));
});
frame.addEventListener("keydown", (event) => {
  const node = nodeAt(event.target);
  if (node === null || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Enter" || event.key === " ") chooseNode(node);
  else if (event.key === "Escape") chooseNode(null);
  else if (!move(node, event.key)) return;
  event.preventDefault();
});
frame.addEventListener("scroll", () => slideAxes?.(frame));
addEventListener("resize", () => resize());
byId("fit").addEventListener("change", () => resize());
