// Documents come from the server, or from the page itself when it is an export.

const embedded = new Map(
  [...document.querySelectorAll("script[data-address]")].map((s) => [s.dataset.address, s]),
);
const known = new Map();

export const isExport = embedded.size > 0;

async function unpack(script) {
  if (!script)
    throw new Error("This export does not hold that page. `daytwo view` on the run's folder shows it.");
  if (script.type === "application/json") return JSON.parse(script.textContent);
  const bytes = Uint8Array.from(atob(script.textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Returns the very same object as last time while the document is unchanged. */
export async function load(address) {
  const key = address.join("/");
  const before = known.get(key);
  if (isExport) {
    if (!before) known.set(key, { content: await unpack(embedded.get(key)) });
    return known.get(key).content;
  }
  const headers = before ? { "If-None-Match": before.tag } : {};
  const response = await fetch(`data/${address.map(encodeURIComponent).join("/")}`, { headers });
  if (response.status === 304) return before.content;
  if (!response.ok) throw new Error(await response.text());
  known.set(key, { tag: response.headers.get("ETag"), content: await response.json() });
  return known.get(key).content;
}
