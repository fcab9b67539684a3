// Shows one change, and undoes it. The activity page and the card share this.
//
// Each gives it a source: {call, undone}. call(tool, args) runs history or undo, and resolves to
// {failed, text, data}. undone(text) hears of an undo.

import { badge, button, fill, h, icon, plural, tilde } from "./dom.js";
import { diffView, parseDiff } from "./diff.js";

// A change of up to this many files starts with its diffs open.
const FEW_FILES = 3;

const DONE = { created: "New", deleted: "Deleted", moved: "Moved", mode: "Permissions", modified: "Edited" };
const UNDONE = { created: "Remove", deleted: "Bring back", moved: "Move back", mode: "Restore", modified: "Restore" };

export function changeBadge({ files, undone }) {
  if (undone) return badge("plain", undone.in_part ? "Partly undone" : "Undone");
  return badge("good", plural(files, "file"));
}

// Names a change's files: the folder that holds them, unless that says too little.
export function placeOf({ files, sample = [], root }, home) {
  if (files > 1 && root !== home && root !== "/") return `${tilde(root, home)}/`;
  return sample.map((path) => tilde(path, home)).join(", ") + (files > sample.length ? ", …" : "");
}

// Resolves to a reply's data. A failure's message loses its code and its hint, which are for a model.
async function dataOf(source, tool, args) {
  const { failed, text, data } = await source.call(tool, args);
  if (!failed && data) return { ...data, text };
  const [, code, message] = /^(?:([a-z_]+): )?([^]*?)(?:\nhint: [^]*)?$/.exec(text);
  throw Object.assign(new Error(message.charAt(0).toUpperCase() + message.slice(1)), { code });
}

const problem = (text) => h("p.problem", { role: "alert" }, text);

function pathView({ path, kind, target }, home) {
  const text = tilde(path, home).replaceAll("\n", "\\n");
  const name = text.lastIndexOf("/") + 1;
  return h("span.path", h("span.quiet", text.slice(0, name)), text.slice(name), kind === "dir" && "/", target && h("span.quiet", ` → ${target}`));
}

// Backwards, it shows what an undo does to the file.
function fileLabel({ action, before, after }, home, backwards) {
  const [from, to] = backwards ? [after, before] : [before, after];
  return [
    h(`span.action.${action}`, (backwards ? UNDONE : DONE)[action]),
    h("span.paths", action === "moved" && [pathView(from, home), " → "], pathView(to ?? from, home),
      action === "mode" && h("span.quiet", ` ${from.mode.toString(8)} → ${to.mode.toString(8)}`)),
  ];
}

// A diff that did not come with the change is asked for when the file is opened, if fetchDiff is given.
function fileView(file, home, diff, fetchDiff, open) {
  const label = fileLabel(file, home);
  if (!diff && !fetchDiff) return h("li", h("div.file", label));

  const counts = h("span.counts");
  const content = h("div.content");
  const element = h("details", h("summary.file", label, counts), content);
  let lines;
  function count() {
    lines = parseDiff(diff.unified ?? "");
    const of = (kind) => lines.filter((line) => line.kind === kind && (line.text || !diff.document)).length;
    if (!diff.more_lines) fill(counts, of("added") && h("span.good", `+${of("added")}`), of("removed") && h("span.bad", `−${of("removed")}`));
  }
  let shown = false;
  element.ontoggle = async () => {
    if (shown || !element.open) return;
    shown = true;
    try {
      if (!diff) {
        fill(content, h("p.note", "Comparing…"));
        diff = (await fetchDiff()) ?? (file.action === "moved" ? {} : { why_not: "it is one of git's own files" });
        count();
      }
      fill(content, diffView(diff, lines));
    } catch (error) {
      shown = false;
      fill(content, problem(error.message));
    }
  };
  if (diff) count();
  element.open = open && Boolean(diff) && !diff.why_not;
  return h("li", element);
}

function gapNotes({ listed = [], more }, home) {
  return [
    listed.map(({ path, reason }) => h("p.warning", `Not saved: ${path ? `${tilde(path, home)} (${reason})` : reason}`)),
    more && h("p.warning", `Not saved: ${more} more.`),
  ];
}

