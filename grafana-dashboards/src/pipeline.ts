import * as units from "@grafana/grafana-foundation-sdk/units";
import type { Dashboard, Row } from "./model.js";
import {
  blindness,
  byReason,
  overHosts,
  silenceAtCollector,
  worstGauges,
  worstRates,
} from "./own_queries.js";
import { cost, graphite } from "./pipeline_load.js";
import { HOSTS, hostVariables, SELF_PATH, top } from "./scope.js";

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
        kind: "ranking",
        title: "Hosts behind a collector",
        shows: "100% for a host whose events do not reach its central collector.",
        bad: "anything above zero.",
        unit: units.PercentUnit,
        high: 0.5,
        needs: "a central collector",
        queries: [top(10, silenceAtCollector(SELF_PATH))],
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

export const pipeline: Dashboard = {
  name: "pipeline",
  title: "clrtap pipeline",
  description: "Whether the numbers on the other dashboards can be trusted.",
  variables: hostVariables,
  marks: [],
  rows: [sight, losses, graphite, cost],
};
