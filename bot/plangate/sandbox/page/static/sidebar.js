// The frame around the messages: channels, the app's tabs and the switch between people.

import { byId, el, icon, reconcile } from "./dom.js";
import { avatar } from "./messages.js";

const BOT = "U0PLANGATE";
const lastSeen = new Map();

function isUnread(screen, channel, atHome) {
  const key = `${screen.user} ${channel.id}`;
  const reading = !atHome && channel.id === screen.channel?.id;
  if (reading || !lastSeen.has(key)) lastSeen.set(key, channel.kind === "im" && !reading ? "" : channel.latest);
  return channel.latest > lastSeen.get(key);
}

function link({ href, kind, name, current, unread }) {
  const attributes = { href, class: unread && "unread", "aria-current": current && "page" };
  return el("a", attributes, kind === "im" ? avatar(BOT) : kind && icon(kind), name);
}

const row = (data) => el("li", {}, link(data));

export function showSidebar(screen, atHome) {
  const entries = screen.channels.map((channel) => ({
    href: `/archives/${channel.id}`,
    kind: channel.kind,
    name: channel.name,
    current: !atHome && channel.id === screen.channel?.id,
    unread: isUnread(screen, channel, atHome),
  }));
  const dm = entries.find((entry) => entry.kind === "im");
  const inApp = atHome || Boolean(dm?.current);
  const app = { kind: "im", name: "Plangate", href: dm?.unread ? dm.href : "/home" };
  reconcile(byId("channels"), entries.filter((entry) => entry !== dm).map((entry) => [entry, row]));
  reconcile(byId("apps"), [[{ ...app, current: inApp, unread: dm?.unread }, row]]);

  const tabs = [{ href: "/home", name: "Home", current: atHome }];
  if (dm) tabs.push({ ...dm, kind: null, name: "Messages" });
  byId("tabs").hidden = !inApp;
  reconcile(byId("tabs"), tabs.map((tab) => [tab, link]));
  showTitle(inApp ? app : screen.channel);
}

function showTitle(place) {
  const { kind, name = "Unknown channel", members } = place ?? {};
  const picture = () => (kind === "im" ? avatar(BOT) : icon(kind ?? "group"));
  reconcile(byId("title"), [[{ kind, name }, () => el("span", {}, picture(), name)]]);
  byId("members").replaceChildren(...(members ? [icon("people"), `${members} members`] : []));
  document.title = `${name} · Plangate sandbox`;
}

export function showPeople({ people, user }) {
  const option = ({ id, name, role }) =>
    el("option", { value: id }, role === "member" || role === name.toLowerCase() ? name : `${name} (${role})`);
  reconcile(byId("person"), people.map((person) => [person, option]));
  if (byId("person").value !== user) byId("person").value = user;
  reconcile(byId("me"), [[user, avatar]]);
}

export function showConnection(isUp, text) {
  const node = byId("connection");
  node.classList.toggle("up", isUp);
  if (node.textContent !== text) node.textContent = text;
}
