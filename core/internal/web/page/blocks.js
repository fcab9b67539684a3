// The text that travels between the chat and the relay.

const END = "HUMAN-MCP END";

const marker = (kind, name) => `HUMAN-MCP ${kind}${name ? `[${name}]` : ""}`;

export const resultBlock = (result) => `${marker("RESULT")}\n${JSON.stringify(result)}\n${END}`;

// Returns the call in a chat's answer, as {tool, args, json}. Throws an Error
// whose message tells the chat how to mend its block.
export function parseCall(text, name) {
  const shape = `${marker("CALL", name)}\n{"tool": "…", "args": {…}}\n${END}`;
  const fail = (problem) => {
    throw new Error(`invalid_argument: ${problem}\nhint: send one block like this:\n${shape}`);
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

export function primer({ summary, tools }, name) {
  return `You can use tools on my computer through a relay: I carry your calls to it by hand, and its results back.

${summary}

To call a tool, write exactly one block like this in a code fence, then stop and wait for me:

${marker("CALL", name)}
{"tool": "read_file", "args": {"path": "README.md"}}
${END}

I will answer with one of these. Never write a result yourself.

${resultBlock({ tool: "read_file", ok: true, data: "…" })}

${resultBlock({ tool: "read_file", ok: false, error: "…" })}

The tools, with * on required arguments:

${tools.map(describeTool).join("\n\n")}
`;
}

function describeTool({ name, description, inputSchema, destructive }) {
  return [`${name}${destructive ? " (I must allow each call)" : ""}: ${description}`, ...describeArguments(inputSchema, "  ")].join("\n");
}

function describeArguments({ properties = {}, required = [] }, indent) {
  return Object.entries(properties).flatMap(([name, p]) => {
    const type = p.enum?.join("|") ?? (p.items ? `list of ${p.items.type}` : p.type);
    const preset = "default" in p ? `, default ${p.default}` : "";
    const line = `${indent}${name}${required.includes(name) ? "*" : ""} (${type}${preset}): ${p.description}`;
    return [line, ...describeArguments(p.items ?? p, indent + "  ")];
  });
}
