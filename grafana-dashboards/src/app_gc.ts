import * as units from "@grafana/grafana-foundation-sdk/units";
import { pausedByProcess, percentile, rateBy } from "./app_queries.js";
import type { Row } from "./model.js";
import { top } from "./scope.js";

export const collection: Row = {
  title: "Garbage collection",
  lines: [
    [
      {
        kind: "graph",
        title: "Paused share",
        shows: "Share of time for which the GC stops each of the ten worst processes.",
        bad: "over 10%, or one process far above the rest.",
        unit: units.PercentUnit,
        high: 0.1,
        queries: [top(10, pausedByProcess)],
      },
      {
        kind: "graph",
        title: "Pause length",
        shows: "Percentiles of GC pauses.",
        bad: "a p99 over 500 ms, or near the callers' timeout.",
        unit: units.Seconds,
        high: 0.5,
        queries: [
          percentile(50, "dotnet_gc_pause_duration_seconds", "gc.pause"),
          percentile(99, "dotnet_gc_pause_duration_seconds", "gc.pause"),
        ],
      },
      {
        kind: "graph",
        title: "Time to suspend",
        shows: "The part of a pause that is spent stopping threads.",
        bad: "over 10 ms, which usually means that the process is short of CPU.",
        unit: units.Seconds,
        queries: [percentile(99, "dotnet_gc_time_to_suspend_seconds", "gc.time_to_suspend")],
      },
    ],
    [
      {
        kind: "stack",
        title: "Collections",
        shows: "Collections, each under the oldest generation that it collected.",
        bad: "gen2 at more than a tenth of the rate of gen0.",
        unit: units.CountsPerSecond,
        queries: [rateBy("gc_heap_generation", "dotnet_gc_collections_total", "gc.collections.*")],
      },
      {
        kind: "stack",
        title: "Collections by reason",
        shows: "What set each collection off.",
        bad: "a steady rate of anything but small_allocation.",
        unit: units.CountsPerSecond,
        queries: [
          rateBy(
            "reason",
            "dotnet_gc_collections_by_reason_total",
            "gc.collections_by_reason.*.*",
            -3,
          ),
        ],
      },
      {
        kind: "graph",
        title: "Promoted",
        shows: "Bytes that survive a collection of each generation.",
        bad: "gen1 close to gen0: objects live just long enough to reach gen2.",
        unit: units.BytesPerSecondSI,
        queries: [
          rateBy("gc_heap_generation", "dotnet_gc_promoted_bytes_total", "gc.promoted_bytes.*"),
        ],
      },
    ],
  ],
};
