// Asks the server that the page came from.

// The token leaves the address bar, where it would be copied by accident.
const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  sessionStorage.token = given;
  history.replaceState(null, "", location.pathname);
}
// That is how a restarted server's address arrives.
addEventListener("hashchange", () => location.reload());

// A Disconnected has a message that says what to do. If it is not sure, the request may have arrived.
export class Disconnected extends Error {
  constructor(message, sure) {
    super(message);
    this.sure = sure;
  }
}

const command = `paddock ${document.documentElement.dataset.command}`;

export async function request(method, path, body) {
  let response, text;
  try {
    response = await fetch(path, { method, body, headers: { Authorization: `Bearer ${sessionStorage.token}` } });
    text = await response.text();
  } catch {
    throw new Disconnected(`Paddock does not answer. Start “${command}” again, and open the new address that it prints.`, false);
  }
  if (response.status === 401) {
    throw new Disconnected(`This address is out of date. Open the one that “${command}” printed when it last started.`, true);
  }
  if (!response.ok) throw new Error(text.trim());
  return JSON.parse(text);
}
