import type * as units from "@grafana/grafana-foundation-sdk/units";

export type Backend = "prometheus" | "graphite";
export type DashboardName = "fleet" | "application" | "pipeline";

/** The same question for both backends. */
export interface Query {
  prometheus: string;
  /** Prometheus's template. A Graphite target names its own series. */
  legend: string;
  graphite: string;
}

export interface Panel {
  /** A `number` and a `ranking` show the present; a `graph` and a `stack` show time. */
  kind: "number" | "ranking" | "graph" | "stack";
  title: string;
  /** What it shows, and what bad looks like. */
  shows: string;
  bad: string;
  unit: Extract<(typeof units)[keyof typeof units], string>;
  queries: Query[];
  /** From here up it is red. */
  high?: number;
  /** How Graphite's last five minutes become one number. The default is the mean. */
  reduce?: "max" | "lastNotNull";
  /** Clicking a series opens the application dashboard for this. */
  opens?: "app" | "host";
  /** What must be set for there to be any data. */
  needs?: string;
}

export interface Row {
  title: string;
  /** Each is one line of panels, which share the width. */
  lines: Panel[][];
}

export interface Variable {
  name: string;
  query: string;
  /** What "All" stands for. Without it, only one value can be chosen. */
  all?: string;
  regex?: string;
  description?: string;
}

/** Moments that are marked on every graph. */
export interface Mark extends Query {
  name: string;
  colour: string;
}

export interface Dashboard {
  name: DashboardName;
  title: string;
  description: string;
  variables: Record<Backend, Variable[]>;
  marks: Mark[];
  rows: Row[];
}
