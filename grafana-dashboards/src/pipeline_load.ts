import * as units from "@grafana/grafana-foundation-sdk/units";
import type { Row } from "./model.js";
import { overHosts, ownCost, worstGauges, worstRates } from "./own_queries.js";
import { HOSTS, rate, SELF_PATH } from "./scope.js";

export const graphite: Row = {
  title: "Graphite",
  lines: [
    [
      {
        kind: "graph",
        title: "Graphite queue",
        shows: "Points that wait to be written to carbon, on the hosts with most.",
        bad: "growth: carbon is down or slow.",
        unit: units.Short,
        queries: [worstGauges("clrtap_graphite_queue_points", "graphite.queue_points")],
      },
      {
        kind: "graph",
        title: "Points written",
        shows: "Points written to carbon by all hosts.",
        bad: "a leap, which means new whisper files.",
        unit: units.CountsPerSecond,
        queries: [
          overHosts(
            "sum",
            "points",
            rate("clrtap_graphite_written_points_total", HOSTS),
            `${SELF_PATH}.graphite.written_points.per_second`,
          ),
        ],
      },
      {
        kind: "graph",
        title: "Failed connections",
        shows: "Connections to carbon that failed, on the hosts with most.",
        bad: "any that go on.",
        unit: units.CountsPerSecond,
        queries: [worstRates("clrtap_graphite_errors_total", "graphite.errors")],
      },
    ],
  ],
};

export const cost: Row = {
  title: "What clrtap costs",
  lines: [
    [
      {
        kind: "graph",
        title: "Events",
        shows: "Trace events read, on the busiest hosts.",
        bad: "a leap together with lag.",
        unit: units.CountsPerSecond,
        queries: [worstRates("clrtap_events_total", "events")],
      },
      {
        kind: "graph",
        title: "CPU",
        shows: "clrtap's own CPU time on the busiest hosts; 100% is one core.",
        bad: "near 100%, which is all that it can use.",
        unit: units.PercentUnit,
        high: 0.8,
        queries: [ownCost(rate("process_cpu_seconds_total", HOSTS), "cpu_seconds.per_second")],
      },
      {
        kind: "graph",
        title: "Memory",
        shows: "clrtap's own resident memory, on the hosts with most.",
        bad: "growth while the number of processes and the Graphite queue are level.",
        unit: units.BytesSI,
        queries: [
          ownCost(`process_resident_memory_bytes{${HOSTS}}`, "resident_memory_bytes.value"),
        ],
      },
    ],
  ],
};
