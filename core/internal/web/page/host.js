// The card's side of MCP Apps: JSON-RPC with the client, by postMessage.

const waiting = new Map();
let lastID = 0;

const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

export const host = {
  // By method, what to do with the client's notifications.
  on: {},
  notify: (method, params = {}) => post({ method, params }),
  request: (method, params) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastID, { resolve, reject });
      post({ id: lastID, method, params });
    }),
};

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result, error } = data;
  if (method === undefined) {
    if (error) waiting.get(id)?.reject(new Error(error.message));
    else waiting.get(id)?.resolve(result);
    waiting.delete(id);
  } else if (id === undefined) host.on[method]?.(params);
  else if (method === "ping" || method === "ui/resource-teardown") post({ id, result: {} });
  else post({ id, error: { code: -32601, message: `the card has no method ${method}` } });
});
