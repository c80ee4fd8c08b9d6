// Queries about the chosen app, over its processes on the chosen hosts.

import type { Query } from "./model.js";
import { APP, APP_PATH, hostNode, labelNode, peaks, rate, top } from "./scope.js";

export const DIAGNOSTICS = "an app that was started with `clrtap exec --diagnostics`";
export const BY_NAME = "`graphite.by_name: true`, for Graphite";

/** An exited process keeps its last gauges in Prometheus for some minutes. Graphite gets none. */
const running = (metric: string) =>
  `${metric}{${APP}} unless ignoring (gc_heap_generation) dotnet_process_running{${APP}} == 0`;

const combined = (how: "sum" | "max", legend: string, series: string, path: string): Query => ({
  prometheus: `${how}(${series})`,
  legend,
  graphite: `alias(${how}Series(${APP_PATH}.${path}), '${legend}')`,
});

function grouped(label: string, series: string, path: string, node = labelNode(path)): Query {
  return {
    prometheus: `sum by (${label}) (${series})`,
    legend: `{{${label}}}`,
    graphite: `groupByNode(${APP_PATH}.${path}, ${node}, 'sum')`,
  };
}

export const totalRate = (legend: string, metric: string, path: string, filter = "") =>
  combined("sum", legend, rate(metric, APP + filter), `${path}.per_second`);

export const gauge = (how: "sum" | "max", legend: string, metric: string, path: string) =>
  combined(how, legend, running(metric), `${path}.value`);

/** The label is the last wildcard of `path`, unless `node` says otherwise. */
export const rateBy = (label: string, metric: string, path: string, node?: number) =>
  grouped(label, rate(metric, APP), `${path}.per_second`, node);

export const gaugeByGeneration = (metric: string, path: string) =>
  grouped("gc_heap_generation", running(metric), `${path}.*.value`);

/** In Graphite, each name ends in a hash. */
export function topNames(label: string, metric: string, path: string): Query {
  const query = top(8, rateBy(label, metric, `${path}.*`));
  return { ...query, graphite: `aliasSub(${query.graphite}, '-[0-9a-f]{6}', '')` };
}

/** Prometheus merges buckets. Graphite has only each process's percentile, so it takes the worst. */
export function percentile(rank: 50 | 99, histogram: string, path: string): Query {
  const buckets = `sum by (le) (${rate(`${histogram}_bucket`, APP)})`;
  return {
    prometheus: `histogram_quantile(${rank / 100}, ${buckets})`,
    legend: `p${rank}`,
    graphite: `alias(${peaks(`maxSeries(${APP_PATH}.${path}.p${rank})`)}, 'p${rank}, worst process')`,
  };
}

export const threadsWaitingForLocks = totalRate(
  "threads",
  "dotnet_monitor_lock_wait_time_seconds_total",
  "contention.wait_seconds",
);

export const PAUSED_PATH = `${APP_PATH}.gc.pause_seconds.per_second`;

export const pausedShare = (selector: string) =>
  `${rate("dotnet_gc_pause_time_seconds_total", selector)} / process:dotnet_processes:running{${selector}}`;

export const pausedByProcess: Query = {
  prometheus: pausedShare(APP),
  legend: "{{host}} {{instance}} {{pid}}",
  graphite: `aliasByNode(${PAUSED_PATH}, ${hostNode(PAUSED_PATH)}, ${labelNode(PAUSED_PATH)})`,
};
