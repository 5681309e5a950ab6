// Milliseconds from a click or a chosen file to the last frame in which the page changed.
(() => {
  // The page is finished when it has been still for this long, which is also a person's pause between clicks.
  const STILL = 400, PATIENCE = 60000;
  let heard, changed;

  window.WebSocket = class extends WebSocket {
    constructor(...options) {
      super(...options);
      this.addEventListener("message", () => (heard = changed = true));
    }
  };

  window.startStopwatch = (file) => {
    const find = (id) => document.querySelector(`[data-testid=${id}]`);
    let started, finished;
    const start = () => ([started, heard] = [performance.now(), false]);
    addEventListener(file ? "change" : "click", start, {capture: true, once: true});
    // Inside a table's canvas is an unseen copy for screen readers, which a timer fills after it is drawn.
    const observer = new MutationObserver((all) => (changed ||= all.some((one) => !one.target.closest("canvas"))));
    observer.observe(find("stApp"), {childList: true, subtree: true});

    const drawn = () =>
      started && heard &&
      find("stApp").dataset.testScriptState === "notRunning" &&
      !find("stSkeleton") &&
      // A file is named once by the uploader, and once more by its answer.
      (!file || find("stMain").textContent.split(file).length > 2);

    window.stopwatch = new Promise((resolve, reject) => {
      const look = () => {
        if (changed || !drawn()) [finished, changed] = [performance.now(), false];
        else if (performance.now() - finished > STILL) return resolve(finished - started);
        requestAnimationFrame(look);
      };
      look();
      setTimeout(() => reject(new Error("The page did not finish within a minute.")), PATIENCE);
    }).finally(() => observer.disconnect());
  };
})();
