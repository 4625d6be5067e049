// The app's modal. It is drawn once for each view, so nothing typed in it is lost to an update.

import { drawBlocks } from "./blocks.js";
import { openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { act } from "./session.js";
import { textObject } from "./text.js";

let open = null;

export function showModal(view) {
  if (open?.id !== view?.id) {
    open?.dialog.close("gone");
    open = view && { id: view.id, dialog: draw(view) };
  }
  for (const node of open?.dialog.querySelectorAll(".error") ?? []) {
    const text = new Map(Object.entries(view.errors)).get(node.dataset.block) ?? "";
    if (node.textContent !== text) node.textContent = text;
  }
}

function draw(view) {
  const cancel = { type: "button", class: "button", onclick: () => dialog.close() };
  const dialog = openDialog({
    title: textObject(view.title),
    body: drawBlocks(view.blocks, { view: view.id }),
    buttons: [
      el("button", cancel, view.close ? textObject(view.close) : "Cancel"),
      view.submit && el("button", { class: "button primary" }, textObject(view.submit)),
    ],
  });
  dialog.querySelector("input, textarea, select")?.focus();
  dialog.addEventListener("close", () => dialog.returnValue === "gone" || act("close_modal"));
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    const entered = new FormData(event.target);
    const ids = view.blocks.filter((block) => block.type === "input").map((block) => block.block_id);
    const values = Object.fromEntries(ids.map((id) => [id, entered.getAll(id)]));
    act("submit", { view: view.id, values });
  });
  return dialog;
}
