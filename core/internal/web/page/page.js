// The page's behaviour. All that comes from the chat or from a tool is set as
// textContent, never as markup.

import { parseCall, primer, resultBlock } from "./blocks.js";

const $ = (id) => document.getElementById(id);
const relayName = () => $("name").value.replace(/[\[\]]/g, "").trim();

// The token leaves the address bar, where it would be copied by accident.
const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  sessionStorage.token = given;
  history.replaceState(null, "", location.pathname);
}
addEventListener("hashchange", () => location.reload());

async function request(path, body) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}`, "Content-Type": "application/json" };
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

function say(text, bad = false) {
  $("status").textContent = text;
  $("status").classList.toggle("bad", bad);
}

async function copy(source, button) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.dataset.label ??= button.textContent;
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = button.dataset.label), 1500);
  } catch {
    source.closest("details")?.setAttribute("open", "");
    getSelection().selectAllChildren(source);
    say("The browser keeps the clipboard closed. The text is selected, for you to copy.", true);
  }
}

const argumentsText = (args) =>
  typeof args === "object"
    ? Object.entries(args).map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value, null, 2)}`).join("\n")
    : String(args);

// Shows the call, and resolves to whether the person allowed it.
function confirmed({ tool, args }) {
  $("confirm-title").textContent = `${tool} may overwrite or delete`;
  $("confirm-call").textContent = argumentsText(args);
  $("confirm").hidden = false;
  $("decline").focus();
  return new Promise((resolve) => {
    const answer = (allowed) => {
      $("confirm").hidden = true;
      resolve(allowed);
    };
    $("allow").onclick = () => answer(true);
    $("decline").onclick = () => answer(false);
    $("confirm").onkeydown = (event) => event.key === "Escape" && answer(false);
  });
}

async function perform(call) {
  // A tool that is not listed may still be callable, so it needs the click too.
  const harmless = window.__mcpTools.some((tool) => tool.name === call.tool && !tool.destructive);
  if (!harmless && !(await confirmed(call))) {
    return { tool: call.tool, ok: false, error: "refused: the user declined this call" };
  }
  try {
    return await request("call", call.json);
  } catch (error) {
    return { tool: call.tool, ok: false, error: `unavailable: the relay did not answer (${error.message})` };
  }
}

function remember(call, result) {
  const make = (tag, textContent = "", className = "") => Object.assign(document.createElement(tag), { textContent, className });
  const summary = make("summary");
  summary.append(make("b", result.ok ? "ok " : "failed ", result.ok ? "good" : "bad"), call ? `${call.tool} ${JSON.stringify(call.args).slice(0, 200)}` : "a malformed block");
  const details = make("details");
  details.append(summary, make("pre", result.data ?? result.error));
  const item = make("li");
  item.value = $("calls").children.length + 1; // a browser would count each summary as an item too
  item.append(details);
  $("calls").prepend(item);
}

async function run() {
  if ($("run").disabled) return;
  $("run").disabled = true;
  let call, result;
  try {
    call = parseCall($("call").value, relayName());
    result = await perform(call);
    $("call").value = "";
  } catch (error) {
    result = { tool: "", ok: false, error: error.message };
  }
  remember(call, result);
  $("result").textContent = resultBlock(result);
  $("run").disabled = $("copy-result").disabled = false;
  $("copy-result").focus();
}

$("run").onclick = run;
$("call").onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run();
$("copy-primer").onclick = () => copy($("primer"), $("copy-primer"));
$("copy-result").onclick = () => copy($("result"), $("copy-result"));

try {
  const manifest = await request("manifest.json");
  window.__mcpTools = manifest.tools;
  window.__mcpSummary = manifest.summary;
  $("name").oninput = () => ($("primer").textContent = primer(manifest, relayName()));
  $("name").oninput();
  $("run").disabled = $("copy-primer").disabled = false;
  say(`Connected, with ${manifest.tools.length} tools.`);
} catch (error) {
  say(`Not connected: ${error.message}.`, true);
}
