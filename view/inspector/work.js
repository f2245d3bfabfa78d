// The work in progress and its errors. Each area of the page has at most one job.

import { byId, fill, make } from "./dom.js";

const jobs = new Map();

function report() {
  const all = [...jobs.values()];
  const problems = [...new Set(all.map(({ problem }) => problem).filter(Boolean))];
  if (problems.join("") !== byId("problem").textContent) {
    fill(byId("problem"), problems.map((problem) => make("p.problem", problem)));
  }
  byId("working").hidden = !all.some(({ isRunning, problem }) => isRunning && !problem);
}

/** Drops the area's job, with any answer or error. */
export function cancel(area) {
  jobs.get(area)?.controller.abort();
  jobs.delete(area);
  area.ariaBusy = "false";
  report();
}

/** `task` gets a `signal` that says when a newer job has replaced it, and `complain`. */
export async function work(area, task) {
  cancel(area);
  const job = { controller: new AbortController(), isRunning: true, problem: "" };
  const complain = (problem) => {
    job.problem = problem;
    report();
  };
  jobs.set(area, job);
  area.ariaBusy = "true";
  report();
  try {
    await task({ signal: job.controller.signal, complain });
  } catch (error) {
    job.problem = error.message;
  }
  job.isRunning = false;
  if (jobs.get(area) === job) area.ariaBusy = "false";
  report();
}
