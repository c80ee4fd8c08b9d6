import { getDetail, getOverview } from "./api.js";
import { makeCharts } from "./charts.js";
import { showDetail } from "./detail.js";
import { find } from "./dom.js";
import { showIncidents, showPipeline, showStatus } from "./health.js";
import { arrange, showTable } from "./table.js";

const REFRESH_MILLISECONDS = 2000;

const filter = /** @type {HTMLInputElement} */ (find("#filter"));
let order = { key: "paused", descending: true };
/** @type {import("./api.js").Overview | undefined} */
let overview;
/** @type {ReturnType<typeof makeCharts> | undefined} */
let charts;
/** In the address, so that a link shows the same process. */
const chosenId = () => Number(location.hash.slice(1));

/** Shows the last overview, and fetches the chosen process's history. */
async function render() {
  if (!overview) {
    return;
  }
  const { processes, columns } = overview;
  const arranged = arrange(processes, order, filter.value);
  // Until someone chooses, it is the process that first headed the table.
  const chosen = processes.find(({ id }) => id === chosenId()) ?? arranged.at(0);
  showPipeline(overview.pipeline);
  showIncidents(overview.incidents);
  showTable(arranged, columns, order, chosen);
  find("#empty").hidden = processes.length > 0;
  find("#processes").hidden = processes.length === 0;
  if (!chosen) {
    find("#detail").hidden = true;
    return;
  }
  if (chosen.id !== chosenId()) {
    history.replaceState(null, "", `#${chosen.id}`);
  }
  // It fails if the process has just been forgotten. The next overview will not have it.
  const detail = await getDetail(chosen.id).catch(() => undefined);
  if (chosen.id !== chosenId()) {
    return;
  }
  find("#detail").hidden = !detail;
  if (detail) {
    showDetail(chosen, detail);
    charts ??= makeCharts();
    for (const chart of charts) {
      chart.show(detail);
    }
  }
}

async function refresh() {
  const latest = await getOverview().catch((/** @type {Error} */ error) => {
    showStatus(`no answer from clrtap: ${error.message}`, false);
    return undefined;
  });
  find("main").classList.toggle("stale", !latest);
  overview = latest;
  await render();
}

async function keepRefreshing() {
  try {
    if (!document.hidden) {
      await refresh();
    }
  } finally {
    setTimeout(keepRefreshing, REFRESH_MILLISECONDS);
  }
}

find("#processes table").addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const key = target.closest("th")?.dataset.key;
  const id = target.closest("tr")?.dataset.id;
  if (key) {
    const descending = key === order.key ? !order.descending : key !== "app" && key !== "pid";
    order = { key, descending };
    render();
  } else if (id) {
    location.replace(`#${id}`);
  }
});
filter.addEventListener("input", render);
addEventListener("hashchange", render);
keepRefreshing();
