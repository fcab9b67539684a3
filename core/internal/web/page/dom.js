// Builds elements. All text goes in as text nodes, so nothing can become markup.

export const $ = (id) => document.getElementById(id);

// Spells out the characters that could hide or reorder text. The joiners stay: emoji and Persian need them.
export const visible = (text) =>
  text.replace(/(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => (c === "\r" ? "\\r" : `\\u{${c.codePointAt(0).toString(16)}}`));

const nodesOf = (children) =>
  children.flat(Infinity).filter((child) => child instanceof Node || (typeof child === "string" && child)).map((child) => (child instanceof Node ? child : visible(child)));

// Replaces what an element holds. Lists are flattened, and all but nodes and strings is left out.
export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const node of nodesOf(children)) fragment.append(node);
  element.replaceChildren(fragment);
  return element;
}

// h("p.quiet", {title}, "text", child) makes an element. The properties are optional.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  return fill(element, children);
}

// A button that takes no second press while its action runs. It is not disabled, which would drop the focus.
export function button(selector, label, action) {
  const element = h(`button${selector}`, { type: "button" }, label);
  element.onclick = async (event) => {
    if (element.ariaDisabled === "true" || event.detail > 1) return;
    element.ariaDisabled = "true";
    try {
      await action();
    } finally {
      element.ariaDisabled = null;
    }
  };
  return element;
}

// Makes an element's children match a list of items. The element for a key is made once, by
// make, which returns it with a function to bring it up to date. So it keeps its focus, and stays open.
export function reconcile(parent, items, keyOf, make) {
  const earlier = parent.keyed ?? new Map();
  parent.keyed = new Map(items.map((item) => [keyOf(item), earlier.get(keyOf(item)) ?? make(item)]));
  for (const [key, { element }] of earlier) if (!parent.keyed.has(key)) element.remove();
  let next = parent.firstChild;
  for (const item of items) {
    const child = parent.keyed.get(keyOf(item));
    const json = JSON.stringify(item);
    if (json !== child.json) child.update?.(item);
    child.json = json;
    if (child.element === next) next = next.nextSibling;
    else parent.insertBefore(child.element, next);
  }
}

const ICONS = {
  check: "M4 8.5l2.7 2.7L12 5.3",
  cross: "M5 5l6 6M11 5l-6 6",
  stop: "M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM4.2 4.2l7.6 7.6",
  clock: "M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM8 5v3.2l2 1.3",
  pencil: "M3 13l.7-3L10.7 3 13 5.3l-7 7zM9.3 4.5l2.2 2.2",
  prompt: "M3.5 4.5L7 8l-3.5 3.5M8.5 12h4",
  back: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 010 7H6",
  shield: "M8 1.8l5 1.8v4.1c0 3-2 5.3-5 6.5-3-1.2-5-3.5-5-6.5V3.6zM5.8 8l1.6 1.6 2.9-3.1",
  alert: "M8 2.3l6.2 11H1.8zM8 6.7v3M8 11.6v.1",
  fence: "M2 14V4.5L3.8 2l1.8 2.5V14zM10.4 14V4.5L12.2 2 14 4.5V14zM5.6 6.8h4.8M5.6 11h4.8",
};

export function icon(name) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const svg = make("svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.ariaHidden = "true";
  svg.appendChild(make("path")).setAttribute("d", ICONS[name]);
  return svg;
}

export const badge = (tone, text) => h(`span.badge.${tone}`, text);

export const plural = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function size(bytes) {
  const units = ["KB", "MB", "GB", "TB"];
  let value = bytes / 1024;
  while (value >= 1000 && units.length > 1) {
    value /= 1024;
    units.shift();
  }
  return `${value.toFixed(value < 10 && units[0] !== "KB" ? 1 : 0)} ${units[0]}`;
}

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(undefined, { weekday: "long", day: "numeric", month: "long" });

export const timeOf = (at) => clock.format(new Date(at));

export function dayOf(at) {
  const daysAgo = Math.round((new Date().setHours(0, 0, 0, 0) - new Date(at).setHours(0, 0, 0, 0)) / 864e5);
  return ["Today", "Yesterday"][daysAgo] ?? calendar.format(new Date(at));
}

// Writes ~ for the home folder, wherever a path starts with it.
export function tilde(text, home) {
  if (!home || home === "/") return text;
  const escaped = home.replace(/[^\w/]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return text.replace(new RegExp(`(?<=^|[\\s"'=(])${escaped}(?=$|[/\\n"])`, "g"), "~");
}