// Lists the files that history gives for some arguments, a hundred at a time.
function filesView(source, args) {
  const element = h("div.files", { tabIndex: -1 }, h("p.note", "Loading…"));
  // offsets are those of the pages so far.
  async function show(offsets) {
    const offset = offsets.at(-1);
    try {
      const { detail, home } = await dataOf(source, "history", { ...args, offset });
      const { files, diffs = [], more_diffs: moreDiffs, span, gaps, watched } = detail;
      const listed = files.listed ?? [];
      const views = listed.map((file) => {
        const { path } = file.after ?? file.before;
        const among = (list = []) => list.find((diff) => diff.path === path && diff.action === file.action);
        const mayHaveDiff = moreDiffs && file.action !== "mode" && [file.before, file.after].some((side) => side?.kind === "file");
        const fetchDiff = async () => among((await dataOf(source, "history", { ...args, path, offset: 0 })).detail.diffs);
        return fileView(file, home, among(diffs), mayHaveDiff && fetchDiff, files.count <= FEW_FILES);
      });
      const turn = (label, to) => button(".small", label, () => show(to).then(() => element.focus()));
      const number = (n) => n.toLocaleString("en");
      fill(element,
        span.later && h("p.note", `This change and the ${span.later} after it, taken together.`),
        h("ul", views),
        (offset > 0 || files.more) && h("p.pager",
          h("span.quiet", `${number(offset + 1)}–${number(offset + listed.length)} of ${number(offset + listed.length + (files.more ?? 0))}`),
          offset > 0 && turn("Previous files", offsets.slice(0, -1)), files.more && turn("Next files", [...offsets, offset + listed.length])),
        watched && h("p.note", `This is what any program changed meanwhile in ${watched.map((path) => tilde(path, home)).join(", ")}.`),
        gapNotes(gaps, home));
    } catch (error) {
      fill(element, problem(error.message), h("p.pager", button(".small", "Try again", () => show(offsets))));
    }
  }
  show([0]);
  return element;
}

// Shows a question in a place, and resolves to the answer. The focus starts on Cancel, and goes back afterwards.
export function ask(place, { title, content, verb, tone = "main" }) {
  const opener = document.activeElement;
  return new Promise((resolve) => {
    const answer = (yes) => {
      fill(place);
      opener?.focus({ preventScroll: true });
      resolve(yes);
    };
    const cancel = button("", "Cancel", () => answer(false));
    const panel = h("div.question", { role: "alertdialog", ariaLabel: title },
      h("h3", title), content, h("div.buttons", button(`.${tone}`, verb, () => answer(true)), cancel));
    panel.onkeydown = (event) => {
      if (event.key === "Escape") answer(false);
    };
    place.dismiss?.();
    place.dismiss = () => resolve(false);
    fill(place, panel);
    cancel.focus({ preventScroll: true });
    panel.scrollIntoView({ block: "nearest" });
  });
}

function planView({ files, gaps, staying = [] }, home) {
  return [
    h("ul.plan", { tabIndex: 0, ariaLabel: "What it will do" },
      (files.listed ?? []).map((file) => h("li.file", fileLabel(file, home, true))),
      files.more && h("li.file.quiet", `and ${files.more.toLocaleString("en")} more`)),
    staying.map((path) => h("p.note", `${tilde(path, home)} stays, for the caches or packages inside.`)),
    gapNotes(gaps, home),
  ];
}

// Shows what an undo would do, and does it if the person agrees.
async function undo(source, place, args) {
  const preview = async () => {
    fill(place, h("p.note", "Working out what that would do…"));
    return dataOf(source, "undo", { ...args, dry_run: true });
  };
  try {
    for (let plan = await preview(), again = false; ; again = true) {
      const { report, home } = plan;
      const later = report.span.later;
      const within = args.paths ? `, in ${tilde(args.paths[0], home)}` : "";
      const yes = await ask(place, {
        title: later ? `Undo this change and the ${later} after it${within}?` : `Undo this change${within}?`,
        content: [again && h("p.warning", "More has changed meanwhile. This is what it would do now."), planView(report, home), h("p.note", "An undo can itself be undone.")],
        verb: `Undo ${plural(report.files.count, "file")}`,
      });
      if (!yes) return;
      // "All later changes" may have become more than were shown.
      if (!args.and_later || (plan = await preview()).report.span.later === later) break;
    }
    fill(place, h("p.note", "Undoing…"));
    const { report, text } = await dataOf(source, "undo", args);
    fill(place, h("p.success", { role: "status", tabIndex: -1 }, icon("check"), `Undone: ${plural(report.files.count, "file")} put back.`));
    place.firstChild.focus({ preventScroll: true });
    source.undone(text);
  } catch (error) {
    const advice = error.code === "conflict" && !args.and_later && /\(by change /.test(error.message);
    fill(place, problem(error.message), advice && h("p.note", "“Undo back to here” takes the later changes back too."));
  }
}

// Returns the view of an undo.Entry, and a function to tell it of a newer state of that. With a
// folder, "back to here" stays inside it. view adds to history's arguments, and
// more(place) returns further buttons.
export function changeView(source, entry, { title, folder, view, more }) {
  const place = h("div.outcome");
  const why = `Undo of “${[...title].slice(0, 120).join("")}”`;
  const single = button(".undo", [icon("back"), "Undo"], () => undo(source, place, { id: entry.id, why }));
  const rewind = button("", "Undo back to here", () =>
    undo(source, place, { id: entry.id, and_later: true, why: `${why} and all after it`, ...(folder && { paths: [folder] }) }));
  return {
    element: h("div.change", filesView(source, { ...view, id: entry.id }), h("div.buttons", single, rewind, more?.(place)), place),
    update: ({ undone }) => (single.hidden = Boolean(undone && !undone.in_part)),
  };
}
