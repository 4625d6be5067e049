// Slack's three kinds of text: plain_text, mrkdwn and rich text.

import { formatDate } from "./dates.js";
import { el } from "./dom.js";
import { nameOf, session } from "./session.js";

const STYLES = { bold: "strong", italic: "em", strike: "s", code: "code" };
const MARKS = { "*": "strong", _: "em", "~": "s" };
const EMOJI = /:([a-z0-9_+-]+):/g;
const INLINE =
  /`([^`\n]+)`|<([^<>|]+)(?:\|([^<>]*))?>|:([a-z0-9_+-]+):|(?<![\p{L}\p{N}])([*_~])(?=\S)([^\n]{1,500}?)\5(?![\p{L}\p{N}])/gu;

const unescape = (text) =>
  text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

function emoji(name) {
  const known = session.screen.emoji;
  return Object.hasOwn(known, name) ? known[name] : `:${name}:`;
}

export const isLinkable = (url) => /^(https?:\/\/|mailto:)/i.test(url);

function link(url, label) {
  if (!isLinkable(url)) return label;
  return el("a", { href: url, title: url, target: "_blank", rel: "noopener noreferrer" }, label);
}

function mention(id, label = nameOf(id)) {
  return el("span", { class: id === session.screen.user ? "mention me" : "mention" }, label);
}

function bracket(target, label) {
  if (/^[@#]/.test(target)) return mention(target.slice(1));
  if (!target.startsWith("!")) return link(unescape(target), unescape(label || target));
  const [command, first, format] = target.slice(1).split("^");
  if (command === "subteam") return mention(first);
  if (command === "date" && format) return formatDate(first, unescape(format), label);
  return mention(session.screen.user, `@${command}`);
}

function inline(text) {
  const nodes = [];
  let done = 0;
  for (const match of text.matchAll(INLINE)) {
    const [whole, code, target, label, name, mark, styled] = match;
    nodes.push(unescape(text.slice(done, match.index)));
    if (code) nodes.push(el("code", {}, unescape(code)));
    else if (target) nodes.push(bracket(target, label));
    else if (name) nodes.push(emoji(name));
    else nodes.push(el(MARKS[mark], {}, inline(styled)));
    done = match.index + whole.length;
  }
  return [...nodes, unescape(text.slice(done))];
}

function prose(text) {
  return text.split(/((?:^(?:>|&gt;).*\n?)+)/m).map((part, index) =>
    index % 2
      ? el("blockquote", {}, inline(part.replace(/^(>|&gt;) ?/gm, "").trimEnd()))
      : inline(part),
  );
}

export function mrkdwn(text) {
  return text
    .split(/\n?```\n?([^]+?)\n?```\n?/)
    .map((part, index) => (index % 2 ? el("pre", {}, unescape(part)) : prose(part)));
}

export function textObject(object) {
  if (object.type === "mrkdwn") return mrkdwn(object.text);
  return object.emoji === false ? object.text : object.text.replace(EMOJI, (_, name) => emoji(name));
}

const LEAVES = {
  text: (leaf) => leaf.text,
  link: (leaf) => link(leaf.url, leaf.text ?? leaf.url),
  user: (leaf) => mention(leaf.user_id),
  usergroup: (leaf) => mention(leaf.usergroup_id),
  channel: (leaf) => mention(leaf.channel_id),
  broadcast: (leaf) => bracket(`!${leaf.range}`),
  date: (leaf) => formatDate(leaf.timestamp, leaf.format, leaf.fallback),
  emoji: (leaf) => emoji(leaf.name),
};

function leaves(part) {
  return part.elements.map((leaf) =>
    Object.keys(STYLES)
      .filter((style) => leaf.style?.[style])
      .reduce((inner, style) => el(STYLES[style], {}, inner), LEAVES[leaf.type](leaf)),
  );
}

function list(part) {
  const depth = part.indent ?? 0;
  const items = part.elements.map((item) => el("li", {}, leaves(item)));
  const tag = part.style === "ordered" ? "ol" : "ul";
  const node = el(tag, { class: `depth-${depth % 3}`, start: (part.offset ?? 0) + 1 }, items);
  node.style.marginLeft = `${depth * 24}px`;
  return node;
}

const PARTS = {
  rich_text_section: (part) => el("div", {}, leaves(part)),
  rich_text_quote: (part) => el("blockquote", {}, leaves(part)),
  rich_text_preformatted: (part) => el("pre", {}, leaves(part)),
  rich_text_list: list,
};

export function richText(block) {
  return block.elements.map((part) => {
    const node = PARTS[part.type](part);
    return part.border ? el("blockquote", {}, node) : node;
  });
}
