// What scripts add: lists that keep themselves fresh, and a drawing that follows the pointer.
// Every page works without them.

const REFRESH_MILLISECONDS = 2000;

/**
 * Replaces a part of the page whenever the server has it otherwise.
 * @param {Element} live
 */
async function refresh(live) {
  // A redirect leads to the issuer, which would undo a sign-out that was made in another tab.
  const response = await fetch(location.href, { redirect: "manual" });
  if (response.type === "opaqueredirect" || response.status === 401) {
    live.removeAttribute("data-live");
    live.textContent = "Your session has ended. Load this page again.";
    live.className = "notice caution";
    return;
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("[data-live]");
  if (!fresh || fresh.innerHTML === live.innerHTML) {
    return;
  }
  const focused = live.querySelector("a:focus")?.getAttribute("href");
  live.replaceChildren(...fresh.childNodes);
  [...live.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus();
}

/** @param {Element} live */
function keepFresh(live) {
  setTimeout(async () => {
    if (!document.hidden) {
      // The console may be restarting, so the next round tries again.
      await refresh(live).catch(() => {});
    }
    if (live.hasAttribute("data-live")) {
      keepFresh(live);
    }
  }, REFRESH_MILLISECONDS);
}

/**
 * Fades all of the drawing but one node and its neighbours.
 * @param {Element} drawing
 * @param {EventTarget | null} target
 */
function highlight(drawing, target) {
  const node = target instanceof Element ? target.closest("[data-node]") : null;
  const chosen = node?.getAttribute("data-node") ?? "";
  const near = new Set([chosen]);
  for (const link of drawing.querySelectorAll("[data-ends]")) {
    const ends = link.getAttribute("data-ends")?.split(" ") ?? [];
    if (link.classList.toggle("near", ends.includes(chosen))) {
      ends.forEach((end) => near.add(end));
    }
  }
  for (const other of drawing.querySelectorAll("[data-node]")) {
    other.classList.toggle("near", near.has(other.getAttribute("data-node") ?? ""));
  }
  drawing.classList.toggle("focused", node !== null);
}

document.querySelectorAll("[data-live]").forEach(keepFresh);

for (const canvas of document.querySelectorAll(".canvas")) {
  for (const type of ["pointerover", "focusin"]) {
    canvas.addEventListener(type, (event) => highlight(canvas, event.target));
  }
  for (const type of ["pointerleave", "focusout"]) {
    canvas.addEventListener(type, () => highlight(canvas, null));
  }
}

// A second click would be told that the first had already decided the plan.
for (const form of document.querySelectorAll(".decision form")) {
  form.addEventListener("submit", (event) => {
    if (form.ariaBusy === "true") {
      event.preventDefault();
    }
    form.ariaBusy = "true";
  });
  addEventListener("pageshow", () => form.removeAttribute("aria-busy"));
}
