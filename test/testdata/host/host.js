// Shows a tool's card as a client does. The test's web server passes POST /METHOD on to Paddock.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// What MCP Apps allows a card that asks for nothing more.
const POLICY = "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'none'";

const ask = async (method, params) => (await fetch(`/${method}`, { method: "POST", body: JSON.stringify(params) })).json();
const input = JSON.parse(new URLSearchParams(location.search).get("input") ?? "{}");

const { tools } = await ask("tools/list", {});
const { contents } = await ask("resources/read", { uri: tools.find((tool) => tool.name === "history")._meta.ui.resourceUri });

const frame = document.createElement("iframe");
frame.sandbox = "allow-scripts allow-same-origin";
frame.style = "position: fixed; left: 0; top: 0; width: 100%; border: 0";
document.body.append(frame);

const abilities = { serverTools: {}, updateModelContext: { text: {} } };
const hostContext = { theme: "light", containerDimensions: { maxHeight: 500, maxWidth: 800 } };
const bridge = new AppBridge(null, { name: "host", version: "1" }, abilities, { hostContext });
Object.assign(window, { bridge, called: new Set(), faults: [] });

bridge.onerror = (error) => faults.push(error.message);
bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
bridge.oncalltool = (params) => {
  called.add(params.name);
  return ask("tools/call", params);
};
bridge.onupdatemodelcontext = async ({ content }) => {
  window.modelContext = content[0].text;
  return {};
};
bridge.oninitialized = async () => {
  await bridge.sendToolInput({ arguments: input });
  // Claude desktop passes on only the content of this result.
  const { content, isError } = await ask("tools/call", { name: "history", arguments: input });
  await bridge.sendToolResult({ content, isError });
  window.delivered = true;
};

await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
frame.srcdoc = contents[0].text.replace("<head>", `<head><meta http-equiv="Content-Security-Policy" content="${POLICY}">`);
