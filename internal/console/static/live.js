// Renews <main> while it is marked live. Live pages have no fields there, and the search box is outside it.
const every = 3000;

const url = new URL(location);
url.searchParams.delete("done");
history.replaceState(null, "", url);

// patch makes a node like another. It keeps every node that it can, and with them the focus and the selection.
function patch(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeName !== fresh.nodeName) return node.replaceWith(fresh);
  if (node.nodeType !== Node.ELEMENT_NODE) return void (node.nodeValue = fresh.nodeValue);
  for (const name of node.getAttributeNames()) {
    // Only the reader opens and closes a <details>.
    if (name !== "open" && !fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  const children = [...node.childNodes];
  const freshChildren = [...fresh.childNodes];
  freshChildren.forEach((child, i) => (children[i] ? patch(children[i], child) : node.append(child)));
  children.slice(freshChildren.length).forEach((child) => child.remove());
}

const states = (main) => [...main.querySelectorAll("h2 .badge")].map((badge) => badge.textContent).join();

async function renew() {
  const main = document.querySelector("main[data-live]");
  if (!main) return;
  if (!document.hidden) {
    let fresh = null;
    try {
      const reply = await fetch(url, { signal: AbortSignal.timeout(15000) });
      fresh = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("main");
    } catch {
      // The notice below says so, and the next round tries again.
    }
    document.getElementById("offline").hidden = fresh !== null;
    if (fresh) {
      // What an order did is no longer news once a state has changed again.
      if (states(fresh) !== states(main)) document.getElementById("done")?.remove();
      patch(main, fresh);
    }
  }
  setTimeout(renew, every);
}

setTimeout(renew, every);
