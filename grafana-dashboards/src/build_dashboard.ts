import * as grafana from "@grafana/grafana-foundation-sdk/dashboard";
import { buildPanel, datasource, uid } from "./build_panel.js";
import { graphiteQuery } from "./graphite.js";
import type { Backend, Dashboard, Mark, Variable } from "./model.js";

/** That of Grafana 10.4. Later ones migrate it when they load it. */
const SCHEMA_VERSION = 39;
const GRID_WIDTH = 24;
const HEIGHTS = { number: 4, ranking: 8, graph: 8, stack: 8 };
const NAMES = { prometheus: "Prometheus", graphite: "Graphite" };

function buildVariable({ name, query, all, regex, description }: Variable, backend: Backend) {
  const builder = new grafana.QueryVariableBuilder(name)
    .label(name)
    .datasource(datasource(backend))
    .query(query)
    .refresh(grafana.VariableRefresh.OnTimeRangeChanged)
    .sort(grafana.VariableSort.AlphabeticalAsc)
    .regex(regex ?? "")
    .description(description ?? "");
  return all
    ? builder.multi(true).includeAll(true).allValue(all).current({ text: "All", value: "$__all" })
    : builder;
}

function buildMark(mark: Mark, backend: Backend) {
  const builder = new grafana.AnnotationQueryBuilder()
    .name(mark.name)
    .datasource(datasource(backend))
    .enable(true)
    .iconColor(mark.colour);
  return backend === "prometheus"
    ? builder.expr(mark.prometheus).titleFormat(mark.legend)
    : builder.target(
        graphiteQuery({ refId: "Anno", target: mark.graphite, fromAnnotations: true }),
      );
}

export function buildDashboard(dashboard: Dashboard, backend: Backend): grafana.Dashboard {
  const tag = `clrtap-${backend}`;
  const others = new grafana.DashboardLinkBuilder("clrtap")
    .type(grafana.DashboardLinkType.Dashboards)
    .tags([tag])
    .includeVars(true)
    .keepTime(true);
  const builder = new grafana.DashboardBuilder(`${dashboard.title} (${NAMES[backend]})`)
    .uid(uid(dashboard.name, backend))
    .description(dashboard.description)
    .tags([tag])
    .readonly()
    .tooltip(grafana.DashboardCursorSync.Crosshair)
    .time({ from: "now-1h", to: "now" })
    .refresh("1m")
    .link(others)
    .annotations(dashboard.marks.map((mark) => buildMark(mark, backend)))
    .withVariable(
      new grafana.DatasourceVariableBuilder("datasource").label("Data source").type(backend),
    );
  if (backend === "graphite") {
    builder.withVariable(
      new grafana.TextBoxVariableBuilder("prefix")
        .description("graphite.prefix in clrtap's config")
        .defaultValue("dotnet")
        .current({ text: "dotnet", value: "dotnet" }),
    );
  }
  for (const variable of dashboard.variables[backend]) {
    builder.withVariable(buildVariable(variable, backend));
  }
  let id = 0;
  for (const row of dashboard.rows) {
    builder.withRow(new grafana.RowBuilder(row.title).id(++id));
    for (const line of row.lines) {
      for (const panel of line) {
        const built = buildPanel(panel, backend).id(++id);
        builder.withPanel(built.span(GRID_WIDTH / line.length).height(HEIGHTS[panel.kind]));
      }
    }
  }
  return { ...builder.build(), schemaVersion: SCHEMA_VERSION };
}
