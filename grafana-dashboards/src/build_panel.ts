import * as bargauge from "@grafana/grafana-foundation-sdk/bargauge";
import * as common from "@grafana/grafana-foundation-sdk/common";
import * as grafana from "@grafana/grafana-foundation-sdk/dashboard";
import * as prometheus from "@grafana/grafana-foundation-sdk/prometheus";
import * as stat from "@grafana/grafana-foundation-sdk/stat";
import * as timeseries from "@grafana/grafana-foundation-sdk/timeseries";
import { graphiteQuery } from "./graphite.js";
import type { Backend, DashboardName, Panel } from "./model.js";

export const uid = (name: DashboardName, backend: Backend) => `clrtap-${name}-${backend}`;
export const datasource = (backend: Backend) => ({ type: backend, uid: "$datasource" });

const showsThePresent = (panel: Panel) => panel.kind === "number" || panel.kind === "ranking";

function visualisation(panel: Panel, backend: Backend) {
  const reduce = new common.ReduceDataOptionsBuilder().calcs([
    backend === "prometheus" ? "lastNotNull" : (panel.reduce ?? "mean"),
  ]);
  if (panel.kind === "number") {
    return new stat.PanelBuilder().reduceOptions(reduce).graphMode(common.BigValueGraphMode.None);
  }
  if (panel.kind === "ranking") {
    // Without a display name, Grafana leaves out the name of a lone bar.
    const labels = panel.queries[0].legend.replace(
      /{{(\w+)}}/g,
      (_, name) => `\${__field.labels.${name}}`,
    );
    return new bargauge.PanelBuilder()
      .reduceOptions(reduce)
      .orientation(common.VizOrientation.Horizontal)
      .displayMode(common.BarGaugeDisplayMode.Basic)
      .namePlacement(common.BarGaugeNamePlacement.Left)
      .displayName(backend === "prometheus" ? labels : `\${__series.name}`);
  }
  const stacked = panel.kind === "stack";
  const stacking = stacked ? common.StackingMode.Normal : common.StackingMode.None;
  return new timeseries.PanelBuilder()
    .fillOpacity(stacked ? 40 : 8)
    .stacking(new common.StackingConfigBuilder().mode(stacking))
    .spanNulls(false)
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .placement(common.LegendPlacement.Bottom),
    )
    .tooltip(
      new common.VizTooltipOptionsBuilder()
        .mode(common.TooltipDisplayMode.Multi)
        .sort(common.SortOrder.Descending),
    )
    .thresholdsStyle(
      new common.GraphThresholdsStyleConfigBuilder().mode(common.GraphThresholdsStyleMode.Dashed),
    );
}

function targets(panel: Panel, backend: Backend) {
  return panel.queries.map((query, index) => {
    const refId = String.fromCharCode("A".charCodeAt(0) + index);
    if (backend === "graphite") {
      return graphiteQuery({ refId, target: query.graphite });
    }
    const expr = panel.kind === "ranking" ? `sort_desc(${query.prometheus})` : query.prometheus;
    const target = new prometheus.DataqueryBuilder()
      .refId(refId)
      .expr(expr)
      .legendFormat(query.legend);
    return showsThePresent(panel) ? target.instant() : target.range();
  });
}

function link(opens: "app" | "host", backend: Backend) {
  const keep = (variable: string) => `\${${variable}:queryparam}`;
  const set = (variable: string, field: string) => `var-${variable}=\${${field}:percentencode}`;
  const label = (name: string) => set(name, `__field.labels.${name}`);
  const parameters = {
    prometheus: [keep("job"), ...(opens === "app" ? [label("app")] : [label("instance")])],
    graphite: [keep("prefix"), set(opens, "__series.name")],
  }[backend];
  const query = [`\${__url_time_range}`, keep("datasource"), ...parameters].join("&");
  return new grafana.DashboardLinkBuilder(`Open this ${opens}`).url(
    `/d/${uid("application", backend)}?${query}`,
  );
}

export function buildPanel(panel: Panel, backend: Backend) {
  const needs = panel.needs ? `\n\nNeeds ${panel.needs}.` : "";
  // Grafana reads the first step's null as minus infinity.
  const steps = [
    { value: null, color: panel.high === undefined ? "blue" : "green" },
    ...(panel.high === undefined ? [] : [{ value: panel.high, color: "red" }]),
  ];
  const builder = visualisation(panel, backend)
    .title(panel.title)
    .description(`${panel.shows}\n\n**Bad:** ${panel.bad}${needs}`)
    .datasource(datasource(backend))
    .unit(panel.unit)
    .min(0)
    .thresholds(
      new grafana.ThresholdsConfigBuilder().mode(grafana.ThresholdsMode.Absolute).steps(steps),
    )
    .targets(targets(panel, backend));
  if (panel.opens) {
    builder.dataLinks([link(panel.opens, backend)]);
  }
  if (backend === "graphite" && showsThePresent(panel)) {
    builder.timeFrom("5m").hideTimeOverride(true);
  }
  return builder;
}
