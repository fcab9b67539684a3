// The relay's page. Its name, its draft, its history and the call that is running stay in the tab's storage.

import { meantForChat, parseCall, primer, resultBlock } from "./blocks.js";
import { Disconnected, request } from "./client.js";
import { confirmed } from "./confirm.js";
import { $, badge, fill, h, icon, reconcile, timeOf } from "./dom.js";

const POLL_MS = 2000;
const CALLS_KEPT = 50;

const kept = { name: "", draft: "", calls: [], running: null, ...JSON.parse(sessionStorage.relay ?? "{}") };
let manifest;
let busy = false;

// When the storage is full, the oldest calls make way.
function save() {
  [kept.name, kept.draft] = [$("name").value, $("call").value];
  for (let most = CALLS_KEPT; most >= 0.5; most /= 2) {
    try {
      sessionStorage.relay = JSON.stringify({ ...kept, calls: kept.calls.slice(0, most) });
      return;
    } catch {
      continue;
    }
  }
  sessionStorage.relay = JSON.stringify({ name: kept.name, running: kept.running && { ...kept.running, text: "" } });
}

const relayName = () => $("name").value.replace(/[\[\]]/g, "").trim();

function showPrimer() {
  if (manifest) $("primer").textContent = primer(manifest, relayName());
}

// Asks for the manifest, shows whether that worked, and returns the error if not.
async function connect() {
  const answer = await request("GET", "manifest.json").catch((error) => error);
  const failed = answer instanceof Error;
  const status = failed ? `${answer.message} In this tab, your call and history will still be there.` : `Connected to ${answer.folder}.`;
  if ($("status").textContent !== status) $("status").textContent = status;
  $("status").className = failed ? "problem" : "";
  if (failed) return answer;
  if (JSON.stringify(answer) !== JSON.stringify(manifest)) {
    manifest = answer;
    [window.__mcpTools, window.__mcpSummary] = [manifest.tools, manifest.summary];
    showPrimer();
    $("copy-primer").disabled = false;
  }
}

async function copy(source, button) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.dataset.label ??= button.textContent;
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = button.dataset.label), 1500);
  } catch {
    // The browser keeps the clipboard closed.
    source.closest("details").open = true;
    getSelection().selectAllChildren(source);
    source.focus();
  }
}

// Returns a result's tone, icon and label.
function verdict({ ok, error, exit }) {
  if (ok) return exit ? ["bad", "cross", `Failed: exit ${exit}`] : ["good", "check", "Done"];
  if (error.startsWith("unavailable: the call was cancelled")) return ["warn", "stop", "Stopped"];
  return /^(refused|approval_required)/.test(error) ? ["bad", "stop", "Refused"] : ["bad", "cross", "Failed"];
}

// Says how things stand. Only with a result is there something to copy.
function showOutcome(tone, label, subject, result) {
  fill($("outcome"), badge(tone, label), h("span.subject", subject));
  $("output").hidden = $("block").hidden = $("copy-result").disabled = !result;
  $("output").classList.toggle("bad", tone === "bad");
  fill($("output"), result && (result.data ?? result.error).replaceAll("\r\n", "\n"));
  $("result").textContent = result ? resultBlock(result) : "";
}

function showResult({ subject, result }) {
  const [tone, , label] = verdict(result);
  showOutcome(tone, label, subject, result);
}

function showCalls() {
  $("so-far").hidden = !kept.calls.length;
  reconcile($("calls"), kept.calls, ({ id }) => id, ({ at, subject, result }) => {
    const [tone, name, label] = verdict(result);
    const summary = h("summary", h(`span.symbol.${tone}`, icon(name)), h("span.subject", subject), h("span.badges", badge(tone, label)), h("time", timeOf(at)));
    return { element: h("li", h("details.row", summary, h("div.inside", h("pre.well", result.data ?? result.error)))) };
  });
}

function finish({ id, at, subject }, result) {
  kept.calls = [{ id, at, subject, result }, ...kept.calls].slice(0, CALLS_KEPT);
  showResult(kept.calls[0]);
  showCalls();
  if (!$("call").value && document.activeElement !== $("name")) $("copy-result").focus();
}

// Puts a call that got no answer back into the box, before whatever is there.
function giveBack({ text, subject }, label) {
  $("call").value = [text, $("call").value].filter(Boolean).join("\n\n");
  showOutcome("bad", label, subject);
}

// Waits for the answer to the call that is running.
async function follow(attempt, answer) {
  kept.running = attempt;
  save();
  showOutcome("warn", "Running…", attempt.subject);
  $("stop").hidden = false;
  const result = await answer.catch((error) => error);
  if (leaving && result instanceof Disconnected) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  kept.running = null;
  $("stop").hidden = true;
  if (!(result instanceof Error)) return finish(attempt, result);
  giveBack(attempt, "No answer: it may have run");
  await connect();
}

async function run() {
  const text = $("call").value;
  if (!text.trim()) return $("call").focus();
  const attempt = { id: crypto.randomUUID(), at: Date.now(), subject: "a malformed block", text };
  $("call").value = "";
  const own = meantForChat(text);
  if (own) return showOutcome("warn", "Not run", `That is ${own}. Paste it into the chat, and the chat's answer here.`);

  let call;
  try {
    call = parseCall(text, relayName());
  } catch (error) {
    return finish(attempt, { tool: "", ok: false, error: error.message });
  }
  attempt.subject = `${call.tool} ${JSON.stringify(call.args).slice(0, 200)}`;
  showOutcome("plain", "Waiting", attempt.subject);
  if (await connect()) return giveBack(attempt, "Not run");

  // A tool that is not listed may still be callable, so it needs the click too.
  const tool = manifest.tools.find(({ name }) => name === call.tool);
  const asked = tool?.destructive ?? true;
  if (asked && !(await confirmed(call, tool))) return finish(attempt, { tool: call.tool, ok: false, error: "refused: the user declined this call" });
  await follow(attempt, request("POST", `call?id=${attempt.id}${asked ? "&confirmed" : ""}`, call.json));
}

// One thing runs at a time.
async function alone(work) {
  if (busy) return;
  busy = $("run").disabled = true;
  try {
    await work();
  } finally {
    busy = $("run").disabled = false;
    save();
  }
}

$("run").onclick = ({ detail }) => {
  if (detail < 2) alone(run);
};
$("call").onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  alone(run);
};
$("call").oninput = save;
$("name").oninput = () => {
  showPrimer();
  save();
};
// If that fails, the call's own answer tells.
$("stop").onclick = () => request("DELETE", `call?id=${kept.running.id}`).catch(() => {});
$("copy-primer").onclick = () => copy($("primer"), $("copy-primer"));
$("copy-result").onclick = () => copy($("result"), $("copy-result"));

// After a copy the focus is on a button, and the next paste is the next call.
document.onpaste = (event) => {
  if (event.target.closest?.("input, textarea") === document.activeElement) return;
  event.preventDefault();
  $("call").value += event.clipboardData.getData("text");
  $("call").focus();
  save();
};

// A browser may fail the requests of a page that it is leaving. That is no answer to the call.
let leaving = false;
addEventListener("beforeunload", (event) => {
  leaving = true;
  if (busy) event.preventDefault();
});

fill($("logo"), icon("fence"));
[$("name").value, $("call").value] = [kept.name, kept.draft];
showCalls();
if (kept.calls.length) showResult(kept.calls[0]);
alone(() => kept.running && follow(kept.running, request("GET", `call?id=${kept.running.id}`)));
connect();
setInterval(connect, POLL_MS);
