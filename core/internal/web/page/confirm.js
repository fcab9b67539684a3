// The relay's question before a call that may overwrite or delete.

import { $, fill, h } from "./dom.js";

// These hold a file's text, which may be long, so they come last and scroll. All else is shown whole.
const TEXTS = new Set(["content", "old_string", "new_string", "patch", "stdin", "text", "why"]);

// Paddock also takes a list or an object that comes as JSON in a string.
function decoded(value, schema) {
  if (typeof value !== "string" || !["array", "object"].includes(schema?.type)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

// Returns the values in a call's arguments as {name, label, text}, with each default that is a choice.
function valuesIn(value, schema, name = "", label = "") {
  value = decoded(value, schema);
  if (Array.isArray(value)) return value.flatMap((item, i) => valuesIn(item, schema?.items, name, `${label} ${i + 1}`));
  if (value === null || typeof value !== "object") return [{ name, label, text: String(value) }];
  const properties = schema?.properties ?? {};
  const choices = Object.entries(properties).filter(([key, p]) => p.enum && "default" in p && !(key in value));
  return [...Object.entries(value), ...choices.map(([key, p]) => [key, p.default])]
    .flatMap(([key, item]) => valuesIn(item, properties[key], key, `${label} ${key}`.trim()));
}

const filesInPatch = (patch) => [...new Set(patch.match(/(?<=^(?:--- |\+\+\+ |rename (?:from|to) |diff --git ))[^\t\n]+/gm))].filter((name) => name !== "/dev/null");

// Shows a call, and resolves to whether the person allowed it. tool is from the manifest, if it is listed.
export function confirmed(call, tool) {
  const values = valuesIn(call.args, tool?.inputSchema ?? { type: "object" });
  const texts = values.filter(({ name }) => TEXTS.has(name));
  const facts = [
    ...values.filter(({ name }) => !TEXTS.has(name)),
    ...texts.filter(({ name }) => name === "patch").map(({ text }) => ({ label: "files", text: filesInPatch(text).join("\n") })),
  ];
  const escapes = facts.some(({ name, text }) => name === "outside_sandbox" && text !== "false");
  fill($("confirm-title"), `${call.tool} may overwrite or delete`);
  fill($("confirm-call"),
    escapes && h("p.problem", h("b", "It asks to run outside the sandbox,"), " with no protection at all."),
    h("dl", facts.map(({ label, text }) => [h("dt", label), h("dd", h("pre", text))])),
    texts.map(({ label, text }) => h("div", h("p.note", label), h("pre.well", text))));
  $("confirm").hidden = false;
  $("decline").focus({ preventScroll: true });
  // Of a call that is taller than the window, the start is shown.
  $("confirm").scrollIntoView({ block: $("confirm").offsetHeight > innerHeight - 32 ? "start" : "nearest" });

  return new Promise((resolve) => {
    const answer = (allowed) => {
      $("confirm").hidden = true;
      $("call").focus();
      resolve(allowed);
    };
    // The second half of a double click on Run may land here, as the page scrolls.
    $("allow").onclick = $("decline").onclick = ({ detail, currentTarget }) => {
      if (detail < 2) answer(currentTarget === $("allow"));
    };
    $("confirm").onkeydown = ({ key }) => {
      if (key === "Escape") answer(false);
    };
  });
}
