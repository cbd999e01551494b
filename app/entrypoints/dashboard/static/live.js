// Follows a run by asking for its page again, with only the turns that are not yet shown.
const PAUSE_MS = 1000;
const turns = document.getElementById("turns");

async function follow() {
  const after = turns.lastElementChild?.dataset.id ?? "";
  const response = await fetch(`${location.pathname}?after=${after}`, { redirect: "manual" });
  if (response.status >= 500) return true;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.querySelector("[data-working]")) {
    location.replace(location.pathname);
    return false;
  }
  turns.append(...page.getElementById("turns").children);
  document.getElementById("later")?.remove();
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const shown = document.getElementById(fresh.id);
    if (shown.innerHTML !== fresh.innerHTML) shown.replaceChildren(...fresh.childNodes);
  }
  return true;
}

do {
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
} while (document.hidden || (await follow().catch(() => true)));
