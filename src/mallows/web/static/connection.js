// The judge's requests. Every one is safe to repeat, so it is sent until the server has it or a newer one replaces it.
import { sleep } from "./dom.js";

const RETRY_MS = 1500;
const REQUEST_MS = 15000;

const judge = recall("judge") ?? Array.from(crypto.getRandomValues(new Uint32Array(4))).join("-");
remember("judge", judge);
let latest = 0;

// A browser may forbid storage. The page then works until it is reloaded.
function recall(key) {
  try {
    return sessionStorage.getItem(key);
  } catch {
    return null;
  }
}

function remember(key, value) {
  try {
    if (value === null) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, value);
  } catch {}
}

function post(action, fields, options) {
  const body = JSON.stringify({ judge, ...fields });
  return fetch(action, { method: "POST", headers: { "Content-Type": "application/json" }, body, ...options });
}

// The study's own refusals are final. Any other error may be a proxy's or a tunnel's, and may pass.
function isRefusal(response) {
  return [400, 403, 409].includes(response.status) && response.headers.get("Content-Type")?.startsWith("text/plain");
}

// Gives { turn } or { refusal, status }, or null if a newer request has taken its place.
export async function send(action, fields, onFailure) {
  const request = ++latest;
  if (action === "answer") remember("unsent", JSON.stringify(fields));
  while (request === latest) {
    try {
      const response = await post(action, fields, { signal: AbortSignal.timeout(REQUEST_MS) });
      if (!response.ok && !isRefusal(response)) throw new Error(response.statusText);
      const reply = response.ok ? { turn: await response.json() } : { refusal: await response.text(), status: response.status };
      if (action === "answer") remember("unsent", null);
      return request === latest ? reply : null;
    } catch {
      if (request === latest) onFailure();
      await sleep(RETRY_MS);
    }
  }
  return null;
}

// The answer that was on its way when this tab was last reloaded, if any.
export function unsentAnswer() {
  return JSON.parse(recall("unsent"));
}

export function leave() {
  post("leave", {}, { keepalive: true }).catch(() => {});
}
