// Dates in the reader's own time zone.

const DAY = 86_400_000;
const written = (date, options) => date.toLocaleString("en-US", options);
const midnight = (date) => new Date(date).setHours(0, 0, 0, 0);
const two = (number) => String(number).padStart(2, "0");

export const dateOf = (seconds) => new Date(Number(seconds) * 1000);
export const timeOf = (date) => written(date, { timeStyle: "short" });

function nearDay(date) {
  const days = Math.round((midnight(date) - midnight(new Date())) / DAY);
  return { "-1": "yesterday", 0: "today", 1: "tomorrow" }[days];
}

export const dayOf = (date) =>
  nearDay(date) ?? written(date, { weekday: "long", month: "long", day: "numeric" });

function ago(date) {
  const seconds = (date - Date.now()) / 1000;
  const units = [["day", 86_400], ["hour", 3600], ["minute", 60]];
  const [unit, size] = units.find(([, each]) => Math.abs(seconds) >= each) ?? ["second", 1];
  return new Intl.RelativeTimeFormat("en-US").format(Math.round(seconds / size), unit);
}

const TOKENS = new Map(Object.entries({
  date: (date) => written(date, { dateStyle: "long" }),
  date_short: (date) => written(date, { dateStyle: "medium" }),
  date_long: (date) => written(date, { dateStyle: "full" }),
  date_num: (date) => `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`,
  time: timeOf,
  time_secs: (date) => written(date, { timeStyle: "medium" }),
  ago,
}));

// Fills in a format such as "{date_short_pretty} at {time}".
export function formatDate(seconds, format, fallback) {
  const date = dateOf(seconds);
  if (Number.isNaN(date.getTime())) return fallback ?? format;
  return format.replace(/\{(\w+?)(_pretty)?\}/g, (whole, token, pretty) =>
    (pretty && nearDay(date)) || (TOKENS.get(token)?.(date) ?? whole),
  );
}
