// The picture, and what is drawn on it: the outline, the names of faces, and the user's frame.

import { byId } from "./common.js";

const CENTRE = [0.25, 0.15, 0.75, 0.85], STEP = 0.02, LEAST_SIDE = 0.1;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const overlay = byId("overlay");

export let frame = null; // left, top, right and bottom, from 0 to 1
let size = [4, 3];

// One of "video", "still" and "no-picture".
export function show(id) {
  for (const each of ["video", "still", "no-picture"]) byId(each).hidden = each !== id;
  overlay.toggleAttribute("hidden", id === "no-picture");
  draw(null);
}

export function showStill(blob) {
  URL.revokeObjectURL(byId("still").src);
  byId("still").src = URL.createObjectURL(blob);
  byId("still").alt = blob.name;
  byId("still").onerror = () => (byId("still").alt = `This browser cannot show ${blob.name}.`);
  show("still");
}

export function draw(reply, captions = []) {
  const answers = reply?.answers ?? [];
  if (reply) size = [reply.width, reply.height];
  overlay.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
  overlay.classList.toggle("unknown", answers.length > 0 && answers.every((answer) => answer.unfamiliar));
  const lines = answers.flatMap((answer) => answer.outline);
  byId("outline").setAttribute("d", lines.map((line) => `M${line.join("L")}Z`).join(""));
  byId("captions").replaceChildren(...captions.map((text, place) => caption(text, answers[place])));
  drawFrame();
}

function caption(text, { left, top }) {
  const made = document.createElementNS(overlay.namespaceURI, "text"), height = Math.max(...size) / 28;
  const attributes = { x: left, y: Math.max(top - height / 3, height), "font-size": height, "stroke-width": height / 6 };
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

function drawFrame() {
  const [left, top, right, bottom] = (frame ?? []).map((share, place) => share * size[place % 2]);
  const outside = `M0,0H${size[0]}V${size[1]}H0Z`;
  byId("shade").setAttribute("d", frame ? `${outside}M${left},${top}H${right}V${bottom}H${left}Z` : "");
}

export function setFrame(next) {
  frame = next;
  byId("frame").ariaPressed = Boolean(frame);
  byId("frame-help").hidden = !frame;
  byId("stage").classList.toggle("framing", Boolean(frame));
  drawFrame();
}

const isUsable = ([left, top, right, bottom]) =>
  Math.min(left, top, 1 - right, 1 - bottom) >= 0 && Math.min(right - left, bottom - top) >= LEAST_SIDE;

function pointed(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(overlay.getScreenCTM().inverse());
  return [x, y].map((value, axis) => Math.min(Math.max(value / size[axis], 0), 1));
}

export function watchFrame(onChange) {
  byId("frame").onclick = () => {
    setFrame(frame ? null : CENTRE);
    onChange();
  };
  byId("frame").onkeydown = (event) => {
    const direction = frame && ARROWS[event.key];
    if (!direction) return;
    event.preventDefault();
    const moved = frame.map((share, place) => share + (event.shiftKey && place < 2 ? 0 : STEP * direction[place % 2]));
    if (isUsable(moved)) setFrame(moved);
  };
  byId("frame").onkeyup = (event) => frame && event.key in ARROWS && onChange();
  overlay.onpointerdown = (first) => {
    if (first.pointerType === "touch" && !frame) return; // the finger scrolls
    const [x0, y0] = pointed(first), before = frame;
    overlay.setPointerCapture(first.pointerId);
    overlay.onpointermove = (event) => {
      const [x1, y1] = pointed(event), drawn = [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
      if (isUsable(drawn)) setFrame(drawn);
    };
    overlay.onlostpointercapture = () => {
      overlay.onpointermove = null;
      if (frame !== before) onChange();
    };
  };
}
