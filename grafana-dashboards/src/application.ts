import { collection } from "./app_gc.js";
import { health, neighbours } from "./app_health.js";
import { allocation, heap } from "./app_memory.js";
import { jit, usage } from "./app_process.js";
import { contention, exceptions, threadPool } from "./app_threads.js";
import type { Dashboard, Mark } from "./model.js";
import { APP, APP_PATH, appVariables, HOSTS, hostNode, rises, SELF_PATH } from "./scope.js";

const PROCESSES = `${APP_PATH}.process.partly_instrumented.value`;
const GAPS = `applyByNode(${PROCESSES}, ${hostNode(PROCESSES)}, '%.clrtap.self.data_gaps.*.per_second')`;

/** Only those of hosts that run the app. */
const gaps: Mark = {
  name: "Gaps in the data",
  colour: "red",
  prometheus: `increase(clrtap_data_gaps_total{${HOSTS}}[$__rate_interval]) > 0 and on (job, instance) dotnet_process_info{${APP}}`,
  legend: "Gap on {{instance}}: {{reason}}",
  graphite: `aliasByNode(${rises(GAPS)}, -6, -3, -2)`,
};

const INCIDENTS = `clrtap_incidents_total{${HOSTS}, app="$app"}`;
/** An app's first incident makes the series, so there is no increase to see. */
const FIRST_INCIDENT = `${INCIDENTS} > 0 unless ${INCIDENTS} offset $__rate_interval and on (job, instance) clrtap_ready{${HOSTS}} offset $__rate_interval`;

const incidents: Mark = {
  name: "Incidents",
  colour: "orange",
  prometheus: `increase(${INCIDENTS}[$__rate_interval]) > 0 or (${FIRST_INCIDENT})`,
  legend: "Trace kept on {{instance}}: {{rule}}",
  graphite: `aliasByNode(${rises(`${SELF_PATH}.incidents.*.$app.per_second`)}, -7, -4, -3)`,
};

export const application: Dashboard = {
  name: "application",
  title: ".NET application",
  description:
    "Why one app is in trouble. Figures are sums over its processes on the chosen hosts.",
  variables: appVariables,
  marks: [gaps, incidents],
  rows: [
    health,
    collection,
    heap,
    allocation,
    exceptions,
    contention,
    threadPool,
    jit,
    usage,
    neighbours,
  ],
};
