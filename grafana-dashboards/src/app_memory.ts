import * as units from "@grafana/grafana-foundation-sdk/units";
import { BY_NAME, gauge, gaugeByGeneration, rateBy, topNames } from "./app_queries.js";
import type { Row } from "./model.js";

export const heap: Row = {
  title: "Heap",
  lines: [
    [
      {
        kind: "stack",
        title: "Heap size",
        shows: "Size of each generation after the last collection.",
        bad: "troughs that keep rising.",
        unit: units.BytesSI,
        queries: [
          gaugeByGeneration("dotnet_gc_last_collection_heap_size_bytes", "gc.heap_size_bytes"),
        ],
      },
      {
        kind: "stack",
        title: "Fragmentation",
        shows: "Free space between objects.",
        bad: "over a third of gen2 or of the large object heap.",
        unit: units.BytesSI,
        queries: [
          gaugeByGeneration(
            "dotnet_gc_last_collection_heap_fragmentation_size_bytes",
            "gc.fragmentation_bytes",
          ),
        ],
      },
      {
        kind: "graph",
        title: "Memory load",
        shows:
          "Share of the machine's or container's memory in use, as the worst process's GC saw it.",
        bad: "over 90%, where the GC starts to compact hard.",
        unit: units.PercentUnit,
        high: 0.9,
        queries: [gauge("max", "load", "dotnet_gc_memory_load_ratio", "gc.memory_load_ratio")],
      },
      {
        kind: "graph",
        title: "Pinned objects and handles",
        shows: "What the last collections met.",
        bad: "either one rising without end.",
        unit: units.Short,
        queries: [
          gauge("sum", "pinned", "dotnet_gc_pinned_objects", "gc.pinned_objects"),
          gauge("sum", "handles", "dotnet_gc_handles", "gc.handles"),
        ],
      },
    ],
  ],
};

export const allocation: Row = {
  title: "Allocation",
  lines: [
    [
      {
        kind: "stack",
        title: "Allocation",
        shows: "Bytes allocated on the small, large and pinned object heaps.",
        bad: "a large share of loh, which only full collections free.",
        unit: units.BytesPerSecondSI,
        queries: [
          rateBy("heap", "dotnet_gc_heap_total_allocated_bytes_total", "gc.allocated_bytes.*"),
        ],
      },
      {
        kind: "graph",
        title: "Most allocated types",
        shows: "Sampled about every 100 kB.",
        bad: "one type that leaps after a release.",
        unit: units.BytesPerSecondSI,
        needs: BY_NAME,
        queries: [
          topNames(
            "object_type",
            "dotnet_gc_sampled_allocated_bytes_total",
            "gc.allocated_bytes_by_type",
          ),
        ],
      },
    ],
  ],
};
