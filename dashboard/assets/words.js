// Reports `marks`: the crops made so far, each within the one before, and the words left out of the last.
function shape(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

export default function ({ parentElement: root, data, setTriggerValue }) {
  const svg = root.querySelector("svg");
  const [select, crop, reset, note, legend] = [".select", ".crop", ".reset", ".note", ".legend"].map((s) =>
    root.querySelector(s),
  );
  const { width, height, words, crops } = data;
  const out = new Set(data.out);
  const several = words.length > 1;
  const report = () => setTriggerValue("marks", { crops, out: [...out] });

  const pad = width / 220;
  const padded = (x, y, w, h) => ({ x: x - pad, y: y - pad, width: w + 2 * pad, height: h + 2 * pad, rx: pad });

  function drawWord({ box: [x, y, w, h], colour, label }, index) {
    const box = shape("rect", { ...padded(x, y, w, h), class: "word", color: colour, role: "checkbox", tabindex: 0 });
    box.append(Object.assign(shape("title", {}), { textContent: `Word ${index + 1}${label ? `: ${label}` : ""}` }));
    box.setAttribute("aria-checked", !out.has(index));
    box.onclick = () => {
      if (!out.delete(index) && out.size < words.length - 1) out.add(index);
      box.setAttribute("aria-checked", !out.has(index));
      report();
    };
    box.onkeydown = (event) => event.key === " " && (event.preventDefault(), box.onclick());
    return box;
  }

  // Dragging needs a tool to be chosen first, so that a finger on the picture still scrolls the page.
  function choose(tool) {
    svg.tool = tool;
    svg.classList.toggle("dragging", Boolean(tool));
    for (const button of [select, crop]) button.setAttribute("aria-pressed", button === tool);
    if (tool) note.textContent = "Drag over the part to keep.";
    else if (out.size) note.textContent = `${out.size} of ${words.length} words left out.`;
    else note.textContent = several ? "Click a word to leave it out." : "";
  }

  function place({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    return [Math.round(Math.min(Math.max(x, 0), width)), Math.round(Math.min(Math.max(y, 0), height))];
  }

  function keep({ x, y, width: w, height: h }) {
    if (svg.tool === crop) return setTriggerValue("marks", { crops: [...crops, [x, y, w, h]], out: [] });
    const inside = ([left, top, wide, tall]) =>
      Math.abs(left + wide / 2 - x - w / 2) < w / 2 && Math.abs(top + tall / 2 - y - h / 2) < h / 2;
    if (!words.some(({ box }) => inside(box))) return;
    words.forEach(({ box }, index) => (inside(box) ? out.delete(index) : out.add(index)));
    report();
  }

  svg.onpointerdown = (start) => {
    if (!svg.tool) return;
    const [x0, y0] = place(start);
    const band = svg.appendChild(shape("rect", { class: "band" }));
    const stretch = (event) => {
      const [x, y] = place(event);
      const region = { x: Math.min(x, x0), y: Math.min(y, y0), width: Math.abs(x - x0), height: Math.abs(y - y0) };
      for (const [key, value] of Object.entries(region)) band.setAttribute(key, value);
      return region;
    };
    svg.setPointerCapture(start.pointerId);
    svg.onpointermove = stretch;
    svg.onpointerup = (event) => {
      const region = stretch(event);
      svg.onpointermove = svg.onpointerup = null;
      band.remove();
      if (Math.min(region.width, region.height) >= 8) keep(region);
      choose(null);
    };
  };

  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.style.maxHeight = several ? "70vh" : "140px";
  svg.replaceChildren(shape("image", { href: data.picture, width, height }), ...(several ? words.map(drawWord) : []));
  legend.replaceChildren(
    ...data.legend.map(([label, colour]) => {
      const entry = Object.assign(document.createElement("span"), { textContent: label });
      entry.style.setProperty("--colour", colour);
      return entry;
    }),
  );
  for (const button of [select, crop]) button.onclick = () => choose(svg.tool === button ? null : button);
  reset.onclick = () => setTriggerValue("marks", { crops: [], out: [] });
  select.hidden = !several;
  reset.hidden = !crops.length && !out.size;
  choose(svg.tool);
}
