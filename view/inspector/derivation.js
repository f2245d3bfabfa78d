// Which derivation the state asks for, and whether that is the one on the page.

import { same, settings, state } from "./state.js";

const LISTED = 10;

export const inspection = () =>
  state.text && {
    text: state.text,
    ...settings(),
    k: LISTED,
    unique: true,
    rank: state.rank,
    picture: state.picture,
    wanted: state.drawn ? state.wanted : null,
  };

/** Whether the shown answer is for the present state, apart from the `ignored` fields. */
export function isShown(...ignored) {
  const [{ shown, revision }, request] = [state, inspection()];
  const fields = Object.keys(request).filter((name) => !ignored.includes(name));
  return Boolean(request) && shown?.revision === revision &&
    fields.every((name) => same(request[name], shown.request[name]));
}

/** The translation that is drawn, if there is one. */
export const drawnOf = (shown) => shown?.translations[shown.request.rank];
