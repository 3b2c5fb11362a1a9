// Copy buttons, live status and busy buttons. Every page works without them.
"use strict";

const announcer = document.getElementById("announcer");

// A reload after a form was sent must not send it again, which would replace the secret just shown.
if (document.body.dataset.address) history.replaceState(null, "", document.body.dataset.address);

async function copy(button) {
  const value = button.parentElement.querySelector("code");
  const label = button.querySelector("span");
  let copied = true;
  try {
    await navigator.clipboard.writeText(value.textContent);
  } catch {
    // Plain HTTP has no clipboard API, except on loopback.
    getSelection().selectAllChildren(value);
    copied = document.execCommand("copy");
  }
  label.textContent = announcer.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => {
    label.textContent = "Copy";
    announcer.textContent = "";
  }, 2000);
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", () => copy(button));
}

document.addEventListener("submit", (event) => {
  if (event.target.matches(".download")) return; // the page stays, so nothing would end the wait
  if (event.target.querySelector("[aria-busy]")) event.preventDefault();
  else if (event.target.method === "post") event.submitter?.setAttribute("aria-busy", "true");
});

// The Back button may restore a page as it was left.
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("[aria-busy]")) button.removeAttribute("aria-busy");
});

document.addEventListener("pointerover", ({ target }) => {
  if (target instanceof HTMLTimeElement) target.title = new Date(target.dateTime).toLocaleString();
});

const READERS_OWN = ["open", "aria-busy"];

// Changes only what differs, so that focus, selection and unfolded details stay as they are.
function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (!(old instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (fresh.hasAttribute("data-settled")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (READERS_OWN.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const left = [...old.childNodes];
  for (const child of [...fresh.childNodes]) {
    const at = child.id ? left.findIndex(({ id }) => id === child.id) : left[0] && !left[0].id ? 0 : -1;
    if (at < 0) {
      old.insertBefore(child, left[0] ?? null);
    } else {
      for (const skipped of left.splice(0, at)) skipped.remove();
      patch(left.shift(), child);
    }
  }
  for (const surplus of left) surplus.remove();
}

function keepLive(status) {
  let timer;
  let failures = 0;

  async function refresh() {
    try {
      const reply = await fetch(status.dataset.live, { redirect: "manual", signal: AbortSignal.timeout(15000) });
      // Signed out, removed or revoked: the page itself explains which.
      if (reply.type === "opaqueredirect" || reply.status === 404) return location.reload();
      if (!reply.ok) throw new Error(reply.statusText);
      const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
      const before = status.dataset.state;
      for (const region of [...fresh.body.children]) {
        const old = document.getElementById(region.id);
        if (old) patch(old, region);
      }
      if (status.dataset.state !== before) document.getElementById("flash")?.remove();
      failures = 0;
    } catch {
      failures += 1;
    }
    document.getElementById("offline").hidden = failures < 2;
    plan(status.dataset.every * Math.min(1 + failures, 10));
  }

  function plan(seconds) {
    clearTimeout(timer);
    if (!document.hidden) timer = setTimeout(refresh, seconds * 1000);
  }

  document.addEventListener("visibilitychange", () => plan(0));
  plan(status.dataset.every);
}

document.querySelectorAll("[data-live]").forEach(keepLive);
