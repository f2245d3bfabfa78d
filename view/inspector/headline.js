// The translation, and what is known of it: confidence, memory matches, markup and split words.

import { drawnOf } from "./derivation.js";
import { byId, fill, make, phrase } from "./dom.js";
import { fixed } from "./numbers.js";
import { watch } from "./state.js";

const ABOUT_A_WORD = /^The word (.+) (?:is|seems to be) (unknown to the model|left untranslated)\.$/;

watch(["shown"], ({ shown }) => {
  const drawn = drawnOf(shown);
  byId("welcome").hidden = Boolean(shown);
  byId("result").hidden = byId("headline").hidden = !shown;
  byId("derivation").hidden = byId("rules").hidden = !shown?.svg;
  if (!shown) return;
  byId("translation").textContent = drawn?.translation ?? "";
  byId("standing").textContent = shown.svg
    ? standing(drawn, shown.request)
    : drawn ? "The sentence has no words to translate." : "The grammar has no derivation for this sentence.";
  fill(byId("notes"),
    drawn?.matches.map((match, at) => make("p.note", origin(match), storedPair(shown.stored[at]))),
    drawn && merged(drawn.warnings).map((warning) => make("p.note.warning", warning)));
  fill(byId("pieces"),
    pieces("Source words split for the grammar", shown.splits, split),
    pieces("Target words made of parts", shown.target_splits, split),
    pieces("Markup in the source", shown.markup.source, element),
    pieces("Markup in the translation", shown.markup.target, element));
});

function standing({ score, confidence, matches }, { wanted, rank, weights, glossary, pop_limit }) {
  const notes = [
    !matches.length && `score ${fixed(score)}`,
    confidence !== null && `confidence ${fixed(confidence)}`,
    wanted && "as you wanted it",
    rank && `alternative ${rank + 1}`,
    Object.keys(weights).length && "your weights",
    Object.keys(glossary).length && "your glossary",
    pop_limit && `pop limit ${pop_limit}`,
  ];
  return notes.filter(Boolean).join(" · ");
}

const origin = ({ corpus, line, origin }) => [
  "From the translation memory: ",
  corpus ? make("bdi", origin ?? `the corpus ${corpus}, line ${line}`) : "a stored correction",
  !corpus && origin && [" (", make("bdi", origin), ")"],
  ".",
];

const storedPair = (pair) => pair && [pair.source, pair.target].map((side) => make("small", { dir: "auto" }, side));

/** The warnings that differ only in their word become one. */
function merged(warnings) {
  const parts = warnings.map((warning) => warning.match(ABOUT_A_WORD) ?? [warning]);
  return [...Map.groupBy(parts, ([whole, , kind]) => kind ?? whole)].map(([kind, own]) =>
    own.length > 1 && own[0][1]
      ? `${own.length} words ${kind.startsWith("left") ? "seem to be" : "are"} ${kind}: ${own.map(([, word]) => word).join(", ")}.`
      : own[0][0]);
}

const pieces = (title, items, write) => items.length > 0 && make("p", `${title}:`, items.map(write));

const split = ({ token, parts }) => make("span", make("bdi", token), " → ", phrase(parts));

const element = ({ opening, text, closing }) =>
  make("span", make("code", opening), make("bdi", text), make("code", closing));
