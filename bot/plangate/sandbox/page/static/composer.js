// A box to type in. Each place keeps its own draft.

import { act } from "./session.js";

// Returns the function that points the composer at a channel or a thread.
export function composer(form, list) {
  const box = form.querySelector("textarea");
  const drafts = new Map();
  let place = {};

  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const [text, sentFrom] = [box.value, JSON.stringify(place)];
    if (!text.trim()) return;
    box.value = "";
    list.scrollTop = list.scrollHeight;
    if (await act("type", { ...place, text })) return;
    if (sentFrom === JSON.stringify(place)) box.value ||= text;
    else drafts.set(sentFrom, text);
  });

  return (next) => {
    const [from, to] = [place, next].map((each) => JSON.stringify(each));
    if (from === to) return;
    drafts.set(from, box.value);
    box.value = drafts.get(to) ?? "";
    place = next;
  };
}
