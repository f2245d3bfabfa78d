// The page's one state. Controls only call `update`; the views and the address only follow.

// What the address keeps, with the values that it leaves out.
const DEFAULTS = {
  text: "", wanted: "", drawn: false, rank: 0, node: null, picture: "trees", tab: "alternatives",
  weights: {}, pop_limit: null, glossary: {}, phrase: "", start: 0,
  page: "sentence", sort: "chrf", only: "", first: 0, rule: "", line: null,
};
const CHOICES = {
  picture: ["trees", "grid"],
  tab: ["alternatives", "scores", "weights", "explain", "lookup"],
  page: ["sentence", "set", "type"],
  sort: ["chrf", "confidence", "kind", "line"],
};
// A change of any of the first fields puts the others back to their defaults.
const RESETS = [
  [["text"], ["wanted"]],
  [["text", "wanted", "weights", "pop_limit", "glossary", "revision"], ["drawn"]],
  [["text", "drawn", "weights", "pop_limit", "glossary", "revision"], ["rank"]],
  [["text", "drawn", "rank", "weights", "pop_limit", "glossary", "revision"], ["node"]],
  [["phrase"], ["start", "rule"]],
  [["sort", "only"], ["first"]],
];

const watchers = [];

/** `revision` counts the changes of the model, and `drafted` those of the typed `document`. `shown` is the answer that is drawn. */
export let state = {
  ...fromAddress(), system: null, revision: 0, shown: null, testSet: null, document: null, drafted: 0,
};

export const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/** What a request must add to get the page's settings. */
export const settings = () => ({
  weights: state.weights, pop_limit: state.pop_limit, glossary: state.glossary,
});

export function update(changes) {
  const before = state;
  state = { ...state, ...changes };
  for (const [causes, fields] of RESETS) {
    if (causes.every((name) => same(before[name], state[name]))) continue;
    for (const name of fields) if (!(name in changes)) state[name] = DEFAULTS[name];
  }
  const isElsewhere = state.text !== before.text || state.page !== before.page;
  if (address(state) !== address(before)) {
    history[isElsewhere ? "pushState" : "replaceState"](null, "", address(state));
  }
  for (const watcher of watchers) watcher();
}

/** Calls `render` now, and whenever one of the fields changes. With none, it is any change. */
export function watch(fields, render) {
  let seen = null;
  const watcher = () => {
    if (seen?.length && fields.every((name, place) => state[name] === seen[place])) return;
    seen = fields.map((name) => state[name]);
    render(state);
  };
  watchers.push(watcher);
  watcher();
}

function address(from) {
  const kept = Object.keys(DEFAULTS).filter((name) => !same(from[name], DEFAULTS[name]));
  const spelled = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return `#${new URLSearchParams(kept.map((name) => [name, spelled(from[name])]))}`;
}

/** A field that cannot be read keeps its default. */
function fromAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const read = (name, usual) => {
    const text = given.get(name);
    if (typeof usual === "string") return CHOICES[name]?.includes(text) === false ? null : text;
    try {
      const value = JSON.parse(text);
      return value.constructor === (usual ?? 0).constructor ? value : null;
    } catch {
      return null;
    }
  };
  return Object.fromEntries(Object.entries(DEFAULTS).map(([n, usual]) => [n, read(n, usual) ?? usual]));
}

addEventListener("popstate", () => {
  state = { ...state, ...fromAddress(), line: state.line };
  update({});
});

/** Keeps a value for this tab, across reloads, if the browser allows and has room. */
export function remember(name, value) {
  try {
    sessionStorage.removeItem(name);
    sessionStorage.setItem(name, JSON.stringify(value));
  } catch {
    // The value then lasts until the next reload.
  }
}

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(name));
  } catch {
    return null;
  }
}
