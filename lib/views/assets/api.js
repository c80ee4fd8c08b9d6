// The daemon's JSON. A null is a value that was not observed.

/**
 * @typedef {import("./format.js").Unit} Unit
 * @typedef {{key: string, title: string, unit: Unit, high: number | null, help: string}} Column
 * @typedef {{id: number, labels: Record<string, string>, facts: Record<string, string>,
 *   exited: boolean, partial: boolean, values: Record<string, number | null>}} Process
 * @typedef {{version: string, status: string, ready: boolean, gaps: Record<string, number>,
 *   dropped: Record<string, number>} & Record<"lag" | "events" | "lost_events" | "untraced" |
 *   "graphite_queue" | "cpu" | "memory", number | null>} Pipeline
 * @typedef {{time: number, app: string, pid: number, rule: string, folder: string}} Incident
 * @typedef {{pipeline: Pipeline, columns: Column[], processes: Process[],
 *   incidents: Incident[]}} Overview
 * @typedef {{name: string, per_second: number | null, total: number}} Named
 * @typedef {{times: number[], lines: Record<string, (number | null)[]>, gaps: number[]} &
 *   Record<"allocated_types" | "exception_types" | "catching_methods", Named[]>} Detail
 */

/** @param {string} path Relative, so that the page works under a proxy's prefix. */
async function get(path) {
  const response = await fetch(path, { signal: AbortSignal.timeout(10_000) });
  if (!response.ok) {
    throw new Error(`HTTP status ${response.status}`);
  }
  return response.json();
}

/** @returns {Promise<Overview>} */
export const getOverview = () => get("api/processes");

/** @type {(id: number) => Promise<Detail>} */
export const getDetail = (id) => get(`api/processes/${id}`);
