// Talks to the server. docs/http-api.md describes the routes.

import { same, state, update, watch } from "./state.js";
import { cancel, work } from "./work.js";

const RETRY_MS = 1000;
const TOO_MANY_REQUESTS = 429;

export class Unavailable extends Error {}

export async function ask(route, body, signal) {
  const post = Object.keys(body).length > 0 && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const [response, text] = await fetch(`api/${route}`, { signal, ...post })
    .then(async (answer) => [answer, await answer.text()])
    .catch(() => {
      throw new Unavailable("The server does not answer. Is `chiasm serve` still running?");
    });
  signal?.throwIfAborted();
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  const answer = isJson ? JSON.parse(text) : { error: text };
  if (response.ok) return answer;
  throw new (response.status === TOO_MANY_REQUESTS ? Unavailable : Error)(answer.error);
}

/** Asks until the server answers. It is for requests that do no harm twice. */
export async function askWithRetries(route, body, { signal, complain }) {
  for (let tries = 1; ; tries++) {
    try {
      const answer = await ask(route, body, signal);
      if (tries > 1) dispatchEvent(new Event("reconnected"));
      complain("");
      return answer;
    } catch (error) {
      if (signal.aborted || !(error instanceof Unavailable)) throw error;
      complain(`${error.message} The page keeps trying.`);
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

/** Catches up with the model, which an edit, a command or a restart may have changed. */
export async function refreshSystem(job, changes = {}) {
  const system = await askWithRetries("system", {}, job);
  const isNew = !same(system, state.system);
  update({ ...changes, ...(isNew && { system, revision: state.revision + Boolean(state.system) }) });
}

/**
 * Keeps `area` in step with the state: `show(answer, request)` gets only the newest answer.
 *
 * Where `request()` is false or is refused, the answer is null. Nothing is asked until the system
 * is known and `isOpen()` is true.
 * It returns a test of whether the area shows the present state, by which stale clicks are dropped.
 */
export function follow(route, area, { request, show, isOpen = () => true }) {
  const key = () => JSON.stringify([request() || null, state.revision]);
  let asked = null;
  let shown = null;
  watch([], () => {
    area.classList.toggle("stale", key() !== shown);
    if (key() === asked) return;
    asked = state.system && isOpen() ? key() : null;
    if (!asked) return cancel(area);
    const [body, own] = [request(), asked];
    work(area, async (job) => {
      const refused = (error) => job.complain(error.message) ?? null;
      const answer = await (body ? askWithRetries(route, body, job).catch(refused) : null);
      job.signal.throwIfAborted();
      shown = own;
      area.classList.remove("stale");
      show(answer, body);
    });
  });
  return () => key() === shown;
}
