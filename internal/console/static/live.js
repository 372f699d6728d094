// Renews <main> while it is marked live. Live pages have no fields there, and the search box is outside it.
const every = 3000;

const url = new URL(location);
url.searchParams.delete("done");
history.replaceState(null, "", url);

async function renew() {
  const main = document.querySelector("main[data-live]");
  if (!main) return;
  const inUse = main.contains(document.activeElement) && document.activeElement.matches(":focus-visible") || !getSelection().isCollapsed;
  if (!document.hidden && !inUse) {
    let fresh = null;
    try {
      const reply = await fetch(url, { signal: AbortSignal.timeout(10000) });
      fresh = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("main");
    } catch {
      // The notice below says so, and the next round tries again.
    }
    document.getElementById("offline").hidden = fresh !== null;
    if (fresh && !fresh.isEqualNode(main)) main.replaceWith(fresh);
  }
  setTimeout(renew, every);
}

setTimeout(renew, every);
