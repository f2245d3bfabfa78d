// A test set's errors: their causes, what costs most, and the lines themselves.

import { byId, fill, make, pager } from "./dom.js";
import { fixed } from "./numbers.js";
import { state, update, watch } from "./state.js";

const LISTED = 50;
const CULPRITS = 8;
const KINDS = {
  unreachable: "unreachable",
  model: "the model prefers another",
  search: "the search lost it",
  overruled: "overruled",
  unexplained: "too long to explain",
  produced: "as wanted",
  skipped: "skipped",
};
const BLAMED = { rule: "Rules", word: "Unknown words", pair: "Training pairs" };

const kindOf = ({ kind, error }) => kind ?? (error ? "skipped" : "unexplained");
const ORDERS = {
  chrf: ({ chrf }) => chrf ?? Infinity,
  confidence: ({ confidence }) => confidence ?? Infinity,
  kind: (line) => Object.keys(KINDS).indexOf(kindOf(line)),
  line: ({ line }) => line,
};

// The filter `only` names a cause, or something that is blamed.
const keyOf = ({ kind, name }) => `${kind} ${name}`;
const passes = (line, only) =>
  !only || kindOf(line) === only || line.blame?.some((share) => share.wrong && keyOf(share) === only);
const filter = (selector, key, ...content) =>
  make(selector,
    { data: { key }, ariaPressed: String(state.only === key), onclick: () => choose(key) },
    content);

function choose(key) {
  update({ only: state.only === key ? "" : key });
  if (state.only) byId("lines-title").scrollIntoView({ block: "center" });
}

function lookUp() {
  const rule = state.only.slice("rule ".length);
  update({ page: "sentence", tab: "lookup", phrase: rule.split(" ||| ")[0], rule, start: 0 });
  byId("phrase").focus();
}

export function showFindings(results) {
  const scored = results.filter(({ error }) => !error);
  const mean = scored.reduce((sum, { chrf }) => sum + chrf, 0) / scored.length;
  const kinds = Map.groupBy(results, kindOf);
  fill(byId("causes"),
    scored.length > 0 && make("span.mean", `Mean chrF ${fixed(mean)}`),
    Object.entries(KINDS).map(([kind, name]) =>
      kinds.has(kind) && filter(`button.cause.${kind}`, kind, `${name} `, make("b", String(kinds.get(kind).length)))));
  const totals = blamed(scored);
  fill(byId("culprits"), Object.entries(BLAMED).map(([kind, title]) => culprits(title, totals.filter((t) => t.kind === kind))));
  const order = ORDERS[state.sort];
  const listed = results.filter((line) => passes(line, state.only)).sort((a, b) => order(a) - order(b));
  fill(byId("lines"),
    state.only && make("p.row", make("span.quiet", "Only: ", make("bdi", KINDS[state.only] ?? state.only)),
      state.only.startsWith("rule ") && make("button.link", { onclick: lookUp }, "Its training pairs"),
      make("button.link", { onclick: () => choose(state.only) }, "Show all")),
    pager("first", state.first, LISTED, listed.length, "Lines"),
    listed.slice(state.first, state.first + LISTED).map(row));
}

/** Whatever wrote more wrong words than right ones, the worst first. */
function blamed(lines) {
  const sum = (shares, field) => shares.reduce((total, share) => total + share[field], 0);
  return [...Map.groupBy(lines.flatMap(({ blame }) => blame), keyOf).values()]
    .map((shares) => ({ ...shares[0], wrong: sum(shares, "wrong"), right: sum(shares, "right") }))
    .filter(({ wrong, right }) => wrong > right)
    .sort((a, b) => b.wrong - b.right - (a.wrong - a.right));
}

function culprits(title, totals) {
  const count = (words) => make("span.number", String(Number(words.toFixed(1))));
  const line = (total) =>
    filter("button.choice.culprit", keyOf(total),
      make("span", make("bdi", total.kind === "rule" ? total.name.replace(" ||| ", " → ") : total.name),
        total.text.map((side) => make("small.quiet", { dir: "auto" }, side))),
      count(total.wrong), count(total.right));
  return make("section.card.panel",
    make("div.culprit", make("h3", title), make("span.quiet.number", "wrong"), make("span.quiet.number", "right")),
    totals.length ? totals.slice(0, CULPRITS).map(line) : make("p.quiet", "None."));
}

function row(line) {
  const { source, translation, reference, chrf, confidence, error } = line;
  const open = () => {
    update({ page: "sentence", text: source, wanted: reference ?? "", tab: "explain" });
    byId("tab-explain").focus({ preventScroll: true });
    scrollTo(0, 0);
  };
  const side = (name, text) => text !== undefined && make("span.side", make("span.quiet", name), make("bdi", text));
  return make("button.choice.line", { data: { key: `line ${line.line}` }, onclick: open },
    make("span.facts",
      make("b", `Line ${line.line}`),
      !error && make("span.chrf", `chrF ${fixed(chrf)}`),
      typeof confidence === "number" && make("span", `confidence ${fixed(confidence)}`),
      make(`span.cause.${kindOf(line)}`, error ?? KINDS[kindOf(line)])),
    make("span", side("Source", source), side("Output", translation), side("Wanted", reference)));
}

watch(["sort"], ({ sort }) => (byId("sort").value = sort));
byId("sort").addEventListener("change", ({ target }) => update({ sort: target.value }));
