// The parts of the activity page around its list: requests, the fence, grants and undo's store.

import { $, button, dayOf, fill, h, icon, plural, reconcile, size, tilde, timeOf } from "./dom.js";
import { forget, titleOf } from "./row.js";

// After the requests have moved, a click for what was there before must not allow one.
const SETTLE_MS = 800;

// Fills an element from a value, unless it shows that value already.
function showOnce(element, value, view) {
  const json = JSON.stringify(value);
  if (element.json !== json) fill(element, view());
  element.json = json;
}

// Does what a button says, and tells of the outcome.
async function answer(page, verb, id, outcome) {
  try {
    await page.act(verb, id);
    fill($("answer"), h("p.success", icon("check"), outcome));
  } catch (error) {
    fill($("answer"), h("p.problem", `Nothing was done: ${error.message}`));
  }
  settle();
  $("answer").focus();
}

let settling;

function settle() {
  const hold = (held) => $("requests").querySelectorAll("button.allow").forEach((element) => (element.disabled = held));
  hold(true);
  clearTimeout(settling);
  settling = setTimeout(hold, SETTLE_MS, false);
}

const accessLines = (access, home) => Object.entries(access).flatMap(([verb, items]) => items.map((item) => `${verb}: ${tilde(item, home).replaceAll("\n", "\\n")}`));

// The request is shown whole, and as it is: nobody should approve a part that they did not see.
function requestView(page, { id, tool, what, reason, access, asked }) {
  const { titles } = page.state;
  const reply = (selector, label, verb, outcome) => button(selector, label, () => answer(page, verb, id, outcome));
  return h("article.request.panel",
    h("h2", icon("alert"), access ? "Claude asks for more access" : `Claude asks for your approval: ${titles[tool] ?? tool}`, h("time", timeOf(asked))),
    h("pre", what),
    h("p.note", `Paddock asks because ${reason}.`),
    h("div.buttons",
      reply("", "Deny", "deny", "Denied."),
      reply(".allow", "Allow", "approve", "Allowed. If Claude has stopped waiting, ask it to try again within ten minutes."),
      access && reply(".allow", "Always allow", "always", "Allowed for good. If Claude has stopped waiting, ask it to try again.")));
}

export function showRequests(page) {
  const requests = page.state.requests ?? [];
  const known = $("requests").keyed ?? new Map();
  const arrived = requests.some(({ id }) => !known.has(id));
  if (arrived) fill($("answer"));
  reconcile($("requests"), requests, ({ id }) => id, (request) => ({ element: requestView(page, request) }));
  if (arrived || known.size !== requests.length) settle();
  document.title = `${requests.length ? `(${requests.length}) ` : ""}Paddock activity`;
}

export function showFence({ state: { fence, unfenced, undo, grants_fault: grantsFault } }) {
  const consequence = unfenced ? "Commands run with no protection." : "Commands are refused until it does.";
  const check = ({ name, ok, skipped, detail, fix }) =>
    h("li", h(`span.${skipped ? "quiet" : ok ? "good" : "bad"}`, icon(skipped ? "stop" : ok ? "check" : "cross")),
      h("span", name, detail && h("span.note", `: ${detail}`), fix && h("p.note", `Fix: ${fix}`)));
  showOnce($("fence"), fence, () => [
    fence.ok ? h("h2.good", icon("shield"), "The fence works") : h("h2.bad", icon("alert"), "The fence does not work"),
    h("p.note", fence.ok ? "Commands run in a sandbox that keeps them from your keys and settings." : consequence),
    h("details", { open: !fence.ok }, h("summary.note", plural(fence.checks.length, "check")), h("ul", fence.checks.map(check))),
  ]);
  showOnce($("faults"), [fence.ok, undo, grantsFault], () => [
    !fence.ok && h("p.problem", h("b", "The fence does not work: "), `${fence.reason}. ${consequence}`),
    !undo.ok && h("p.problem", h("b", "Undo is "), `${undo.detail}. To mend it, ${undo.fix}.`),
    grantsFault && h("p.problem", h("b", "Requests and grants cannot be read: "), grantsFault),
  ]);
}

export function showGrants(page) {
  const grants = page.state.grants ?? [];
  $("no-grants").hidden = grants.length > 0;
  reconcile($("grants"), grants, ({ id }) => id, ({ id, access, why, given }) => ({
    element: h("li",
      h("div", h("pre", accessLines(access, page.state.home).join("\n")), h("p.note", { title: dayOf(given) }, why)),
      button(".small", "End", () => answer(page, "revoke", id, "Ended. A job or session that started under it keeps the access until it is stopped."))),
  }));
}

export function showStore(page) {
  const { undo, undo_bytes: bytes, stored, largest } = page.state;
  showOnce($("store"), [undo, size(bytes), stored], () => [
    h("p", h("strong", size(bytes)), h("span.quiet", ` in ${plural(stored, "change")}`)),
    h("p.note", `Undo is ${undo.detail}.`),
  ]);
  reconcile($("largest"), largest ?? [], ({ id }) => id, (change) => {
    const place = h("div.outcome");
    const drop = async () => {
      await forget(page, place, change);
      if (!place.isConnected) $("largest").parentElement.focus();
    };
    return {
      element: h("li",
        h("div", h("span.headline", titleOf(change, page.state)), h("p.note", `${size(change.bytes)} · ${dayOf(change.at)}`)),
        button(".small", "Forget", drop), place),
    };
  });
}
