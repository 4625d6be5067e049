// The page's link to the sandbox: what it last showed, and sending what the person does.

import { byId, toast } from "./dom.js";

export const session = { screen: null };

export const nameOf = (id) => session.screen.names[id] ?? `@${id}`;

// Resolves to the sandbox's reply, or to null once the person has been told what went wrong.
export async function act(what, details = {}) {
  try {
    const response = await fetch("/page/act", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      // The switch, not the last screen: that may still be the previous person's.
      body: JSON.stringify({ do: what, user: byId("person").value, ...details }),
    });
    const reply = await response.json();
    if (response.ok) return reply;
    toast(reply.problem);
  } catch {
    toast("The sandbox can't be reached. Start it again.");
  }
  return null;
}

let watching;

// Calls `show` now and after every change, until `watch` or `unwatch` is next called.
export async function watch(viewpoint, show, lost) {
  unwatch();
  const { signal } = (watching = new AbortController());
  let after = -1;
  while (!signal.aborted) {
    const screen = await fetch(`/page/screen?${new URLSearchParams({ ...viewpoint, after })}`, {
      signal,
      cache: "no-store",
    })
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
    if (signal.aborted) return;
    after = screen?.version ?? -1;
    if (screen) show((session.screen = screen));
    else lost();
    await new Promise((resume) => setTimeout(resume, screen ? 40 : 1000));
  }
}

export const unwatch = () => watching?.abort();
