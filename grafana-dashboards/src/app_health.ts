import * as units from "@grafana/grafana-foundation-sdk/units";
import {
  gauge,
  PAUSED_PATH,
  pausedShare,
  percentile,
  threadsWaitingForLocks,
  totalRate,
} from "./app_queries.js";
import type { Row } from "./model.js";
import { APP, APP_PATH, appNode, HOSTS, top } from "./scope.js";

const NEIGHBOURS = PAUSED_PATH.replace("$app", "*");

export const health: Row = {
  title: "Health",
  lines: [
    [
      {
        kind: "number",
        title: "Processes",
        shows: "Running processes of the app.",
        bad: "fewer than were deployed.",
        unit: units.Short,
        reduce: "max",
        queries: [
          {
            prometheus: `sum(process:dotnet_processes:running{${APP}})`,
            legend: "processes",
            // Every process has this series, also one whose exit clrtap cannot see.
            graphite: `alias(sumSeries(isNonNull(${APP_PATH}.process.partly_instrumented.value)), 'processes')`,
          },
        ],
      },
      {
        kind: "number",
        title: "Paused, worst process",
        shows: "Share of time for which the GC stops the worst process.",
        bad: "over 10%.",
        unit: units.PercentUnit,
        high: 0.1,
        queries: [
          {
            prometheus: `max(${pausedShare(APP)})`,
            legend: "paused",
            graphite: `alias(maxSeries(${PAUSED_PATH}), 'paused')`,
          },
        ],
      },
      {
        kind: "number",
        title: "p99 pause",
        shows: "99th percentile of GC pauses.",
        bad: "over 500 ms.",
        unit: units.Seconds,
        high: 0.5,
        reduce: "max",
        queries: [percentile(99, "dotnet_gc_pause_duration_seconds", "gc.pause")],
      },
      {
        kind: "number",
        title: "Allocation rate",
        shows: "Bytes allocated.",
        bad: "a rise without more traffic.",
        unit: units.BytesPerSecondSI,
        queries: [
          totalRate(
            "allocated",
            "dotnet_gc_heap_total_allocated_bytes_total",
            "gc.allocated_bytes.*",
          ),
        ],
      },
      {
        kind: "number",
        title: "Gen2 rate",
        shows: "Full collections.",
        bad: "more than one every few seconds for each process.",
        unit: units.CountsPerSecond,
        queries: [
          totalRate(
            "gen2",
            "dotnet_gc_collections_total",
            "gc.collections.gen2",
            ', gc_heap_generation="gen2"',
          ),
        ],
      },
      {
        kind: "number",
        title: "Heap",
        shows: "Size of the heaps after their last collections.",
        bad: "near the memory limit.",
        unit: units.BytesSI,
        queries: [
          gauge("sum", "heap", "dotnet_gc_last_collection_heap_size_bytes", "gc.heap_size_bytes.*"),
        ],
      },
      {
        kind: "number",
        title: "Exception rate",
        shows: "Exceptions, handled or not.",
        bad: "several times the usual rate.",
        unit: units.CountsPerSecond,
        queries: [totalRate("exceptions", "dotnet_exceptions_total", "exceptions")],
      },
      {
        kind: "number",
        title: "Waiting for locks",
        shows: "Threads that wait for a lock, on average.",
        bad: "more than one for each process.",
        unit: units.Short,
        queries: [threadsWaitingForLocks],
      },
    ],
  ],
};

export const neighbours: Row = {
  title: "All apps on the chosen hosts",
  lines: [
    [
      {
        kind: "ranking",
        title: "Paused share by app",
        shows: "The worst process of each app. Click one to see it above.",
        bad: "over 10%.",
        unit: units.PercentUnit,
        high: 0.1,
        opens: "app",
        queries: [
          top(5, {
            prometheus: `max by (app) (${pausedShare(`${HOSTS}, host=~"$host"`)})`,
            legend: "{{app}}",
            graphite: `groupByNode(${NEIGHBOURS}, ${appNode(NEIGHBOURS)}, 'max')`,
          }),
        ],
      },
    ],
  ],
};
