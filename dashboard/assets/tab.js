// What Streamlit leaves undone in the browser. It draws nothing, and runs on every page.
const narrow = matchMedia("(max-width: 640px)");
const find = (id) => document.querySelector(`[data-testid="${id}"]`);
const BUTTONS = '[data-testid="stButton"], [data-testid="stFormSubmitButton"]';
const MENU_LINKS = '[data-testid="stSidebarNavLink"]';

// A double click's second half would land on whatever has moved into the place of the first one's button.
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.target.closest(BUTTONS)) event.stopImmediatePropagation();
}

// Streamlit closes the menu by itself only for a phone's user agent. Below this width it covers the page.
function closeMenu() {
  if (innerWidth <= 768 && find("stSidebar")?.dataset.collapsed === "false") {
    find("stSidebarCollapseButton").querySelector("button").click();
  }
}

// A restarted server has a new token, and Streamlit would try the old one for ever. A reload says what to do.
async function noticeNewToken() {
  if (find("stApp").dataset.testConnectionState === "CONNECTED") return;
  const answer = await fetch(location.pathname, { method: "HEAD", cache: "no-store" }).catch(() => null);
  if (answer?.status === 403) location.reload();
}

export default function ({ data, setStateValue, setTriggerValue }) {
  const report = () => narrow.matches !== data.narrow && setStateValue("narrow", narrow.matches);
  narrow.onchange = report;
  report();
  const earlier = window.inktraceSession;
  window.inktraceSession = data.session;
  if (earlier && earlier !== data.session) setTriggerValue("lost", true);
  if (earlier) return;
  addEventListener("click", ignoreSecondClick, { capture: true });
  addEventListener("click", ({ target }) => target.closest(MENU_LINKS) && setTimeout(closeMenu), { capture: true });
  closeMenu();
  if (data.owner) setInterval(noticeNewToken, 3000);
}
