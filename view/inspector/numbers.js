// Numbers, and tables of them with a bar for each row.

import { make } from "./dom.js";
import { state } from "./state.js";

export function fixed(value) {
  const digits = Math.abs(value).toFixed(2);
  return value < 0 && Number(digits) ? `−${digits}` : digits;
}

export const signed = (value) => (value >= 0.005 ? "+" : "") + fixed(value);

export const largest = (values) => Math.max(1e-9, ...values.map(Math.abs));

/** Grows left or right from the middle, to the edge for `scale`. */
export const bar = (value, scale) =>
  make(`span.bar.${value < 0 ? "loss" : "gain"}`, { style: { "--size": Math.abs(value) / scale } });

/** A feature's name, over a line on what it means. */
export const feature = (name) => [name, make("small.quiet", state.system.meanings[name])];

/** Each row is a feature and numbers. The last number sorts the rows, and is summed and drawn. */
export function ledger(headings, rows) {
  const amounts = rows.map((row) => row.at(-1));
  const scale = largest(amounts);
  const total = amounts.reduce((sum, amount) => sum + amount, 0);
  const line = ([name, ...values]) =>
    make("tr",
      make("th", { scope: "row" }, feature(name)),
      values.slice(0, -1).map((value) => make("td.quiet", fixed(value))),
      make("td", signed(values.at(-1))),
      make("td", bar(values.at(-1), scale)));
  return make("table.ledger",
    make("thead", make("tr", headings.map((name) => make("th", { scope: "col" }, name)), make("td"))),
    make("tbody", rows.toSorted((a, b) => Math.abs(b.at(-1)) - Math.abs(a.at(-1))).map(line)),
    make("tfoot", make("tr",
      make("th", { colSpan: headings.length - 1, scope: "row" }, "Total"),
      make("td", signed(total)),
      make("td"))));
}

export function featureLedger(features, weights) {
  const rows = Object.entries(features).map(([name, value]) => {
    const weight = weights[name] ?? 0;
    return [name, value, weight, value * weight];
  });
  return ledger(["Feature", "Value", "Weight", "Score"], rows);
}
