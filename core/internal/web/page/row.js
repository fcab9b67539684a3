// One row of the activity page: a call, a change, or a call with its change.

import { ask, changeBadge, changeView, placeOf } from "./change.js";
import { badge, button, fill, h, icon, size, tilde, timeOf } from "./dom.js";

// For each outcome but "done": its tone, its icon, its badge, and a sentence if that is not enough.
const OUTCOMES = {
  running: ["plain", "clock", "Running"],
  job: ["plain", "clock", "Running", "It goes on in the background."],
  stopped: ["plain", "stop", "Stopped"],
  failed: ["bad", "cross", "Failed"],
  refused: ["bad", "stop", "Refused"],
  asked: ["warn", "alert", "Asked you", "It did not run, because it needed your yes."],
  unknown: ["warn", "alert", "Cut short", "Its end was never logged: its server may have been stopped."],
};

export function titleOf({ why, tool }, { titles }) {
  return why || titles[tool] || tool || "An invalid call";
}

// Asks, and then drops a change for good.
export async function forget(page, place, change) {
  const yes = await ask(place, {
    title: "Forget this change?",
    content: h("p.note", `Your files stay as they are, but this change can never be undone. That frees about ${size(change.bytes ?? 0)}.`),
    verb: "Forget for good",
    tone: "danger",
  });
  if (yes) await page.act("forget", change.id).catch((error) => fill(place, h("p.problem", { role: "alert" }, `It was not forgotten: ${error.message}`)));
}

function factsOf(call, { home, titles }) {
  const took = call.ms < 1000 ? `${call.ms} ms` : `${(call.ms / 1000).toFixed(1)} s`;
  const ended = !["running", "job", "unknown"].includes(call.outcome);
  const facts = [
    titles[call.tool] ?? call.tool,
    call.client && `from ${call.client}`,
    ended && took,
    call.exit !== undefined && `exit ${call.exit}`,
    call.outcome === "failed" && call.code?.replaceAll("_", " "),
  ];
  return [
    (call.blocked ?? []).map((what) => h("p.problem", h("b", "Blocked: "), tilde(what, home))),
    (call.git ?? []).map((use) => h("p.note", h("b", "With your git credentials: "), use)),
    OUTCOMES[call.outcome]?.[3] && h("p.note", OUTCOMES[call.outcome][3]),
    h("details", h("summary.note", facts.filter(Boolean).join(" · ")), h("pre", `${call.tool}  ${tilde(call.arguments ?? "", home)}`)),
  ];
}

export function rowView(page) {
  const summary = h("summary");
  const facts = h("div.facts");
  const inside = h("div.inside");
  const details = h("details.row", summary, inside);
  let row, view;

  // The inside is made only for a row that is open.
  function showInside() {
    if (!details.open) return;
    if (row.change && view?.folder !== page.folder) {
      const entry = row.change;
      const more = (place) => button(".subtle", "Forget", () => forget(page, place, entry));
      view = { folder: page.folder, ...changeView(page, entry, { title: titleOf(row.call ?? entry, page.state), folder: page.folder, more }) };
      fill(inside, facts, view.element);
    } else if (!view) fill(inside, facts);
    view?.update(row.change);
    fill(facts, row.call && factsOf(row.call, page.state));
  }
  details.ontoggle = showInside;

  function update(next) {
    row = next;
    const { call, change } = row;
    const { home } = page.state;
    const [tone, name, outcome] = OUTCOMES[call?.outcome] ?? [];
    const tool = (call ?? change).tool;
    const usual = tool === "undo" ? "back" : change ? "pencil" : call.exit === undefined ? "check" : "prompt";
    const subject = call ? call.subject : tool !== "undo" && change.summary;
    fill(summary,
      h(`span.symbol.${tone ?? (change && !change.undone ? "good" : "plain")}`, icon(name ?? usual)),
      h("span", h("span.headline", titleOf(call ?? change, page.state)),
        h("span.subject", subject ? tilde(subject, home) : change && placeOf(change, home))),
      h("span.badges",
        call?.unfenced && badge("warn", "Outside the fence"),
        call?.blocked && call.outcome !== "refused" && badge("bad", `${call.blocked.length} blocked`),
        outcome && badge(tone, outcome),
        change && changeBadge(change)),
      h("time", { dateTime: row.at }, timeOf(row.at)));
    showInside();
  }
  return { element: h("li", details), update };
}
