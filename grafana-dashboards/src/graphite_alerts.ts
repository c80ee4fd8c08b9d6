// Grafana's own alert rules, for those who have Graphite and no Prometheus.

import * as alerting from "@grafana/grafana-foundation-sdk/alerting";
import * as expr from "@grafana/grafana-foundation-sdk/expr";
import { graphiteQuery } from "./graphite.js";
import { graphiteBlindness, silenceAtCollector } from "./own_queries.js";
import { appNode, hostNode, peaks } from "./scope.js";

interface Alert {
  /** That of the Prometheus alert whose runbook applies. */
  name: string;
  summary: string;
  severity: "warning" | "critical";
  target: string;
  /** How the last five minutes become one number, and the number above which it fires. */
  reducer: "mean" | "max" | "min";
  above: number;
  wait: string;
}

/** As in deploy/grafana/provisioning/datasources, and as clrtap's default prefix. */
const DATASOURCE = "clrtap-graphite";
const PREFIX = "dotnet";

function byProcess(ending: string, wrap = (path: string) => path) {
  const path = `${PREFIX}.*.*.*.${ending}`;
  const nodes = [hostNode(path), appNode(path), appNode(path) + 1];
  return `aliasByNode(${wrap(`removeEmptySeries(${path})`)}, ${nodes.join(", ")})`;
}

const alerts: Alert[] = [
  {
    name: "DotnetTimeInGcHigh",
    summary: "The GC stops a process for over a tenth of its time.",
    severity: "warning",
    target: byProcess("gc.pause_seconds.per_second"),
    reducer: "mean",
    above: 0.1,
    wait: "5m",
  },
  {
    name: "DotnetGcPausesLong",
    summary: "GC pauses of over half a second keep coming.",
    severity: "warning",
    target: byProcess("gc.pause.max", peaks),
    reducer: "max",
    above: 0.5,
    // Longer than one pause stays in view: the five minutes, and clrtap's window.
    wait: "10m",
  },
  {
    name: "ClrtapBlind",
    summary: "clrtap sends no data, or gets no events.",
    severity: "critical",
    target: graphiteBlindness(`${PREFIX}.*.clrtap.self`),
    reducer: "mean",
    above: 0.5,
    wait: "5m",
  },
  {
    name: "ClrtapHostSilent",
    summary: "A host has stopped sending events to its central collector.",
    severity: "critical",
    target: silenceAtCollector(`${PREFIX}.*.clrtap.self`).graphite,
    reducer: "mean",
    above: 0.5,
    wait: "5m",
  },
];

function buildRule({ name, summary, severity, target, reducer, above, wait }: Alert) {
  const step = (refId: string, source: string) =>
    new alerting.QueryBuilder(refId).datasourceUid(source).relativeTimeRange({ from: 300, to: 0 });
  const reduce = new expr.TypeReduceBuilder()
    .refId("B")
    .expression("A")
    .reducer(reducer)
    .settings({ mode: "dropNN" });
  const compare = new expr.TypeThresholdBuilder()
    .refId("C")
    .expression("B")
    .conditions([{ evaluator: { type: "gt", params: [above] } }]);
  // Only one alert fires when there is no data at all, so one outage gives one alert.
  const whenSilent = name === "ClrtapBlind" ? "Alerting" : "OK";
  const { folderUID, ruleGroup, orgID, ...rule } = new alerting.RuleBuilder(name)
    .uid(`${name}-graphite`)
    .withQuery(step("A", DATASOURCE).model(graphiteQuery({ refId: "A", target })))
    .withQuery(step("B", "__expr__").model(reduce))
    .withQuery(step("C", "__expr__").model(compare))
    .condition("C")
    .forDuration(wait)
    .noDataState(whenSilent)
    .execErrState(whenSilent)
    .labels({ severity })
    .annotations({
      summary,
      // No template: some versions of Grafana take a $ here for an environment variable.
      description: "The label `name` says where.",
      runbook: `docs/runbooks.md#${name.toLowerCase()}`,
    })
    .build();
  return rule;
}

/** In a provisioning file, the group says where its rules belong. */
export const graphiteAlerts = {
  apiVersion: 1,
  groups: [
    { orgId: 1, name: "clrtap", folder: "clrtap", interval: "1m", rules: alerts.map(buildRule) },
  ],
};
