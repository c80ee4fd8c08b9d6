import * as units from "@grafana/grafana-foundation-sdk/units";
import type { Dashboard, Row } from "./model.js";
import { blindness, byReason, overHosts, ownCost, worstGauges, worstRates } from "./own_queries.js";
import { HOSTS, hostVariables, rate, SELF_PATH, top } from "./scope.js";

const sight: Row = {
  title: "Can clrtap see?",
  lines: [
    [
      {
        kind: "number",
        title: "Hosts that see",
        shows: "Hosts whose clrtap has a working trace session.",
        bad: "fewer than were deployed.",
        unit: units.Short,
        reduce: "max",
        queries: [overHosts("sum", "hosts", `clrtap_ready{${HOSTS}}`, `${SELF_PATH}.ready.value`)],
      },
      {
        kind: "number",
        title: "Blind hosts",
        shows: "Hosts whose clrtap is down or has no working trace session.",
        bad: "any: their apps look idle.",
        unit: units.Short,
        high: 1,
        reduce: "lastNotNull",
        queries: [overHosts("sum", "hosts", blindness.prometheus, blindness.graphite)],
      },
      {
        kind: "number",
        title: "Worst lag",
        shows: "Time since the moment up to which every event is counted.",
        bad: "over 30 s.",
        unit: units.Seconds,
        high: 30,
        reduce: "lastNotNull",
        queries: [
          overHosts("max", "lag", `clrtap_lag_seconds{${HOSTS}}`, `${SELF_PATH}.lag_seconds.value`),
        ],
      },
      {
        kind: "number",
        title: "Traced processes",
        shows: "Running .NET processes that send events.",
        bad: "a sudden fall.",
        unit: units.Short,
        reduce: "max",
        queries: [
          overHosts(
            "sum",
            "processes",
            `clrtap_processes{${HOSTS}, state="running"}`,
            `${SELF_PATH}.processes.running.value`,
          ),
        ],
      },
    ],
    [
      {
        kind: "ranking",
        title: "Blind hosts first",
        shows: "100% for a host whose clrtap is down or has no working trace session.",
        bad: "anything above zero. Run `clrtap doctor` there.",
        unit: units.PercentUnit,
        high: 0.5,
        queries: [top(10, blindness)],
      },
      {
        kind: "graph",
        title: "Lag",
        shows: "The hosts that are furthest behind.",
        bad: "over 30 s, or a steady climb.",
        unit: units.Seconds,
        high: 30,
        queries: [worstGauges("clrtap_lag_seconds", "lag_seconds")],
      },
      {
        kind: "graph",
        title: "Untraced processes",
        shows: ".NET processes that send no events, on the hosts with most.",
        bad: "any that should be watched. `clrtap doctor` says why.",
        unit: units.Short,
        queries: [worstGauges("clrtap_untraced_processes", "untraced_processes")],
      },
    ],
  ],
};

const losses: Row = {
  title: "Losses",
  lines: [
    [
      {
        kind: "stack",
        title: "Gaps",
        shows: "Times that events were, or may have been, lost.",
        bad: "any, apart from planned restarts.",
        unit: units.CountsPerSecond,
        queries: [byReason("clrtap_data_gaps_total", "data_gaps")],
      },
      {
        kind: "graph",
        title: "Lost events",
        shows: "Events that did not fit in LTTng's buffers, on the hosts with most.",
        bad: "any. Raise `lttng.buffer_size`.",
        unit: units.CountsPerSecond,
        queries: [worstRates("clrtap_lost_events_total", "lost_events")],
      },
      {
        kind: "graph",
        title: "Lost packets",
        shows: "Packets that the relay overwrote unread, on the hosts with most.",
        bad: "any. Raise `lttng.ring_size`.",
        unit: units.CountsPerSecond,
        queries: [worstRates("clrtap_lost_packets_total", "lost_packets")],
      },
      {
        kind: "stack",
        title: "Dropped",
        shows: "Events, points and connections that clrtap gave up.",
        bad: "any process_limit, graphite_queue_full or malformed_event.",
        unit: units.CountsPerSecond,
        queries: [byReason("clrtap_dropped_total", "dropped")],
      },
    ],
  ],
};

const graphite: Row = {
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

const cost: Row = {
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

export const pipeline: Dashboard = {
  name: "pipeline",
  title: "clrtap pipeline",
  description: "Whether the numbers on the other dashboards can be trusted.",
  variables: hostVariables,
  marks: [],
  rows: [sight, losses, graphite, cost],
};
