// How a rule and the training pairs behind it are written, wherever they appear.

import { make, phrase, spaced } from "./dom.js";

const GAP_COLOURS = ["#1f66c1", "#c2490f", "#16794a", "#8347c2"];
// Words shown on each side of a match.
const CONTEXT = 10;

const gap = (colours, number, content) =>
  make("span.gap", { style: { "--colour": colours[number % colours.length] } }, content);

/** `colours` are those of the gaps, in source order. */
export function ruleText({ source, target }, colours = GAP_COLOURS) {
  const side = (parts) =>
    phrase(parts.map((part) => ("gap" in part ? gap(colours, part.gap, part.text) : part.text)));
  return make("span.rule", side(source), make("span.quiet", " → "), side(target));
}

export const exampleList = (examples, colours = GAP_COLOURS) =>
  make("ul.examples", examples.map(({ source, target, corpus, line }) =>
    make("li", marked(source, colours), marked(target, colours),
      corpus && make("small", make("bdi", `${corpus}:${line}`)))));

/** In a labelled model: the rule's commonest labelled forms, and what each label is like. */
export const labelList = ({ labellings, typical }) =>
  labellings && make("ul.examples",
    Object.entries(labellings).map(([rule, share]) => make("li", make("bdi", rule), make("small", `${Math.round(100 * share)}%`))),
    Object.entries(typical).map(([label, phrases]) =>
      make("li", make("div", make("b", label), " is like: ", make("bdi", phrases.join(" · "))))));

function marked({ words, span: [start, end], gaps }, colours) {
  const inside = [];
  for (let at = start; at < end; ) {
    const number = gaps.findIndex(([first]) => first === at);
    const next = number < 0 ? at + 1 : gaps[number][1];
    const text = words.slice(at, next).join(" ");
    inside.push(number < 0 ? make("b", text) : gap(colours, number, text));
    at = next;
  }
  const before = start > CONTEXT ? ["…", ...words.slice(start - CONTEXT, start)] : words.slice(0, start);
  const after = words.length > end + CONTEXT ? [...words.slice(end, end + CONTEXT), "…"] : words.slice(end);
  const shown = [...before, make("mark", spaced(inside)), ...after];
  return make("div", { dir: "auto", title: words.join(" ") }, spaced(shown));
}

export const seen = (count) => `seen ${["once", "twice"][count - 1] ?? `${count} times`}`;
