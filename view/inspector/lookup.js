// A source phrase's rules, with the training pairs behind each.

import { follow } from "./api.js";
import { byId, fill, make, onSubmit, pager } from "./dom.js";
import { signed } from "./numbers.js";
import { exampleList, labelList, ruleText, seen } from "./rules.js";
import { settings, state, update, watch } from "./state.js";

const LISTED = 20;

const area = byId("entries");

onSubmit(byId("ask-phrase"), () => update({ phrase: byId("phrase").value }));
watch(["phrase"], ({ phrase }) => (byId("phrase").value = phrase));
follow("lookup", area, {
  request: () => state.phrase && { ...settings(), phrase: state.phrase, first: state.rule, start: state.start, k: LISTED },
  show: (answer, request) => (answer ? show(answer, request) : fill(area)),
  isOpen: () => state.tab === "lookup",
});

function show({ sought, recased, also, rules, total }, { start }) {
  const side = ["“", make("bdi", sought), "”"];
  fill(area,
    recased && total > 0 && make("p.note", "No rule has the phrase in that case. These are the rules of ", side, "."),
    also.map((other) => make("p.note", "The rules of ",
      make("button.link", { onclick: () => update({ phrase: other }) }, make("bdi", other)), " follow these.")),
    pager("start", start, LISTED, total, "Rules"),
    rules.map(entry),
    rules[0]?.count > 0 && make("p.quiet", "A frequent phrase is counted in a sample."),
    !total && make("p.quiet", "No rule has the source side ", side, ". Try fewer words, or a gap: [X]."));
}

function entry(rule, place) {
  const notes = [
    rule.count && seen(rule.count),
    rule.features.UpdateRule && "from an update",
    !rule.usable && "past the table limit",
  ];
  const heading = [
    ruleText(rule),
    make("span.quiet", notes.filter(Boolean).join(", ")),
    make("span.number", { title: "Score, without the language model" }, signed(rule.score)),
  ];
  if (!rule.count) return make("div.entry", heading);
  return make("details", { open: !place }, make("summary.entry", heading), exampleList(rule.examples), labelList(rule));
}
