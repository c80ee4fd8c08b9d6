// The rules of grafana/dashboard-linter, and a few more, on the JSON that is written.

import type * as grafana from "@grafana/grafana-foundation-sdk/dashboard";
import * as units from "@grafana/grafana-foundation-sdk/units";
import { lintPromql } from "./lint_promql.js";

type Check = (holds: unknown, fault: string) => void;

function lintVariables(variables: grafana.VariableModel[], check: Check) {
  const sources = variables.filter(({ type }) => type === "datasource");
  check(sources.map(({ name }) => name).join() === "datasource", "needs one variable `datasource`");
  for (const name of sources[0]?.query === "prometheus" ? ["job", "instance"] : []) {
    const variable = variables.find((one) => one.name === name);
    check(variable?.multi && variable.allValue === ".+", `${name} must take many, with .+ for all`);
  }
  for (const { name, refresh, datasource } of variables.filter(({ type }) => type === "query")) {
    check(refresh === 2, `${name} must refresh when the time range changes`);
    check(datasource?.uid === "$datasource", `${name} must use $datasource`);
  }
}

function lintPanel(panel: grafana.Panel, check: Check) {
  const unit = panel.fieldConfig?.defaults.unit;
  check(panel.title, "has no title");
  check(panel.description?.includes("**Bad:** "), "does not say what bad looks like");
  check(panel.targets?.length, "has no query");
  check(Object.values<unknown>(units).includes(unit), `has the unknown unit ${unit}`);
  check(panel.datasource?.uid === "$datasource", "must use $datasource");
  for (const target of panel.targets ?? []) {
    if ("expr" in target) {
      for (const fault of lintPromql(String(target.expr))) {
        check(false, fault);
      }
    } else if ("target" in target && /\.p(50|99)\b/.test(String(target.target))) {
      const text = String(target.target);
      check(
        /consolidateBy\(.*'max'\)/.test(text) && !/sum|average/i.test(text),
        "averages a percentile",
      );
    }
  }
}

const overlap = (a: grafana.GridPos, b: grafana.GridPos) =>
  a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;

/** The faults found. */
export function lint(dashboard: grafana.Dashboard): string[] {
  const faults: string[] = [];
  const checkOf =
    (subject?: string): Check =>
    (holds, fault) => {
      faults.push(...(holds ? [] : [`${dashboard.uid}: ${subject}: ${fault}`]));
    };
  checkOf("dashboard")(dashboard.editable === false, "must not be editable");
  lintVariables(dashboard.templating?.list ?? [], checkOf("variables"));
  for (const { name, expr } of dashboard.annotations?.list ?? []) {
    for (const fault of expr ? lintPromql(expr) : []) {
      checkOf(name)(false, fault);
    }
  }
  const panels = dashboard.panels ?? [];
  panels.forEach((panel, index) => {
    const check = checkOf(panel.title);
    const place = panel.gridPos;
    const earlier = panels.slice(0, index);
    check(panel.id && earlier.every(({ id }) => id !== panel.id), "needs an id of its own");
    check(place && Number.isInteger(place.w) && place.x + place.w <= 24, "is off the grid");
    check(!earlier.some(({ gridPos }) => place && gridPos && overlap(place, gridPos)), "overlaps");
    if (panel.type !== "row") {
      lintPanel(panel as grafana.Panel, check);
    }
  });
  return faults;
}
