// Lists what touches in the pictures of a page, by the browser's own measures of each shape and text.

const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

// A line's box is taller than its letters.
function ink(text) {
  const { x, width } = text.getBBox();
  const size = parseFloat(getComputedStyle(text).fontSize);
  return { x, width, y: Number(text.getAttribute("y")) - 0.8 * size, height: size };
}

function* faults(svg) {
  const parts = [];
  for (const node of svg.querySelectorAll(".node")) {
    const [name, body] = [`n${node.dataset.node}`, node.querySelector(".body")];
    const [inside, ...labels] = node.querySelectorAll("text");
    const [box, text] = [body.getBBox(), ink(inside)];
    body.removeAttribute("stroke-dasharray");
    if (text.x < box.x || text.x + text.width > box.x + box.width) yield `${name} is too narrow`;
    parts.push({ name, box, body }, ...labels.map((label) => ({ name: `${name}'s label`, box: ink(label) })));
  }
  const { width, height } = svg.viewBox.baseVal;
  for (const [index, { name, box }] of parts.entries()) {
    if (box.x < 0 || box.y < 0 || box.x + box.width > width || box.y + box.height > height) yield `${name} is cut off`;
    for (const other of parts.slice(index + 1)) if (meet(box, other.box)) yield `${name} overlaps ${other.name}`;
  }
  for (const edge of svg.querySelectorAll(".edge")) {
    const [name, length] = [`n${edge.parentNode.dataset.node} to n${edge.dataset.to}`, edge.getTotalLength()];
    const [before, target] = [edge.previousElementSibling, svg.querySelector(`[data-node="${edge.dataset.to}"] .body`)];
    if (before && edge.getPointAtLength(0).x < before.getPointAtLength(0).x + 5) yield `${name} is out of order`;
    if (!target.isPointInStroke(edge.getPointAtLength(length))) yield `${name} ends elsewhere`;
    for (let at = 3; at < length - 3; at += 5) {
      const point = edge.getPointAtLength(at);
      const dot = { x: point.x, y: point.y, width: 0, height: 0 };
      const isInside = (body) => body.isPointInFill(point) && !body.isPointInStroke(point);
      const hit = parts.find(({ box, body }) => meet(box, dot) && (!body || isInside(body)));
      if (hit) yield `${name} crosses ${hit.name}`;
    }
  }
}

[...document.querySelectorAll("svg")].flatMap((svg, index) => [...new Set(faults(svg))].map((what) => `${index}: ${what}`));
