import * as units from "@grafana/grafana-foundation-sdk/units";
import type { Dashboard, Panel, Query } from "./model.js";
import { appNode, HOSTS, hostNode, hostVariables, peaks, top } from "./scope.js";

interface Measure extends Pick<Panel, "title" | "shows" | "bad" | "unit" | "high"> {
  /** The recording rule, without its level. */
  rule: string;
  path: string;
  combine: "sum" | "max";
  percentile?: true;
}

const measures: Measure[] = [
  {
    title: "Paused share",
    shows: "Share of time for which the GC stops the worst process.",
    bad: "over 10%.",
    unit: units.PercentUnit,
    high: 0.1,
    rule: "dotnet_gc_paused:max_ratio_rate5m",
    path: "gc.pause_seconds.per_second",
    combine: "max",
  },
  {
    title: "p99 pause",
    shows: "99th percentile of GC pauses. Graphite has that of the worst process.",
    bad: "over 500 ms, or near the callers' timeout.",
    unit: units.Seconds,
    high: 0.5,
    rule: "dotnet_gc_pause_duration_seconds:p99_rate5m",
    path: "gc.pause.p99",
    combine: "max",
    percentile: true,
  },
  {
    title: "Allocation",
    shows: "Bytes allocated, over all processes.",
    bad: "a rise without more traffic.",
    unit: units.BytesPerSecondSI,
    rule: "dotnet_gc_allocated_bytes:rate5m",
    path: "gc.allocated_bytes.*.per_second",
    combine: "sum",
  },
  {
    title: "Gen2 collections",
    shows: "Full collections, over all processes.",
    bad: "more than one every few seconds for each process.",
    unit: units.CountsPerSecond,
    rule: "dotnet_gc_gen2_collections:rate5m",
    path: "gc.collections.gen2.per_second",
    combine: "sum",
  },
  {
    title: "Exceptions",
    shows: "Exceptions, handled or not, over all processes.",
    bad: "several times the usual rate.",
    unit: units.CountsPerSecond,
    rule: "dotnet_exceptions:rate5m",
    path: "exceptions.per_second",
    combine: "sum",
  },
  {
    title: "Lock waits",
    shows: "Waits for a contended lock, over all processes.",
    bad: "hundreds a second for each process.",
    unit: units.CountsPerSecond,
    rule: "dotnet_monitor_lock_contentions:rate5m",
    path: "contention.waits.per_second",
    combine: "sum",
  },
];

function worst(measure: Measure, level: "app" | "host", count: number): Query {
  const isApp = level === "app";
  const path = `$prefix.${isApp ? "*" : "$host"}.*.*.${measure.path}`;
  const node = isApp ? appNode(path) : hostNode(path);
  const grouped = `groupByNode(${path}, ${node}, '${measure.combine}')`;
  const query = {
    prometheus: isApp ? `app:${measure.rule}{job=~"$job"}` : `instance:${measure.rule}{${HOSTS}}`,
    legend: isApp ? "{{app}}" : "{{host}} {{instance}}",
    // The alias takes back the name that consolidateBy has changed.
    graphite: measure.percentile ? `aliasByNode(${peaks(grouped)}, 0)` : grouped,
  };
  return top(count, query, measure.percentile ? "max" : "average");
}

function lines(kind: "ranking" | "graph", level: "app" | "host"): Panel[][] {
  const panels = measures.map(
    (measure): Panel => ({
      ...measure,
      kind,
      title: `${measure.title} by ${level}${kind === "graph" ? " over time" : ""}`,
      queries: [worst(measure, level, kind === "ranking" ? 10 : 5)],
      opens: level,
      ...(measure.percentile && { reduce: "max" }),
    }),
  );
  return [panels.slice(0, 3), panels.slice(3)];
}

export const fleet: Dashboard = {
  name: "fleet",
  title: ".NET fleet",
  description: "Which apps and hosts are in trouble. Click one to see why.",
  variables: hostVariables,
  marks: [],
  rows: [
    { title: "Worst apps over all hosts, last 5 minutes", lines: lines("ranking", "app") },
    { title: "Worst of the chosen hosts, last 5 minutes", lines: lines("ranking", "host") },
    { title: "Worst apps over time", lines: lines("graph", "app") },
  ],
};
