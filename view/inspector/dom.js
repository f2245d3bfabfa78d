// Builds elements. Strings become text nodes, so no word of a user's is ever read as markup.

import { update, watch } from "./state.js";

export const byId = (id) => document.getElementById(id);

/** `make("td.number", { title }, ...children)`. Properties are optional; false children vanish. */
export function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const { style = {}, data = {}, ...properties } =
    children[0]?.constructor === Object ? children.shift() : {};
  Object.assign(element, properties);
  Object.assign(element.dataset, data);
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  return fill(element, ...children);
}

/** A control that had the focus passes it to the new one with its `data-key`. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return element;
}

/** Words in the direction of their own script. */
export const phrase = (words) => make("bdi", spaced(words));

export const spaced = (items) => items.flatMap((item, i) => (i ? [" ", item] : [item]));

export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/** Ties a group of radio buttons to a field of the state. */
export function radios(group, field) {
  group.addEventListener("change", ({ target }) => update({ [field]: target.value }));
  watch([field], (state) => (group.querySelector(`[value="${state[field]}"]`).checked = true));
}

/** Previous and Next for a list whose first shown place is a field of the state. */
export function pager(field, start, size, total, noun) {
  const turn = (label, to, isPossible) =>
    make("button",
      { data: { key: label }, ariaDisabled: String(!isPossible), onclick: () => isPossible && update({ [field]: to }) },
      label);
  return (total > size || start > 0) && make("p.row",
    turn("Previous", Math.max(start - size, 0), start > 0),
    turn("Next", start + size, start + size < total),
    make("span.quiet", `${noun} ${start + 1}–${Math.min(start + size, total)} of ${total}`));
}
