// Keeps the grid's words in view while its cells scroll.

import { sides } from "./highlight.js";

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = 6;

/** Puts each side's words on a strip of paper. Returns a function that slides the strips. */
export function pinAxes(drawing) {
  const { width, height } = drawing.viewBox.baseVal;
  const [rows, columns] = sides().map((words) => {
    const [strip, paper] = ["g", "rect"].map((tag) => document.createElementNS(SVG, tag));
    drawing.append(strip);
    strip.append(...words);
    const box = strip.getBBox();
    paper.setAttribute("fill", "white");
    strip.prepend(paper);
    return { strip, paper, right: box.x + box.width + MARGIN, bottom: box.y + box.height + MARGIN };
  });
  const size = ({ paper }, across, down) => {
    const area = { x: -MARGIN, y: -MARGIN, width: across + MARGIN, height: down + MARGIN };
    for (const [name, value] of Object.entries(area)) paper.setAttribute(name, value);
  };
  size(rows, rows.right, height);
  size(columns, width, columns.bottom);
  return ({ scrollLeft, scrollTop }) => {
    const scale = drawing.getAttribute("width") / width;
    rows.strip.setAttribute("transform", `translate(${scrollLeft / scale} 0)`);
    columns.strip.setAttribute("transform", `translate(0 ${scrollTop / scale})`);
  };
}
