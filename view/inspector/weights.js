// A slider for each weight, and the pop limit.

import { byId, fill, make } from "./dom.js";
import { feature } from "./numbers.js";
import { state, update, watch } from "./state.js";

// A system with sparse features may have thousands; the heaviest get sliders.
const MOST_SLIDERS = 60;
// A slider counts steps from the system's weight, so its middle is exactly that.
const STEPS = 100;
// A dragged slider translates again only when it rests this long.
const REST_MS = 80;

const popLimit = byId("pop-limit");
const rounded = (weight) => Number(weight.toFixed(3));
let refreshers = [];
let resting = null;

export function setWeight(name, weight) {
  const { [name]: _, ...others } = state.weights;
  update({ weights: weight === state.system.weights[name] ? others : { ...others, [name]: weight } });
}

watch(["system"], ({ system }) => {
  if (!system) return;
  const { weights, pop_limit, limits } = system;
  const heaviest = Object.keys(weights)
    .sort((a, b) => Math.abs(weights[b]) - Math.abs(weights[a]))
    .slice(0, MOST_SLIDERS)
    .sort();
  refreshers = [];
  fill(byId("sliders"), heaviest.map((name) => slider(name, weights[name], limits.weight)));
  Object.assign(popLimit, { placeholder: pop_limit || "none", max: limits.pop_limit });
});
watch(["system", "weights"], () => refreshers.forEach((refresh) => refresh()));
watch(["pop_limit"], ({ pop_limit }) => (popLimit.value = pop_limit ?? ""));
popLimit.addEventListener("change", () =>
  popLimit.reportValidity() && update({ pop_limit: popLimit.valueAsNumber || null }));
byId("reset").addEventListener("click", () => update({ weights: {}, pop_limit: null }));

function slider(name, original, limit) {
  const step = Math.ceil(Math.max(2, 2 * Math.abs(original))) / STEPS;
  const weightAt = (steps) =>
    steps ? Math.min(Math.max(rounded(original + steps * step), -limit), limit) : original;
  const range = make("input", { type: "range", min: -STEPS, max: STEPS, ariaLabel: name });
  const box = make("input",
    { type: "number", min: -limit, max: limit, step: "any", required: true, ariaLabel: `${name} as a number` });
  const back = make("button.link",
    { ariaLabel: `Put ${name} back to ${rounded(original)}`, onclick: () => setWeight(name, original) },
    `↺ ${rounded(original)}`);
  const row = make("div.slider", make("span", feature(name)), range, box, back);
  range.addEventListener("input", () => {
    const weight = weightAt(range.valueAsNumber);
    box.value = rounded(weight);
    if (resting?.name === name) clearTimeout(resting.timer);
    resting = { name, timer: setTimeout(() => setWeight(name, weight), REST_MS) };
  });
  box.addEventListener("change", () =>
    box.reportValidity() && setWeight(name, box.valueAsNumber === rounded(original) ? original : box.valueAsNumber));
  refreshers.push(() => {
    const weight = state.weights[name] ?? original;
    range.value = Math.round((weight - original) / step);
    range.ariaValueText = box.value = state.weights[name] ?? rounded(original);
    row.classList.toggle("changed", name in state.weights);
  });
  return row;
}
