// The activity page. It asks for its state every second, and changes only what differs.

import { request } from "./client.js";
import { $, dayOf, fill, h, icon, reconcile, tilde } from "./dom.js";
import { rowView } from "./row.js";
import { showFence, showGrants, showRequests, showStore } from "./panels.js";

const POLL_MS = 1000;

const query = { kind: "", folder: "", day: "" };
// The key of the last row of each page before this one.
let turned = [];
let state;

// What the views need of the page.
const page = {
  get state() { return state; },
  get folder() { return query.folder; },
  call: (tool, args) => request("POST", "call", JSON.stringify({ tool, args })),
  undone: () => refresh(),
  async act(verb, id) {
    try {
      return await request("POST", `${verb}/${encodeURIComponent(id)}`);
    } finally {
      await refresh();
    }
  },
};

let asked = 0;
let timer;

async function refresh() {
  const turn = ++asked;
  clearTimeout(timer);
  const answer = await request("GET", `state?${new URLSearchParams({ ...query, after: turned.at(-1) ?? "" })}`).catch((error) => error);
  if (turn !== asked) return;
  timer = setTimeout(refresh, POLL_MS);
  const failed = answer instanceof Error;
  say($("live"), failed ? "Not connected" : "Live");
  say($("offline"), failed ? answer.message : "");
  $("live").classList.toggle("on", !failed);
  $("offline").hidden = !failed;
  if (failed) return;
  state = answer;
  showRequests(page);
  showFilters();
  showRows();
  showFence(page);
  showGrants(page);
  showStore(page);
  document.querySelector("aside").hidden = false;
}

// A screen reader would repeat a text that is set again.
function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function showFilters() {
  const offer = (name, all, values, label) => {
    const options = ["", ...new Set([...(values ?? []), query[name]].filter(Boolean))].map((value) => [value, value ? label(value) : all]);
    reconcile($(name), options, String, ([value, text]) => ({ element: h("option", { value }, text) }));
    $(name).value = query[name];
  };
  offer("folder", "All folders", state.folders, (path) => tilde(path, state.home));
  offer("day", "All days", state.days, (day) => dayOf(`${day}T12:00`));
}

function showRows() {
  const days = new Map();
  for (const row of state.rows) {
    const day = dayOf(row.at);
    days.set(day, [...(days.get(day) ?? []), row]);
  }
  reconcile($("days"), [...days], ([day]) => day, ([day]) => {
    const list = h("ol.rows.panel");
    return {
      element: h("section", h("h2", day), list),
      update: ([, rows]) => reconcile(list, rows, (row) => row.change?.id ?? row.key, () => rowView(page)),
    };
  });
  $("empty").hidden = state.rows.length > 0;
  say($("empty"), Object.values(query).some(Boolean) ? "Nothing matches these filters." : "Nothing yet. What Claude does on this machine will appear here.");

  const end = state.skipped + state.rows.length;
  $("pages").hidden = !turned.length && end >= state.total;
  $("newer").disabled = !turned.length;
  $("older").disabled = end >= state.total;
  say($("range"), `${(state.skipped + 1).toLocaleString("en")}–${end.toLocaleString("en")} of ${state.total.toLocaleString("en")}`);
}

async function turnTo(keys) {
  turned = keys;
  await refresh();
  $("days").focus({ preventScroll: true });
  scrollTo(0, 0);
}

for (const name of Object.keys(query)) {
  $(name).onchange = ({ target }) => {
    query[name] = target.value;
    turned = [];
    refresh();
  };
}
$("older").onclick = () => turnTo([...new Set([...turned, state.rows.at(-1).key])]);
$("newer").onclick = () => turnTo(turned.slice(0, -1));
// A hidden tab's timers are slowed down.
document.onvisibilitychange = refresh;

fill($("logo"), icon("fence"));
refresh();
