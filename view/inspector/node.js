// The panel of rules: all of the derivation's with their shares of the score, or one in full.

import { follow } from "./api.js";
import { drawnOf, isShown } from "./derivation.js";
import { byId, fill, make, phrase } from "./dom.js";
import { nodeOf } from "./highlight.js";
import { bar, featureLedger, fixed, largest, signed } from "./numbers.js";
import { chooseNode } from "./picture.js";
import { exampleList, labelList, ruleText, seen } from "./rules.js";
import { state, update, watch } from "./state.js";

const panel = byId("rules");
let opened = null;

const gapColours = ({ children }) => children.map((child) => nodeOf(child).colour);
const badge = ({ name, colour }) => make("span.badge", { style: { "--colour": colour } }, name);
const describe = (node) =>
  node.glue && node.children.length > 1
    ? make("span.quiet", `glues ${node.children.length} pieces in order`)
    : ruleText(node, gapColours(node));

const isFresh = follow("node", panel, {
  request: () => isShown("picture") && nodeOf(state.node) && { ...state.shown.request, picture: "trees", node: state.node },
  show: (answer, request) => request && (answer ? showOne(nodeOf(request.node), answer) : showAll(state.shown)),
});
watch(["shown", "node"], ({ shown, node }) => shown?.svg && !nodeOf(node) && showAll(shown));
panel.addEventListener("keydown", ({ key }) => key === "Escape" && chooseNode(null));

// A rule's line and its "All rules" have one key, so the focus passes between them.
const keyOf = ({ node }) => `rule ${node}`;

function showAll({ nodes }) {
  const scale = largest(nodes.map(({ score }) => score));
  const line = (node) =>
    make("button.choice.share", { data: { node: node.node, key: keyOf(node) }, onclick: () => chooseNode(node.node) },
      badge(node), describe(node),
      make("span.number", signed(node.score)), bar(node.score, scale));
  if (opened && panel.contains(document.activeElement)) document.activeElement.dataset.key = keyOf(opened);
  fill(panel,
    make("h2", "Rules, and their shares of the score"),
    nodes.map(line),
    state.system.rescores && make("p.quiet", "The neural features judge a whole sentence, so its root has them."));
  if (opened && panel.contains(document.activeElement)) document.activeElement.scrollIntoView({ block: "nearest" });
  opened = null;
}

function showOne(node, answer) {
  const hasWords = node.source.some((part) => !("gap" in part));
  const lookUp = () => {
    if (!isFresh()) return;
    update({ tab: "lookup", phrase: answer.phrase });
    byId("phrase").focus();
  };
  const heading = make("div.row.spread",
    make("h2.title", { data: { node: node.node } }, badge(node), " ", describe(node)),
    make("button", { data: { key: keyOf(node) }, onclick: () => chooseNode(null) }, "All rules"));
  fill(panel,
    heading,
    make("h3", "Training pairs ", answer.count > 0 && make("span.quiet", seen(answer.count))),
    answer.examples.length ? exampleList(answer.examples, gapColours(node)) : make("p.quiet", noPairs(answer)),
    answer.labellings && [make("h3", "Labels"), labelList(answer)],
    hasWords && make("button.link", { onclick: lookUp }, "Other rules with this source side"),
    make("h3", "Rivals for this span"),
    rivals(answer),
    make("h3", "Share of the score ", make("span.quiet", `of ${fixed(drawnOf(state.shown).score)} in all`)),
    featureLedger(answer.features, state.shown.weights));
  opened = node;
  heading.scrollIntoView({ block: "nearest" });
}

const noPairs = ({ features }) =>
  features.Correction || features.ExactMatch
    ? "This is a stored translation. It needs no search."
    : features.MarkedRule
      ? "None: only the Transformer supports this."
      : "None: this rule glues, copies, or was given as it is.";

function rivals({ rivals, rivals_from }) {
  if (!rivals.length) return make("p.quiet", "None of the translations that the search kept has other words for just this span.");
  // A rival's gaps are grey, because they are none of the picture's nodes.
  const rival = (other) =>
    make("li", { title: other.translation },
      phrase(other.words.length ? other.words : ["ε"]),
      make("span.quiet", ruleText(other, ["var(--quiet)"])),
      make("span.number", other.loss === null ? "stored" : other.translation === rivals_from && !other.loss ? "best" : signed(-other.loss)));
  return [
    make("ul.rivals", rivals.map(rival)),
    make("p.quiet",
      "Each number compares the best sentence that has those words here with the search's best: “",
      make("bdi", rivals_from), "”"),
  ];
}
