// Lints the dashboards and writes every generated file. An argument names another root than the
// top of the tree.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { application } from "./application.js";
import { buildDashboard } from "./build_dashboard.js";
import { fleet } from "./fleet.js";
import { graphiteAlerts } from "./graphite_alerts.js";
import { lint } from "./lint.js";
import { pipeline } from "./pipeline.js";

/** The SDK's default would hide every link and annotation in a menu. */
const inPlainSight = (_key: string, value: unknown) =>
  value === "inControlsMenu" ? undefined : value;

function write(path: string, content: unknown) {
  const file = join(process.argv[2] ?? "..", path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${JSON.stringify(content, inPlainSight, 2)}\n`);
}

for (const backend of ["prometheus", "graphite"] as const) {
  for (const dashboard of [fleet, application, pipeline]) {
    const built = buildDashboard(dashboard, backend);
    for (const fault of lint(built)) {
      console.error(fault);
      process.exitCode = 1;
    }
    write(`grafana-dashboards/${backend}/${dashboard.name}.json`, built);
  }
}
write("deploy/grafana/provisioning/alerting/graphite.json", graphiteAlerts);
