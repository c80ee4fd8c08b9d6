import { parser } from "@prometheus-io/lezer-promql";

/** Exception: recording rules for whole apps have summed `instance` away, to be quick. */
const isOverAllHosts = (metric: string) => metric.startsWith("app:");

/** Exception: this counter appears with its first increment, which no rate can see. */
const isTestedForPresence = (metric: string) => metric === "clrtap_incidents_total";

/** Stands in for $__rate_interval, which is not PromQL. */
const RATE_INTERVAL = "4321s";

/** The faults in one query. */
export function lintPromql(query: string): string[] {
  const text = query.replaceAll("$__rate_interval", RATE_INTERVAL);
  const faults: string[] = [];
  parser.parse(text).iterate({
    enter({ node, type, from, to }) {
      const source = text.slice(from, to);
      if (type.isError) {
        faults.push(`does not parse at ${from}: ${text}`);
      } else if (type.name === "MatrixSelector" && !source.endsWith(`[${RATE_INTERVAL}]`)) {
        faults.push(`${source} must use $__rate_interval`);
      } else if (
        type.name === "AggregateExpr" &&
        /^(avg|sum)\b.*(histogram_quantile|:p99)/.test(source)
      ) {
        faults.push("averages a percentile");
      } else if (type.name === "VectorSelector") {
        const metric = source.split("{")[0];
        for (const label of isOverAllHosts(metric) ? ["job"] : ["job", "instance"]) {
          if (!source.includes(`${label}=~"$${label}"`)) {
            faults.push(`${metric} must filter on ${label}`);
          }
        }
        const call = node.parent?.parent?.parent;
        const isInRate = call && /^(i?rate|increase)\(/.test(text.slice(call.from));
        if (/_(total|bucket)$/.test(metric) && !isInRate && !isTestedForPresence(metric)) {
          faults.push(`${metric} must be inside rate, irate or increase`);
        }
      }
    },
  });
  return faults;
}
