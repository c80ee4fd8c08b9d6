import * as units from "@grafana/grafana-foundation-sdk/units";
import {
  BY_NAME,
  DIAGNOSTICS,
  gauge,
  percentile,
  rateBy,
  threadsWaitingForLocks,
  topNames,
  totalRate,
} from "./app_queries.js";
import type { Row } from "./model.js";

export const exceptions: Row = {
  title: "Exceptions",
  lines: [
    [
      {
        kind: "graph",
        title: "Exceptions",
        shows: "Exceptions, handled or not. Each rethrow, also by await, counts again.",
        bad: "several times the usual rate.",
        unit: units.CountsPerSecond,
        queries: [totalRate("exceptions", "dotnet_exceptions_total", "exceptions")],
      },
      {
        kind: "graph",
        title: "Exceptions by type",
        shows: "The commonest types.",
        bad: "a new type, or a leap in timeouts or cancellations.",
        unit: units.CountsPerSecond,
        needs: `${DIAGNOSTICS}, and ${BY_NAME}`,
        queries: [topNames("error_type", "dotnet_exceptions_by_type_total", "exceptions_by_type")],
      },
      {
        kind: "graph",
        title: "Exceptions by catching method",
        shows: "The methods that catch most.",
        bad: "one method that leaps.",
        unit: units.CountsPerSecond,
        needs: BY_NAME,
        queries: [topNames("method", "dotnet_exceptions_by_method_total", "exceptions_by_method")],
      },
    ],
  ],
};

export const contention: Row = {
  title: "Contention",
  lines: [
    [
      {
        kind: "graph",
        title: "Lock waits",
        shows: "Waits for a lock after spinning had failed.",
        bad: "hundreds a second for each process.",
        unit: units.CountsPerSecond,
        queries: [totalRate("waits", "dotnet_monitor_lock_contentions_total", "contention.waits")],
      },
      {
        kind: "graph",
        title: "Threads waiting for locks",
        shows: "Time spent waiting each second, which is the mean number of waiting threads.",
        bad: "more than one for each process.",
        unit: units.Short,
        queries: [threadsWaitingForLocks],
      },
      {
        kind: "graph",
        title: "Length of lock waits",
        shows: "Percentiles of single waits.",
        bad: "over 100 ms, which points to a lock held across I/O.",
        unit: units.Seconds,
        queries: [
          percentile(50, "dotnet_monitor_lock_wait_duration_seconds", "contention.wait"),
          percentile(99, "dotnet_monitor_lock_wait_duration_seconds", "contention.wait"),
        ],
      },
    ],
  ],
};

export const threadPool: Row = {
  title: "Thread pool",
  lines: [
    [
      {
        kind: "graph",
        title: "Pool threads",
        shows: "Worker threads, and active timers.",
        bad: "threads that climb steadily while CPU use stays low.",
        unit: units.Short,
        needs: DIAGNOSTICS,
        queries: [
          gauge("sum", "threads", "dotnet_thread_pool_thread_count", "thread_pool.threads"),
          gauge("sum", "timers", "dotnet_timer_count", "timers"),
        ],
      },
      {
        kind: "graph",
        title: "Pool queue",
        shows: "Work items that wait for a thread.",
        bad: "a queue that does not drain.",
        unit: units.Short,
        needs: DIAGNOSTICS,
        queries: [
          gauge("sum", "queued", "dotnet_thread_pool_queue_length", "thread_pool.queue_length"),
        ],
      },
      {
        kind: "graph",
        title: "Pool throughput",
        shows: "Work items completed.",
        bad: "a fall while the queue grows.",
        unit: units.CountsPerSecond,
        needs: DIAGNOSTICS,
        queries: [
          totalRate(
            "work items",
            "dotnet_thread_pool_work_item_count_total",
            "thread_pool.work_items",
          ),
        ],
      },
      {
        kind: "stack",
        title: "Pool adjustments",
        shows: "Changes of the pool's target size, by reason.",
        bad: "starvation or cooperative_blocking, which mean blocked workers.",
        unit: units.CountsPerSecond,
        needs: DIAGNOSTICS,
        queries: [
          rateBy("reason", "dotnet_thread_pool_adjustments_total", "thread_pool.adjustments.*"),
        ],
      },
    ],
  ],
};
