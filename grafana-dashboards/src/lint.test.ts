import assert from "node:assert/strict";
import { test } from "node:test";
import { application } from "./application.js";
import { buildDashboard } from "./build_dashboard.js";
import { lint } from "./lint.js";
import type { Backend } from "./model.js";

/** A change to the JSON of a clean dashboard, and the fault that it must give. */
const cases: [Backend, string, string, string][] = [
  ["prometheus", '"editable":false', '"editable":true', "must not be editable"],
  ["prometheus", '"name":"datasource"', '"name":"source"', "needs one variable"],
  ["prometheus", '"allValue":".+"', '"allValue":".*"', "job must take many"],
  ["prometheus", '"refresh":2', '"refresh":1', "must refresh"],
  ["prometheus", '"uid":"$datasource"', '"uid":"fixed"', "must use $datasource"],
  ["prometheus", "[$__rate_interval]", "[5m]", "must use $__rate_interval"],
  ["prometheus", "instance=~", "node=~", "must filter on instance"],
  ["prometheus", "sum(rate(", "sum(max_over_time(", "must be inside rate"],
  ["prometheus", "sum(rate(", "sum((rate(", "does not parse"],
  ["prometheus", '"expr":"histogram_quantile(', '"expr":"avg(histogram_quantile(', "averages"],
  ["graphite", "maxSeries", "averageSeries", "averages a percentile"],
  ["graphite", '"unit":"s"', '"unit":"secs"', "unknown unit"],
  ["graphite", "**Bad:**", "", "what bad looks like"],
  ["graphite", '"id":3,', '"id":2,', "id of its own"],
  ["graphite", '"x":3,', '"x":2,', "overlaps"],
];

for (const [backend, from, to, fault] of cases) {
  test(`${to} gives "${fault}"`, () => {
    const json = JSON.stringify(buildDashboard(application, backend));
    assert.deepEqual(lint(JSON.parse(json)), []);
    assert.ok(lint(JSON.parse(json.split(from).join(to))).some((one) => one.includes(fault)));
  });
}
