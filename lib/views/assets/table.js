import { element, fill, find } from "./dom.js";
import { format } from "./format.js";

/** @import {Column, Process} from "./api.js" */
/** @typedef {{key: string, descending: boolean}} Order */

/** More would make each refresh slow. The filter and the order reach the rest. */
const MAX_ROWS = 200;

/** @type {(process: Process, key: string) => number | string | null} */
function sortValue({ labels, values }, key) {
  if (key === "app") {
    return labels.app.toLowerCase();
  }
  return key === "pid" ? Number(labels.pid) : values[key];
}

/**
 * Those that match the filter, with the exited and the unobserved last in either direction.
 * @type {(processes: Process[], order: Order, filter: string) => Process[]}
 */
export function arrange(processes, { key, descending }, filter) {
  const wanted = filter.trim().toLowerCase();
  return processes
    .filter(({ labels }) => Object.values(labels).join(" ").toLowerCase().includes(wanted))
    .sort((left, right) => {
      const [a, b] = [sortValue(left, key), sortValue(right, key)];
      const byValue = a === null || b === null || a === b ? 0 : a > b === descending ? -1 : 1;
      return +left.exited - +right.exited || +(a === null) - +(b === null) || byValue;
    });
}

/** @type {(column: {key: string, title: string, help?: string}, order: Order) => HTMLElement} */
function heading({ key, title, help }, order) {
  const direction = order.descending ? "descending" : "ascending";
  return element(
    "th",
    {
      scope: "col",
      "data-key": key,
      title: help ?? false,
      "aria-sort": key === order.key && direction,
    },
    element("button", { id: `sort-${key}` }, title),
  );
}

/** @type {(process: Process, columns: Column[], chosen: boolean) => HTMLElement} */
function row({ id, labels, values, exited, partial }, columns, chosen) {
  const tags = [labels.host, exited && "exited", partial && "partly traced"];
  return element(
    "tr",
    { "data-id": String(id), class: exited && "exited", "aria-current": chosen && "true" },
    element(
      "td",
      {},
      element("button", { id: `process-${id}`, title: labels.app }, labels.app),
      ...tags.flatMap((tag) => (tag ? [element("span", { class: "tag" }, tag)] : [])),
    ),
    element("td", {}, labels.pid),
    ...columns.map(({ key, unit, high }) => {
      const isHigh = !exited && high !== null && (values[key] ?? 0) >= high;
      const title = isHigh && `High: ${format(high, unit)} or more`;
      return element("td", { class: isHigh && "high", title }, format(values[key], unit));
    }),
  );
}

/** @type {(processes: Process[], columns: Column[], order: Order, chosen?: Process) => void} */
export function showTable(processes, columns, order, chosen) {
  const headings = [{ key: "app", title: "App" }, { key: "pid", title: "PID" }, ...columns];
  const shown = processes.slice(0, MAX_ROWS);
  fill("#processes thead", [element("tr", {}, ...headings.map((one) => heading(one, order)))]);
  fill(
    "#processes tbody",
    shown.map((process) => row(process, columns, process === chosen)),
  );
  const running = processes.filter((process) => !process.exited).length;
  find("#count").textContent = [
    `${running} running`,
    ...(running < processes.length ? [`${processes.length - running} exited`] : []),
    ...(shown.length < processes.length ? [`first ${MAX_ROWS} shown`] : []),
    "rates and pauses over the last 30 s",
  ].join(" · ");
}
