// The card: what a call to history listed, in the chat. The server cannot tell its calls from
// the model's, so it does only what the model could: history and undo.

import { changeBadge, changeView, placeOf } from "./change.js";
import { $, button, dayOf, fill, h, icon, reconcile, tilde, timeOf } from "./dom.js";
import { host } from "./host.js";

const textOf = ({ content = [] }) => content.map((part) => part.text ?? "").join("");

let abilities = {};
let query = {};
const undos = [];

const source = {
  async call(name, args) {
    const send = (more) => host.request("tools/call", { name, arguments: { ...args, ...more } });
    let result = await send();
    // The standard profile wants the user's word, and an undo is sent only on their click.
    const token = result.isError && /^confirmation_required: [^]*confirm_token=(\w+)/.exec(textOf(result));
    if (token) result = await send({ confirm_token: token[1] });
    return { failed: Boolean(result.isError), text: textOf(result), data: result._meta?.["paddock/data"] };
  },

  // Each update replaces the one before, so it tells of them all.
  undone(text) {
    undos.push(text);
    if (abilities.updateModelContext) {
      const news = `The user pressed Undo in the card of recent changes, so files that you changed may be as they were before:\n\n${undos.join("\n\n")}`;
      host.request("ui/update-model-context", { content: [{ type: "text", text: news }] }).catch(() => {}); // history tells the same
    }
    refresh();
  },
};

function entryView(entry, home) {
  const summary = h("summary");
  const inside = h("div.inside");
  const details = h("details.row", { open: Boolean(query.id) }, summary, inside);
  const title = entry.why || tilde(`${entry.tool} ${entry.summary ?? ""}`, home);
  let view;
  details.ontoggle = () => {
    if (view || !details.open) return;
    view = changeView(source, entry, { title, folder: query.path, view: query.id && query });
    view.update(entry);
    fill(inside, view.element);
  };
  function update(next) {
    entry = next;
    const day = dayOf(entry.at);
    fill(summary,
      h(`span.symbol.${entry.undone ? "plain" : "good"}`, icon(entry.tool === "undo" ? "back" : "pencil")),
      h("span", h("span.headline", title), h("span.subject", placeOf(entry, home))),
      h("span.badges", changeBadge(entry)),
      h("time", { dateTime: entry.at }, day === "Today" ? timeOf(entry.at) : day));
    view?.update(entry);
  }
  return { element: h("li", details), update };
}

// The card asks for itself: a client may strip the data from the result that it hands over.
async function refresh() {
  const { text, data } = await source.call("history", query).catch((error) => ({ text: error.message }));
  if (!data) return void fill($("message"), h("pre", text));
  const entries = data.detail ? [data.detail.entry] : (data.listing.entries ?? []);
  reconcile($("changes"), entries, ({ id }) => id + JSON.stringify(query), (entry) => entryView(entry, data.home));
  fill($("scope"), query.path && `in ${tilde(query.path, data.home)} `, query.since && `since ${query.since}`);
  fill($("message"),
    !entries.length && h("p.empty", "No changes."),
    data.listing?.more && h("p.note", "There are older changes too."),
    data.listing?.disabled && h("p.note", "Undo is switched off, so new changes are not recorded."));
}

function adopt({ theme, containerDimensions }) {
  const { style } = document.documentElement;
  const most = containerDimensions?.maxHeight ?? containerDimensions?.height;
  if (theme) style.colorScheme = theme;
  if (most) style.setProperty("--most", `${most}px`);
}

host.on["ui/notifications/host-context-changed"] = adopt;
host.on["ui/notifications/tool-input"] = (input) => {
  query = input.arguments ?? {};
  if (!abilities.serverTools) return;
  fill($("tools"), button(".small", "Refresh", refresh));
  refresh();
};
host.on["ui/notifications/tool-result"] = (result) => {
  if (!abilities.serverTools) fill($("message"), h("pre", textOf(result)));
};

const greeting = await host.request("ui/initialize", { protocolVersion: "2026-01-26", appInfo: { name: "paddock", version: "1" }, appCapabilities: {} });
abilities = greeting.hostCapabilities ?? {};
adopt(greeting.hostContext ?? {});
host.notify("ui/notifications/initialized");
new ResizeObserver(() => host.notify("ui/notifications/size-changed", { height: Math.ceil(document.body.getBoundingClientRect().height) })).observe(document.body);
