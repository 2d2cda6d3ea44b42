// Zooming and searching for an exported flame graph. Names are only ever read and written as text.
"use strict";
(() => {
  const graph = document.getElementById("frames");
  const status = document.getElementById("status");
  const { margin, width, characterWidth } = Object.fromEntries(Object.entries(graph.dataset).map(([key, value]) => [key, Number(value)]));
  const frames = [...graph.children].map((group) => ({
    group,
    box: group.querySelector("rect"),
    label: group.querySelector("text"),
    lines: group.querySelector("title").textContent.split("\n"),
    start: Number(group.dataset.start),
    end: Number(group.dataset.end),
    depth: Number(group.dataset.depth),
  }));
  let matched = "";

  // Mirrors ember_labels_fit(): the first label that fits, or else at least four characters of the last.
  function fitLabel({ label, shortLabels }, maxLength) {
    const labels = [label, ...(shortLabels?.split("\n") ?? [])].map((text) => [...text]);
    const fitting = labels.find((characters) => characters.length <= maxLength);
    if (fitting) return fitting.join("");
    return maxLength > 4 ? labels.at(-1).slice(0, maxLength - 1).join("") + "…" : "";
  }

  function relabel(frame, x, size) {
    const text = fitLabel(frame.group.dataset, Math.floor((size - 6) / characterWidth));
    if (!frame.label && text !== "") {
      frame.label = frame.group.appendChild(document.createElementNS(graph.namespaceURI, "text"));
      frame.label.setAttribute("y", Number(frame.box.getAttribute("y")) + 12);
    }
    if (frame.label) {
      frame.label.setAttribute("x", x + 3);
      frame.label.textContent = text;
    }
  }

  function zoom(target) {
    const scale = width / (target.end - target.start);
    for (const frame of frames) {
      const x = (Math.max(frame.start, target.start) - target.start) * scale;
      const size = (Math.min(frame.end, target.end) - target.start) * scale - x;
      frame.group.style.display = size > 0.05 ? "" : "none";
      frame.group.style.opacity = frame.depth < target.depth ? 0.6 : "";
      if (size > 0.05) {
        frame.box.setAttribute("x", margin + x);
        frame.box.setAttribute("width", size > 3 ? size - 0.5 : size);
        relabel(frame, margin + x, size);
      }
    }
  }

  function compile(text) {
    try {
      return new RegExp(text, "i");
    } catch {
      return null;
    }
  }

  function search(text) {
    const pattern = compile(text);
    let share = 0;
    let covered = 0;
    for (const frame of [...frames].sort((a, b) => a.start - b.start)) {
      const found = text !== "" && frame.depth > 0 && (frame.lines[0].includes(text) || (pattern !== null && pattern.test(frame.lines[0])));
      frame.box.classList.toggle("match", found);
      frame.box.classList.toggle("hides-match", false);
      if (found && frame.end > covered) {
        share += frame.end - Math.max(frame.start, covered);
        covered = frame.end;
      }
    }
    matched = text === "" ? "" : status.dataset.matched.replace("%s", (100 * share).toFixed(1) + " %");
    status.textContent = matched;
  }

  function ask() {
    const text = prompt(document.getElementById("search").textContent);
    if (text !== null) search(text);
  }

  for (const frame of frames) {
    frame.group.addEventListener("click", () => zoom(frame));
    frame.group.addEventListener("mouseover", () => (status.textContent = frame.lines.join("   ")));
  }
  graph.addEventListener("mouseleave", () => (status.textContent = matched));
  document.getElementById("search").addEventListener("click", ask);
  document.getElementById("reset").addEventListener("click", () => zoom(frames[0]));
  document.getElementById("controls").removeAttribute("display");
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") zoom(frames[0]);
    if (event.key === "f" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      ask();
    }
  });
})();
