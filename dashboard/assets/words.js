// Reports `marks`: the crops made so far, each within the one before, and for the last of them, the printed
// lines that were put in and the words that were left out.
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
  const { width, height, words, lines, crops } = data;
  const out = new Set(words.filter((word) => word.out).map((word) => word.id));
  const putIn = new Set(data.putIn);
  const several = words.length > 1 || lines.length > words.length;
  const report = () => setTriggerValue("marks", { crops, in: [...putIn], out: [...out] });

  const pad = width / 220;
  const padded = (x, y, w, h) => ({ x: x - pad, y: y - pad, width: w + 2 * pad, height: h + 2 * pad, rx: pad });

  function checkbox(name, attributes, title, checked, toggle) {
    const element = shape(name, { ...attributes, role: "checkbox", tabindex: 0, "aria-checked": checked });
    element.append(Object.assign(shape("title", {}), { textContent: title }));
    element.onclick = () => (element.setAttribute("aria-checked", toggle()), report());
    element.onkeydown = (event) => event.key === " " && (event.preventDefault(), element.onclick());
    return element;
  }

  function drawWord({ id, box: [x, y, w, h], colour, label }, index) {
    const title = `Word ${index + 1}${label ? `: ${label}` : ""}`;
    return checkbox("rect", { ...padded(x, y, w, h), class: "word", color: colour }, title, !out.has(id), () => {
      if (!out.delete(id) && out.size < words.length - 1) out.add(id);
      return !out.has(id);
    });
  }

  // A printed line that is left out is clicked as a whole. Any other has a dot before it.
  function drawLine({ kind, polygon, start: [x, y], radius }, number) {
    const own = words.filter((word) => word.line === number).map((word) => word.id);
    const isIn = () => own.some((id) => !out.has(id));
    const title = `Line ${number + 1}: ${kind === "print" ? "print" : "handwriting"}`;
    if (kind === "print" && !putIn.has(number))
      return checkbox("polygon", { points: polygon.join(" "), class: "line print" }, title, false, () => !!putIn.add(number));
    if (!own.length) return [];
    const r = Math.max(radius, 1.5 * pad);
    return checkbox("circle", { cx: Math.max(x - r - 2 * pad, r), cy: y, r, class: "line" }, title, isIn(), () => {
      const others = words.some((word) => word.line !== number && !out.has(word.id));
      if (!isIn()) own.forEach((id) => out.delete(id));
      else if (kind === "print") putIn.delete(number);
      else if (others) own.forEach((id) => out.add(id));
      return isIn();
    });
  }

  // Dragging needs a tool to be chosen first, so that a finger on the picture still scrolls the page.
  function choose(tool) {
    svg.tool = tool;
    svg.classList.toggle("dragging", Boolean(tool));
    for (const button of [select, crop]) button.setAttribute("aria-pressed", button === tool);
    if (tool) note.textContent = "Drag over the part to keep.";
    else if (out.size) note.textContent = `${out.size} of ${words.length} words left out.`;
    else
      note.textContent = [
        words.length > 1 ? "Click a word, or the dot before a line, to leave it out." : "",
        lines.some(({ kind }, number) => kind === "print" && !putIn.has(number)) ? "Click print to put it in." : "",
      ].join(" ");
  }

  function place({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    return [Math.round(Math.min(Math.max(x, 0), width)), Math.round(Math.min(Math.max(y, 0), height))];
  }

  function keep({ x, y, width: w, height: h }) {
    if (svg.tool === crop) return setTriggerValue("marks", { crops: [...crops, [x, y, w, h]], in: [], out: [] });
    const inside = ([left, top, wide, tall]) =>
      Math.abs(left + wide / 2 - x - w / 2) < w / 2 && Math.abs(top + tall / 2 - y - h / 2) < h / 2;
    if (!words.some(({ box }) => inside(box))) return;
    words.forEach(({ box, id }) => (inside(box) ? out.delete(id) : out.add(id)));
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
  // A refused page leaves room for the reason below it.
  svg.style.maxHeight = !words.length ? "30vh" : several ? "70vh" : "140px";
  const marks = several ? [...words.map(drawWord), ...lines.flatMap(drawLine)] : [];
  svg.replaceChildren(shape("image", { href: data.picture, width, height }), ...marks);
  legend.replaceChildren(
    ...data.legend.map(([label, colour]) => {
      const entry = Object.assign(document.createElement("span"), { textContent: label });
      entry.style.setProperty("--colour", colour);
      return entry;
    }),
  );
  for (const button of [select, crop]) button.onclick = () => choose(svg.tool === button ? null : button);
  reset.onclick = () => setTriggerValue("marks", { crops: [], in: [], out: [] });
  select.hidden = words.length < 2;
  reset.hidden = !crops.length && !out.size && !putIn.size;
  choose(svg.tool);
}
