// Shows the engine's SVG, lights what is under the pointer, and reports clicks. The engine escapes every name.
export default function ({ parentElement: root, data, setTriggerValue }) {
  const frame = root.querySelector(".scroll");
  if (frame.drawn !== data.svg) frame.innerHTML = frame.drawn = data.svg;
  const svg = frame.firstElementChild;
  svg.style.maxWidth = `${1.15 * svg.getAttribute("width")}px`;
  const target = (event) => event.target.closest("[data-cell], [data-clade], [data-leaf]")?.dataset;

  function related({ cell, clade, leaf }) {
    if (leaf) return [`[data-leaf="${leaf}"]`, `[data-column="${leaf}"]`];
    if (clade) return [`[data-clade="${clade}"]`, ...data.clades[clade].map((each) => `[data-leaf="${each}"]`)];
    const [row, column] = cell.split(" ");
    return [`[data-leaf="${row}"]`, `[data-leaf="${column}"]`, `[data-column="${column}"]`];
  }

  function light(under) {
    for (const element of svg.querySelectorAll(".lit")) element.classList.remove("lit");
    if (under) for (const element of svg.querySelectorAll(related(under).join())) element.classList.add("lit");
  }

  frame.onpointerover = (event) => light(target(event));
  frame.onpointerleave = () => light(null);
  frame.onclick = (event) => target(event) && setTriggerValue("clicked", { ...target(event) });
}
