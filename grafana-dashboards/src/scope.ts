// The variables, and the parts of queries that use them. Graphite nodes are counted from the end,
// because the prefix may have any number of them.

import type { Backend, Query, Variable } from "./model.js";

export const HOSTS = 'job=~"$job", instance=~"$instance"';
export const APP = `${HOSTS}, host=~"$host", app="$app"`;
export const APP_PATH = "$prefix.$host.$app.*";
export const SELF_PATH = "$prefix.$host.clrtap.self";

export const hostVariables: Record<Backend, Variable[]> = {
  prometheus: [
    { name: "job", query: "label_values(clrtap_ready, job)", all: ".+" },
    { name: "instance", query: 'label_values(clrtap_ready{job=~"$job"}, instance)', all: ".+" },
  ],
  graphite: [{ name: "host", query: "$prefix.*", all: "*" }],
};

export const appVariables: Record<Backend, Variable[]> = {
  prometheus: [
    ...hostVariables.prometheus,
    {
      name: "host",
      query: `label_values(dotnet_process_info{${HOSTS}}, host)`,
      all: ".*",
      description: "Only for hosts that send their events to a central collector.",
    },
    { name: "app", query: `label_values(dotnet_process_info{${HOSTS}, host=~"$host"}, app)` },
  ],
  graphite: [
    ...hostVariables.graphite,
    { name: "app", query: "$prefix.$host.*", regex: "/^(?!clrtap$).+/" },
  ],
};

export const rate = (metric: string, selector: string) =>
  `rate(${metric}{${selector}}[$__rate_interval])`;

const nodesFrom = (node: string, path: string) => {
  const nodes = path.split(".");
  return nodes.lastIndexOf(node) - nodes.length;
};

/** The position in `path` of its host, of its app, and of its last wildcard. */
export const hostNode = (path: string) => 1 - path.split(".").length;
export const appNode = (path: string) => hostNode(path) + 1;
export const labelNode = (path: string) => nodesFrom("*", path);

/** Graphite averages neighbouring points to fit a graph, which is wrong for a percentile. */
export const peaks = (series: string) => `consolidateBy(${series}, 'max')`;

/** The moments at which a rate rises, which is when its counter does. */
export const rises = (series: string) =>
  peaks(`removeEmptySeries(removeBelowValue(derivative(transformNull(${series}, 0)), 0.000001))`);

/** The series with the highest values. For a graph, Prometheus chooses anew at each step. */
export const top = (count: number, query: Query, by: "average" | "max" = "average"): Query => ({
  prometheus: `topk(${count}, ${query.prometheus})`,
  legend: query.legend,
  graphite: `highest(removeEmptySeries(${query.graphite}), ${count}, '${by}')`,
});
