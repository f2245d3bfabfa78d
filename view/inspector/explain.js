// Why the sentence was not translated as wanted.

import "./remedies.js";
import { follow } from "./api.js";
import { byId, fill, make, onSubmit, phrase } from "./dom.js";
import { ledger } from "./numbers.js";
import { settings, state, update, watch } from "./state.js";

const area = byId("verdict");

onSubmit(byId("ask-why"), () => update({ wanted: byId("wanted").value }));
watch(["wanted", "text"], ({ wanted, text }) => {
  byId("wanted").value = wanted;
  byId("ask-why").hidden = !text;
});
const isFresh = follow("explain", area, {
  request: () => state.text && state.wanted && { text: state.text, wanted: state.wanted, ...settings() },
  show: (answer) => (answer ? show(answer) : [area, byId("leads")].forEach((part) => fill(part))),
  isOpen: () => state.tab === "explain",
});

function show(answer) {
  const { kind, verdict, output, rival, obstacles, differences, pop_limit } = answer;
  const hasRival = rival && rival.target_words.join(" ") !== output.target_words.join(" ");
  const sentences = {
    Source: marked(answer.source_words, obstacles, "source"),
    Wanted: marked(answer.wanted_words, obstacles, "target"),
    Output: output.target_words,
    ...(hasRival && { Rival: rival.target_words }),
  };
  const button = (label, changes) =>
    make("button", { data: { key: label }, onclick: () => isFresh() && update(changes) }, label);
  fill(area,
    make(`p.verdict.${kind}`, verdict),
    make("dl", Object.entries(sentences).map(([name, words]) =>
      [make("dt", name), make("dd", phrase(words))])),
    answer.wanted && kind !== "produced" && make("p.row",
      button("Draw the wanted", { drawn: true, rank: 0 }),
      button("Draw the output", { drawn: false, rank: 0 }),
      kind === "model" && pop_limit && pop_limit <= state.system.limits.pop_limit &&
        button("Use that pop limit", { pop_limit })),
    obstacles.length > 0 && [
      make("h2", "Left out"),
      make("dl", obstacles.map(({ side, words, reason }) => [
        make("dt", side === "source" ? "Source" : "Wanted"),
        make("dd", make("mark.obstacle", phrase(words)), " ", make("span.quiet", reason)),
      ])),
    ]);
  fill(byId("leads"), differences.length > 0 && [
    make("h2", "Where the scores differ"),
    ledger(["Feature", "Wanted", hasRival ? "Rival" : "Output", "Weight", "Lead"],
      differences.map((d) => [d.feature, d.wanted, d.rival, d.weight, d.lead])),
  ]);
}

function marked(words, obstacles, side) {
  const spans = obstacles.filter((obstacle) => obstacle.side === side).map(({ span }) => span);
  const isLeftOut = (at) => spans.some(([start, end]) => start <= at && at < end);
  return words.map((word, at) => (isLeftOut(at) ? make("mark.obstacle", word) : word));
}
