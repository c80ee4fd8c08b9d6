import { element, fill, find } from "./dom.js";
import { format } from "./format.js";

/** @import {Detail, Named, Process} from "./api.js" */

/** @type {(title: string, names: Named[], unit: "bytes" | "count", none: string) => HTMLElement} */
function ranking(title, names, unit, none) {
  const rateUnit = unit === "bytes" ? "bytes_per_second" : "per_second";
  const rows = names.map(({ name, per_second, total }) =>
    element(
      "tr",
      {},
      element("td", {}, name),
      element("td", {}, format(per_second, rateUnit)),
      element("td", { class: "note" }, `${format(total, unit)} in all`),
    ),
  );
  const body =
    rows.length > 0 ? element("table", {}, ...rows) : element("p", { class: "note" }, none);
  return element("div", { class: "card" }, element("h3", {}, title), body);
}

/** @type {(process: Process, detail: Detail) => void} */
export function showDetail({ labels, facts, exited }, detail) {
  find("#name").textContent = labels.app;
  find("#facts").textContent = [
    `pid ${labels.pid}`,
    labels.host,
    exited && "exited",
    facts.runtime_version && `.NET ${facts.runtime_version}`,
    facts.gc_mode && `${facts.gc_mode.replace("_", " ")} GC`,
    facts.unit,
    facts.container_id && `container ${facts.container_id}`,
    "up to the last 15 minutes",
    detail.gaps.length > 0 && "red lines mark gaps in the data",
  ]
    .filter(Boolean)
    .join(" · ");
  fill("#names", [
    ranking("Most allocated types", detail.allocated_types, "bytes", "None yet."),
    ranking("Methods that catch exceptions", detail.catching_methods, "count", "None yet."),
    ranking(
      "Exception types",
      detail.exception_types,
      "count",
      "None seen. To get them, start the app with: clrtap exec --diagnostics",
    ),
  ]);
}
