// Building the page's nodes. Strings only ever become text nodes.

export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value || value === 0) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const byId = (id) => document.getElementById(id);

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  use.setAttribute("href", `#i-${name}`);
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.append(use);
  return svg;
}

const drawn = new WeakMap();

// Makes `parent` hold one node for each `[data, draw]`. A node whose data is unchanged stays in
// place, and so keeps its focus, selection and scroll position.
export function reconcile(parent, entries) {
  const before = drawn.get(parent) ?? new Map();
  const after = new Map();
  for (const [data, draw] of entries) {
    const key = JSON.stringify(data);
    after.set(key, before.get(key) ?? draw(data));
  }
  for (const [key, node] of before) if (!after.has(key)) node.remove();
  let next = parent.firstChild;
  for (const node of after.values()) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
  drawn.set(parent, after);
}

// Shown inside the open dialog, if there is one, since a dialog covers everything else.
export function toast(text) {
  document.querySelector(".toast")?.remove();
  const node = el("p", { class: "toast", role: "alert" }, text);
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(node);
  setTimeout(() => node.remove(), 6000);
}
