// sim3d's part of the page: the overlay, and held keys. It runs again at each reconnection and replay loop.
window.sim3d ??= (() => {
  const HEARTBEAT_MS = 250;
  const overlay = document.createElement("div");
  const held = new Set();
  let flightKeys = new Set();
  let pending = null;

  function send() {
    const updates = { value: [...held].join(" ") };
    window.__viserMutable?.sendMessage({ type: "GuiUpdateMessage", uuid: "sim3d-keys", updates });
  }

  function releaseAll() {
    if (held.size === 0) return;
    held.clear();
    send();
  }

  function claim(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  addEventListener("keydown", (event) => {
    // The browser's own shortcuts can swallow the release of a key.
    if (event.ctrlKey || event.metaKey || event.altKey) return releaseAll();
    if (!flightKeys.has(event.code) || event.target.matches?.("input[type=text], textarea")) return;
    claim(event);
    if (event.repeat) return;
    held.add(event.code);
    send();
  }, true);

  addEventListener("keyup", (event) => {
    if (!held.delete(event.code)) return;
    claim(event);
    send();
  }, true);

  // A drop-down would keep the keyboard after a choice.
  addEventListener("click", (event) => {
    if (event.target.closest?.("[role=option]")) setTimeout(() => document.activeElement.blur());
  }, true);

  for (const name of ["blur", "pagehide", "contextmenu"]) addEventListener(name, releaseAll);
  document.addEventListener("visibilitychange", releaseAll);
  setInterval(() => held.size && send(), HEARTBEAT_MS);

  return {
    install(html) {
      overlay.innerHTML = html;
      document.body.append(overlay);
    },
    title(text) {
      document.title = text;
    },
    listen(codes) {
      flightKeys = new Set(codes);
    },
    // Seeking in a replay calls this for every frame on the way, so only the last is laid out.
    show(html) {
      if (pending === null) {
        setTimeout(() => {
          overlay.querySelector("#sim3d").innerHTML = pending;
          pending = null;
        });
      }
      pending = html;
    },
  };
})();
