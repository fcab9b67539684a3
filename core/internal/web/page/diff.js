// Shows a unified diff.

import { button, h, plural } from "./dom.js";

// More lines than this come at the press of a button.
const LINES_AT_ONCE = 300;

// Returns the lines of a diff as {kind, number, text}, where kind is same, added, removed, gap or note.
export function parseDiff(unified) {
  let raw = unified.split("\n").slice(2, -1);
  // A carriage return is worth showing only if some lines have none.
  if (raw.every((line) => /^[@\\]|\r$/.test(line))) raw = raw.map((line) => line.replace(/\r$/, ""));
  const lines = [];
  let before, after;
  for (const line of raw) {
    const text = line.slice(1);
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      if (lines.length) lines.push({ kind: "gap", text: "" });
    } else if (line[0] === "+") lines.push({ kind: "added", number: after++, text });
    else if (line[0] === "-") lines.push({ kind: "removed", number: before++, text });
    else if (line[0] === "\\") lines.push({ kind: "note", text: text.trim() });
    else {
      lines.push({ kind: "same", number: after++, text });
      before++;
    }
  }
  pairLines(lines);
  return lines;
}

// Where as many lines are added as were removed, each is taken for the new form of the other.
function pairLines(lines) {
  const runOf = (kind, from) => {
    let end = from;
    while (lines[end]?.kind === kind) end++;
    return end - from;
  };
  for (let i = 0; i < lines.length; ) {
    const removed = runOf("removed", i);
    if (runOf("added", i + removed) === removed) {
      for (let k = i; k < i + removed; k++) [lines[k].other, lines[k + removed].other] = [lines[k + removed].text, lines[k].text];
    }
    i += removed || 1;
  }
}

// Marks the words between the start and the end that a line shares with its other form.
function marked({ text, other }) {
  if (other === undefined) return text;
  const [own, others] = [text, other].map((line) => line.match(/[\p{L}\p{M}\p{N}_]+|[^]/gu) ?? []);
  const most = Math.min(own.length, others.length);
  let start = 0;
  let end = 0;
  while (start < most && own[start] === others[start]) start++;
  while (start + end < most && own.at(-1 - end) === others.at(-1 - end)) end++;
  if (start + end === 0) return text;
  const part = (from, to) => own.slice(from, to).join("");
  return [part(0, start), h("mark", part(start, own.length - end)), part(own.length - end)];
}

function lineView(line) {
  const tag = { added: "ins", removed: "del" }[line.kind] ?? "span";
  return h(`div.line.${line.kind}`, h("span.number", { ariaHidden: "true" }, String(line.number ?? "")), h(tag, marked(line)));
}

// Takes an undo.Diff, and the lines of its text.
export function diffView(diff, lines) {
  const note = (text) => h("p.note", text);
  if (diff.why_not) return note(`Its content cannot be compared: ${diff.why_not}.`);
  if (!lines.length && !diff.more_lines) return note(diff.document ? "Its text is the same." : "No line differs.");

  const shown = h(diff.document ? "div.diff.prose" : "div.diff", { tabIndex: -1 });
  const rest = lines.filter((line) => !diff.document || line.text || line.kind === "gap");
  const more = button(".more", "Show more lines", () => {
    showNext();
    if (more.hidden) shown.focus({ preventScroll: true });
  });
  function showNext() {
    shown.append(...rest.splice(0, LINES_AT_ONCE).map(lineView));
    more.hidden = !rest.length;
  }
  showNext();
  return h("div", shown, more,
    diff.more_lines && note(`${plural(diff.more_lines, "further line")} cannot be shown here.`),
    diff.guessed && note(`The encoding was guessed: ${diff.guessed.join(", then ")}.`));
}
