// Numbers and names as the page words them.

export const words = (name) => String(name).replaceAll("_", " ");

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** Only all is 100%, and only none is 0%. */
export function percent(share) {
  return `${share > 0 && share < 1 ? Math.min(Math.max(Math.round(100 * share), 1), 99) : 100 * share}%`;
}

export function dollars(amount) {
  if (amount === null || amount === undefined) return "unknown";
  if (amount > 0 && amount < 0.0001) return "under $0.0001";
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

/** Of a model. Calls that go round daytwo's proxy are not seen, so nothing is no proof of free. */
export const metered = (amount) => (amount === 0 ? "none metered" : dollars(amount));

const ofCents = (cents) => (cents / 100).toLocaleString("en", { style: "currency", currency: "USD" });

export const toll = ({ orders, cents, tenants }) =>
  orders ? `${counted(orders, "order")}, ${ofCents(cents)}, ${counted(tenants, "tenant")}` : "no order";

export function moment(time) {
  if (!time) return "";
  const date = new Date(typeof time === "number" ? time * 1000 : time);
  return date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export const inline = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export const roundName = (id, round) => (round > 1 ? `${id} (round ${round})` : id);
