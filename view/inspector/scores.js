// The translation's features, and each language model's score for each word.

import { drawnOf } from "./derivation.js";
import { byId, fill, make } from "./dom.js";
import { featureLedger, fixed, largest } from "./numbers.js";
import { watch } from "./state.js";

const USUAL = "the taller, the less expected";
const CAPTIONS = { UpdateLM: "above 0, the updates have made it likelier" };

watch(["shown"], ({ shown }) =>
  shown?.svg ? showScores(drawnOf(shown), shown) : fill(byId("scores")));

function showScores({ features }, { weights, language_models, nodes }) {
  const colours = new Map(nodes.map(({ node, colour }) => [node, colour]));
  const chart = ({ feature, words }) => {
    const scale = largest(words.map(({ score }) => score));
    const column = ({ word, node, score }) =>
      make("li",
        { data: { node }, style: { "--size": Math.abs(score) / scale, "--colour": colours.get(node) } },
        make("span.number", fixed(score)), make("span.column"), make("bdi", word));
    return [
      make("h2", `${feature} `, make("span.quiet", `by word: ${CAPTIONS[feature] ?? USUAL}`)),
      make("ol.words", { dir: "auto" }, words.map(column)),
    ];
  };
  fill(byId("scores"),
    language_models.filter(({ words }) => words.length).map(chart),
    make("h2", "Features"),
    featureLedger(features, weights));
}
