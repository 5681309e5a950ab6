// The pad has the same number of pixels on every screen, so a stroke is as wide on a phone as on a desk.
const HEIGHT = 300;
const PEN = 5;

export default function ({ parentElement: root, key, data, setTriggerValue }) {
  const canvas = root.querySelector("canvas");
  const [hint, send, undo, clear] = [".hint", ".send", ".undo", ".clear"].map((s) => root.querySelector(s));
  const pen = canvas.getContext("2d");
  // Kept on the element, because this function runs on every rerun. The element may pass to another pad.
  if (canvas.key !== key) Object.assign(canvas, { key, strokes: [] });
  const strokes = canvas.strokes;
  hint.textContent = data.hint;
  send.textContent = data.action;
  canvas.width = Math.round(HEIGHT * data.aspect);
  canvas.height = HEIGHT;

  function paint() {
    Object.assign(pen, { fillStyle: "#fff", strokeStyle: "#1c2333", lineWidth: PEN, lineCap: "round", lineJoin: "round" });
    pen.fillRect(0, 0, canvas.width, canvas.height);
    for (const points of strokes) {
      pen.beginPath();
      pen.moveTo(...points[0]);
      points.forEach(([x, y], i) => {
        const [nextX, nextY] = points[i + 1] ?? [x + 0.1, y];
        pen.quadraticCurveTo(x, y, (x + nextX) / 2, (y + nextY) / 2);
      });
      pen.stroke();
    }
    hint.hidden = strokes.length > 0;
    for (const button of [send, undo, clear]) button.disabled = strokes.length === 0;
  }

  function place(event) {
    const frame = canvas.getBoundingClientRect();
    const scale = canvas.width / frame.width;
    return [(event.clientX - frame.left) * scale, (event.clientY - frame.top) * scale];
  }

  canvas.onpointerdown = (event) => {
    if (!event.isPrimary) return;
    canvas.setPointerCapture(event.pointerId);
    strokes.push([place(event)]);
    paint();
  };
  canvas.onpointermove = (event) => {
    if (!event.isPrimary || !canvas.hasPointerCapture(event.pointerId)) return;
    strokes.at(-1)?.push(place(event));
    paint();
  };
  undo.onclick = () => {
    strokes.pop();
    paint();
  };
  clear.onclick = () => {
    strokes.length = 0;
    paint();
  };
  send.onclick = (event) => {
    // What is sent without a connection is lost, so it stays on the pad.
    if (event.detail > 1 || !document.querySelector('[data-test-connection-state="CONNECTED"]')) return;
    setTriggerValue("png", canvas.toDataURL("image/png").split(",")[1]);
    if (data.series) clear.onclick();
  };
  paint();
}
