// The address says where the reader is; every change in the sandbox redraws that place.

import { drawBlocks } from "./blocks.js";
import { composer } from "./composer.js";
import { byId, el, reconcile } from "./dom.js";
import { showChannel, showThread } from "./messages.js";
import { showModal } from "./modal.js";
import { act, unwatch, watch } from "./session.js";
import { showConnection, showPeople, showSidebar } from "./sidebar.js";

const PLACES = /^\/(?:home|archives\/(\w+)(?:\/p(\d+)(\d{6}))?)?$/;
const pointComposer = composer(byId("composer"), byId("messages"));
const pointReply = composer(byId("reply"), byId("replies"));

function viewpoint() {
  const [, channel = "", seconds, micros] = location.pathname.match(PLACES) ?? [];
  const thread = new URLSearchParams(location.search).get("thread_ts") ?? "";
  const linked = seconds ? `${seconds}.${micros}` : "";
  const user = sessionStorage.getItem("user") ?? "";
  return { user, channel, thread, focus: linked === thread ? "" : linked };
}

function showHome(home) {
  const draw = (blocks) => el("div", {}, drawBlocks(blocks, { view: home.id }));
  const empty = () => el("p", { class: "empty" }, "Plangate has not published this tab yet.");
  reconcile(byId("home"), [home ? [home.blocks, draw] : [null, empty]]);
}

function show(screen, focus, atHome) {
  const { channel, thread } = screen;
  showPeople(screen);
  showSidebar(screen, atHome);
  showConnection(screen.connected, `Plangate is ${screen.connected ? "" : "not "}connected`);
  byId("home").hidden = !atHome;
  byId("messages").hidden = atHome;
  byId("composer").hidden = atHome || !channel;
  byId("thread").hidden = !thread;
  if (atHome) showHome(screen.home);
  else showChannel(byId("messages"), screen, focus);
  if (channel) {
    const label = channel.kind === "im" ? channel.name : `#${channel.name}`;
    byId("composer").querySelector("textarea").placeholder = `Message ${label}`;
    byId("thread-place").textContent = label;
    byId("close-thread").href = `/archives/${channel.id}`;
    pointComposer({ channel: channel.id });
  }
  if (thread) {
    pointReply({ channel: channel.id, ts: thread.parent.ts });
    showThread(byId("replies"), thread, focus);
  }
  showModal(screen.modal);
}

function visit() {
  const at = viewpoint();
  const atHome = location.pathname === "/home";
  let arrived = false;
  watch(
    at,
    (screen) => {
      show(screen, at.focus, atHome);
      if (atHome && !arrived) act("open_home");
      arrived = true;
    },
    () => showConnection(false, "The sandbox can't be reached"),
  );
}

function setMenu(isOpen) {
  byId("menu").setAttribute("aria-expanded", isOpen);
  document.body.classList.toggle("menu-open", isOpen);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const isOurs = link?.origin === location.origin && PLACES.test(link.pathname);
  if (!isOurs || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  setMenu(false);
  visit();
});
byId("menu").addEventListener("click", () => setMenu(!document.body.classList.contains("menu-open")));
byId("person").addEventListener("change", (event) => {
  sessionStorage.setItem("user", event.target.value);
  if (viewpoint().channel.startsWith("D")) history.pushState(null, "", "/home");
  visit();
});
window.addEventListener("popstate", visit);
// A browser allows one host six connections, which the polls of forgotten tabs would use up.
document.addEventListener("visibilitychange", () => (document.hidden ? unwatch() : visit()));
visit();
