import * as units from "@grafana/grafana-foundation-sdk/units";
import { gauge, rateBy, totalRate } from "./app_queries.js";
import type { Row } from "./model.js";

export const jit: Row = {
  title: "JIT",
  lines: [
    [
      {
        kind: "stack",
        title: "Methods compiled",
        shows: "Compilations, by tier.",
        bad: "a rate that does not fall to zero after warm-up: code is being generated for each request.",
        unit: units.CountsPerSecond,
        queries: [
          rateBy("tier", "dotnet_jit_compiled_methods_by_tier_total", "jit.methods_by_tier.*"),
        ],
      },
      {
        kind: "graph",
        title: "Time compiling",
        shows: "Time spent compiling; 100% is one core.",
        bad: "over a few percent after warm-up.",
        unit: units.PercentUnit,
        queries: [
          totalRate("compiling", "dotnet_jit_compilation_time_seconds_total", "jit.seconds"),
        ],
      },
    ],
  ],
};

export const usage: Row = {
  title: "CPU and memory",
  lines: [
    [
      {
        kind: "stack",
        title: "CPU",
        shows: "CPU time; 100% is one core.",
        bad: "a flat top at the quota or at the number of cores.",
        unit: units.PercentUnit,
        queries: [
          rateBy("cpu_mode", "dotnet_process_cpu_time_seconds_total", "process.cpu_seconds.*"),
        ],
      },
      {
        kind: "graph",
        title: "Memory",
        shows: "Resident memory, and what the GC has committed.",
        bad: "resident memory that grows away from committed, which is a native leak.",
        unit: units.BytesSI,
        queries: [
          gauge(
            "sum",
            "resident",
            "dotnet_process_memory_working_set_bytes",
            "process.working_set_bytes",
          ),
          gauge(
            "sum",
            "committed by the GC",
            "dotnet_gc_last_collection_memory_committed_size_bytes",
            "gc.committed_bytes",
          ),
        ],
      },
      {
        kind: "graph",
        title: "Threads",
        shows: "Threads, managed or not.",
        bad: "steady growth.",
        unit: units.Short,
        queries: [gauge("sum", "threads", "dotnet_process_threads", "process.threads")],
      },
    ],
  ],
};
