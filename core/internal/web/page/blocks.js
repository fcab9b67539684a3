// The text that travels between the chat and the relay.

const END = "HUMAN-MCP END";

const marker = (kind, name) => `HUMAN-MCP ${kind}${name ? `[${name}]` : ""}`;

const GREETING = "You can use tools on my computer through a relay";

// It is no JSON, so it never runs, whoever quotes it.
const shape = (name) => `${marker("CALL", name)}\n{"tool": "<its name>", "args": {<its arguments>}}\n${END}`;

export const resultBlock = ({ tool, ok, data, error }) => `${marker("RESULT")}\n${JSON.stringify({ tool, ok, data, error })}\n${END}`;

// Names what was pasted, if it is something that the page had given out for the chat. A result can hold a file, and that a call.
export function meantForChat(text) {
  if (text.trimStart().startsWith(GREETING)) return "the primer";
  if (text.trimStart().startsWith(marker("RESULT"))) return "a result";
}

// Returns the call in a chat's answer, as {tool, args, json}. Throws an Error
// whose message tells the chat how to mend its block.
export function parseCall(text, name) {
  const fail = (problem) => {
    throw new Error(`invalid_argument: ${problem}\nhint: send one block like this:\n${shape(name)}`);
  };

  // Prose may mention the marker, so it counts only if an object follows.
  const opening = /HUMAN-MCP CALL(?:\[([^\]\n]*)\])?[\s*`]*(?:json\s*)?(?=\{)/g;
  const start = opening.exec(text);
  if (!start) fail("there is no call block, or its marker is not followed by a JSON object");
  if ((start[1] ?? "") !== name) {
    throw new Error(`refused: this relay takes only calls that start with ${marker("CALL", name)}`);
  }

  const length = objectLength(text.slice(opening.lastIndex));
  if (length < 0) fail("the JSON object is not closed: a brace or a quote is missing");
  const json = text.substr(opening.lastIndex, length);
  opening.lastIndex += length;
  if (!/^[\s*`]*HUMAN-MCP END/.test(text.slice(opening.lastIndex))) fail(`the JSON object is not followed by ${END}`);
  if (opening.exec(text)) fail("there are several call blocks, and none was run");

  let call;
  try {
    call = JSON.parse(json);
  } catch (error) {
    fail(`the block is not valid JSON (${error.message}); use straight double quotes, and \\n for a line break`);
  }
  if (typeof call.tool !== "string") fail('"tool" must be the name of a tool');
  const stray = Object.keys(call).find((key) => key !== "tool" && key !== "args");
  if (stray !== undefined) fail(`unknown member "${stray}"; the arguments go inside "args"`);
  return { tool: call.tool, args: call.args ?? {}, json };
}

// Measures the JSON object that text starts with. Markers inside its strings are text.
function objectLength(text) {
  let depth = 0;
  let inString = false;
  for (let i = 0; i < text.length; i++) {
    const c = text[i];
    if (inString && c === "\\") i++;
    else if (c === '"') inString = !inString;
    else if (!inString && c === "{") depth++;
    else if (!inString && c === "}" && --depth === 0) return i + 1;
  }
  return -1;
}

// The relay works in one folder, whose fence nothing widens. It carries only text, and confirms by a click.
const USELESS_TOOLS = ["request_access"];
const USELESS_ARGUMENTS = ["outside_sandbox", "confirm_token", "as_image"];

export function primer({ summary, tools }, name) {
  const commands = tools.some((tool) => tool.name === "run");
  const useful = tools.filter((tool) => !USELESS_TOOLS.includes(tool.name) && (commands || tool.name !== "check_command"));
  return `${GREETING}: I carry your calls to it by hand, and its results back. It carries only text.

${summary}

To call a tool, write exactly one block like this in a code fence, with one valid JSON object in it. Then stop and wait for me.

${shape(name)}

I will answer with one of these. Never write a result yourself.

${resultBlock({ tool: "<its name>", ok: true, data: "…" })}

${resultBlock({ tool: "<its name>", ok: false, error: "…" })}

The tools, with * on required arguments:

${useful.map(describeTool).join("\n\n")}
`;
}

function describeTool({ name, description, inputSchema, destructive }) {
  const promise = description.replace(" an image,", "").replace(/ Use outside_sandbox[^.]*\./, "");
  return [`${name}${destructive ? " (I must allow each call)" : ""}: ${promise}`, ...describeArguments(inputSchema, "  ")].join("\n");
}

function describeArguments({ properties = {}, required = [] }, indent) {
  return Object.entries(properties).filter(([name]) => !USELESS_ARGUMENTS.includes(name)).flatMap(([name, p]) => {
    const type = p.enum?.join("|") ?? (p.items ? `list of ${p.items.type}` : p.type);
    const preset = "default" in p ? `, default ${p.default}` : "";
    const line = `${indent}${name}${required.includes(name) ? "*" : ""} (${type}${preset}): ${p.description}`;
    return [line, ...describeArguments(p.items ?? p, indent + "  ")];
  });
}
