// Queries about clrtap itself, on the chosen hosts.

import type { Query } from "./model.js";
import { HOSTS, hostNode, labelNode, rate, SELF_PATH, top } from "./scope.js";

function worstHosts(series: string, ending: string): Query {
  const path = `${SELF_PATH}.${ending}`;
  const graphite = `aliasByNode(${path}, ${hostNode(path)})`;
  return top(10, { prometheus: series, legend: "{{instance}}", graphite }, "max");
}

export const worstGauges = (metric: string, path: string) =>
  worstHosts(`${metric}{${HOSTS}}`, `${path}.value`);

export const worstRates = (metric: string, path: string) =>
  worstHosts(rate(metric, HOSTS), `${path}.per_second`);

/** Every exporter has process_*, so these are narrowed to the targets that are clrtap. */
export const ownCost = (series: string, ending: string) =>
  worstHosts(`${series} and on (job, instance) clrtap_ready{${HOSTS}}`, ending);

export function byReason(metric: string, name: string): Query {
  const path = `${SELF_PATH}.${name}.*.per_second`;
  return {
    prometheus: `sum by (reason) (${rate(metric, HOSTS)})`,
    legend: "{{reason}}",
    graphite: `groupByNode(${path}, ${labelNode(path)}, 'sum')`,
  };
}

export const overHosts = (
  how: "sum" | "max",
  legend: string,
  prometheus: string,
  graphite: string,
): Query => ({
  prometheus: `${how}(${prometheus})`,
  legend,
  graphite: `alias(${how}Series(${graphite}), '${legend}')`,
});

/**
 * 1 for each host that has not been ready for a minute, which allows for points on their way. A
 * host stays until its whisper files are removed: silence cannot tell retired from down.
 */
export function graphiteBlindness(root: string): string {
  const path = `${root}.ready.value`;
  const ready = `transformNull(movingMax(${path}, '1min'), 0)`;
  return `aliasByNode(offset(scale(${ready}, -1), 1), ${hostNode(path)})`;
}

/** 1 for each host that sends nothing to its central collector, and 0 for the rest. */
export const silenceAtCollector = (root: string): Query => ({
  prometheus: `1 - clrtap_central_host_up{${HOSTS}}`,
  legend: "{{host}}",
  graphite: `aliasByNode(offset(scale(removeEmptySeries(${root}.central.host_up.*.value), -1), 1), -2)`,
});

/** 1 for each host that is down or not ready, and 0 for the rest. */
export const blindness: Query = {
  prometheus: `1 - (clrtap_ready{${HOSTS}} or up{${HOSTS}, job=~".*clrtap.*"} == 0)`,
  legend: "{{instance}}",
  graphite: graphiteBlindness(SELF_PATH),
};
