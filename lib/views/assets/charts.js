import { element, find } from "./dom.js";
import { clockTime, format } from "./format.js";

/** @import {Detail, Unit} from "./api.js" */
/** @typedef {{title: string, unit: Unit, lines: Record<string, string>, least: number}} Plan */

/**
 * `lines` names each figure that is drawn. The axis reaches `least` at least, so that noise in a
 * quiet process does not look like trouble.
 * @type {Plan[]}
 */
const PLANS = [
  { title: "Paused by the GC", unit: "ratio", lines: { paused: "share of time" }, least: 0.01 },
  { title: "GC pauses", unit: "seconds", lines: { longest: "longest" }, least: 0.001 },
  {
    title: "Collections",
    unit: "per_second",
    lines: { gen0: "gen0", gen1: "gen1", gen2: "gen2" },
    least: 1,
  },
  {
    title: "Heap",
    unit: "bytes",
    lines: { heap: "all", heap_loh: "large", heap_gen2: "gen2" },
    least: 1e6,
  },
  {
    title: "Allocation",
    unit: "bytes_per_second",
    lines: { alloc: "all", alloc_loh: "large" },
    least: 1e6,
  },
  { title: "Exceptions", unit: "per_second", lines: { exceptions: "thrown" }, least: 1 },
  { title: "Lock contention", unit: "per_second", lines: { contention: "waits" }, least: 1 },
  { title: "CPU", unit: "ratio", lines: { cpu: "of one core" }, least: 0.01 },
];

/** The time axis of a young process covers this much, in milliseconds. */
const SHORTEST_SPAN = 60_000;

/** @param {string} name */
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

// The library's own legend uses inline styles, which the page's security policy forbids.
Dygraph.PLUGINS = Dygraph.PLUGINS.filter((plugin) => plugin !== Dygraph.Plugins.Legend);

class Chart {
  /** @param {Plan} plan */
  constructor(plan) {
    this.plan = plan;
    this.keys = Object.keys(plan.lines);
    /** @type {Pick<Detail, "times" | "lines" | "gaps">} */
    this.detail = { times: [], lines: {}, gaps: [] };
    this.moment = element("span", { class: "note" });
    this.legend = element("div", { class: "legend" });
    // dygraphs gives its own element a fixed size, unless a style sheet has already sized it.
    const plot = element("div", { class: "plot" });
    const caption = element("figcaption", {}, element("h3", {}, plan.title), this.moment);
    find("#charts").append(element("figure", { class: "card" }, caption, plot, this.legend));
    this.graph = new Dygraph(plot, [[0, ...this.keys.map(() => 0)]], {
      labels: ["time", ...this.keys],
      interactionModel: {},
      strokeWidth: 1.5,
      fillGraph: this.keys.length === 1,
      pointSize: 1.5,
      rightGap: 12,
      axes: {
        x: {
          drawGrid: false,
          pixelsPerLabel: 70,
          ticker: Dygraph.dateTicker,
          axisLabelFormatter: (time) => clockTime(+time).replace(/:00$/, ""),
        },
        y: {
          axisLabelWidth: 54,
          pixelsPerLabel: 28,
          axisLabelFormatter: (value) => format(+value, plan.unit),
        },
      },
      highlightCallback: (_event, _time, _points, row) => this.showValues(row),
      unhighlightCallback: () => this.showValues(),
      underlayCallback: (canvas, area, graph) => {
        canvas.fillStyle = colour("bad");
        for (const gap of this.detail.gaps) {
          canvas.fillRect(graph.toDomXCoord(gap * 1000) ?? -1, area.y, 1, area.h);
        }
      },
    });
  }

  /** @param {number} [row] Under the pointer. Without one, the legend has the latest values. */
  showValues(row) {
    this.row = row;
    const { times, lines } = this.detail;
    const index = Math.min(row ?? Infinity, times.length - 1);
    const time = row === undefined ? "" : clockTime(times[index] * 1000);
    this.moment.textContent = index < 0 ? "first point due" : time;
    this.legend.replaceChildren(
      ...this.keys.map((key, line) => {
        const value = format(lines[key]?.[index], this.plan.unit);
        const entry = element("span", {}, `${this.plan.lines[key]} `, element("b", {}, value));
        entry.style.setProperty("--colour", `var(--line${line})`);
        return entry;
      }),
    );
  }

  /** @param {Detail} detail */
  show(detail) {
    this.detail = detail;
    const { times, lines } = detail;
    const rows = times.map((time, index) => [
      time * 1000,
      ...this.keys.map((key) => lines[key][index]),
    ]);
    const end = rows.at(-1)?.[0] ?? Date.now();
    const highest = Math.max(
      this.plan.least,
      ...this.keys.flatMap((key) => lines[key].map(Number)),
    );
    this.graph.resize();
    this.graph.updateOptions({
      file: rows.length > 0 ? rows : [[end, ...this.keys.map(() => null)]],
      dateWindow: [Math.min(rows[0]?.[0] ?? end, end - SHORTEST_SPAN), end],
      valueRange: [0, highest * 1.15],
      colors: this.keys.map((_key, line) => colour(`line${line}`)),
      gridLineColor: colour("line3"),
      axisLineColor: colour("line3"),
    });
    this.showValues(this.row);
  }
}

/** The charts can be made only once their section is visible. */
export const makeCharts = () => PLANS.map((plan) => new Chart(plan));
