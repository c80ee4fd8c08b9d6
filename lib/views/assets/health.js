import { element, fill, find } from "./dom.js";
import { format } from "./format.js";

/** @import {Incident, Pipeline} from "./api.js" */

/** In seconds. Further behind than this, the daemon gives no rates. */
const HIGH_LAG = 15;

/** @param {Record<string, number>} counts */
const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);

/** @param {Record<string, number>} counts */
const listed = (counts) =>
  Object.entries(counts)
    .map(([reason, count]) => `${reason}: ${count}`)
    .join(", ");

/** @type {(text: string, good: boolean) => void} */
export function showStatus(text, good) {
  find("#status").textContent = text;
  find("#status").classList.toggle("bad", !good);
}

/** @param {Pipeline} pipeline */
export function showPipeline(pipeline) {
  const { lag, gaps, dropped, untraced } = pipeline;
  showStatus(pipeline.status, pipeline.ready);
  const entries = [
    ["Lag", format(lag, "seconds"), "Time since the moment up to which every event is counted"],
    ["Events", format(pipeline.events, "per_second"), "Trace events read"],
    ["Gaps", format(sum(gaps), "count"), listed(gaps) || "Times that events may have been lost"],
    ["Lost", format(pipeline.lost_events, "count"), "Events that did not fit in LTTng's buffers"],
    ["Dropped", format(sum(dropped), "count"), listed(dropped) || "What clrtap gave up"],
    ["Graphite queue", format(pipeline.graphite_queue, "count"), "Points not yet written"],
    [
      "Own cost",
      `${format(pipeline.cpu, "ratio")} CPU, ${format(pipeline.memory, "bytes")}`,
      `clrtap ${pipeline.version}`,
    ],
  ];
  fill(
    "#pipeline",
    entries.map(([name, value, title]) =>
      element("div", { title }, element("dt", {}, name), element("dd", {}, value)),
    ),
  );
  const warnings = [
    !pipeline.ready &&
      "clrtap cannot see every app now. Run clrtap doctor for the cause and the fix.",
    (lag ?? 0) > HIGH_LAG &&
      `The numbers are ${format(lag, "seconds")} behind, so rates are left out.`,
    (untraced ?? 0) > 0 &&
      `.NET processes that run here untraced: ${untraced}. Run clrtap doctor to see why.`,
  ];
  fill(
    "#warnings",
    warnings.flatMap((text) => (text ? [element("li", {}, text)] : [])),
  );
}

/** @param {Incident[]} incidents */
export function showIncidents(incidents) {
  find("#incidents").hidden = incidents.length === 0;
  const rows = incidents.map(({ time, app, pid, rule, folder }) => {
    const cells = [new Date(time * 1000).toLocaleString(), app, String(pid), rule, folder];
    return element("tr", {}, ...cells.map((text) => element("td", {}, text)));
  });
  fill("#incidents tbody", rows);
}
