// The views that wait for a name: recorded from the camera, or from files.

import { byId, complain, counted, element, namesIn, tell } from "./common.js";
import { markTyped, model, teach } from "./lessons.js";

const PREVIEWS = 40;
const HINT = "Hold the button, or Space on it, while you turn the object. Or drop pictures of it on this page.";
let waiting = []; // each has the `view` that the server holds, or none if it shows no object
let areFiles = false, isHeld = false, isOwed = false;

// If the next frame is to be recorded, it returns the function that takes it. A short tap records one.
export function wantedFrame() {
  const isWanted = isHeld || isOwed;
  isOwed = false;
  if (isWanted && areFiles) clear();
  if (!isWanted || waiting.length >= model.most_views) return null;
  const lesson = waiting; // one that is over before the reply must not pass its last frame on to the next
  return (blob, reply) => lesson === waiting && addFrame(blob, reply);
}

function addFrame(blob, { view, answers }) {
  if (!view) return tell([`Not recorded: ${answers[0].error}.`], "problem");
  waiting.push({ view });
  if (byId("views").children.length >= PREVIEWS) byId("views").firstChild.remove();
  byId("views").append(element("li", {}, preview(blob, "")));
  byId("views").scrollLeft = byId("views").scrollWidth;
  count();
}

// It returns a function that sets the file's view and its caption.
export function addFile(file, onclick) {
  const entry = {}, caption = element("span", {}, "…");
  areFiles = true;
  waiting.push(entry);
  byId("views").append(element("li", {}, element("button", { type: "button", onclick }, preview(file, file.name)), caption));
  return (view, text) => {
    entry.view = view;
    caption.textContent = text;
    count();
  };
}

export function clear() {
  waiting = [];
  areFiles = false;
  byId("views").replaceChildren();
  count();
}

function preview(blob, alt) {
  const src = URL.createObjectURL(blob), release = () => URL.revokeObjectURL(src);
  return element("img", { src, alt, onload: release, onerror: release });
}

function count() {
  const usable = waiting.filter(({ view }) => view).length, without = waiting.filter(({ view }) => view === null).length;
  const full = usable >= model?.most_views ? " That is the most for one lesson." : "";
  const left = without ? ` ${counted(without, "picture")} without an object will be left out.` : "";
  const text = waiting.length ? `${counted(usable, "view")} of one object.${full}${left}` : HINT;
  byId("pending").textContent = model?.kind === "objects" ? text : "";
  byId("discard").hidden = !waiting.length;
}

function hold(isDown) {
  if (isDown && !isHeld) tell([]);
  isOwed ||= isDown && !isHeld;
  isHeld = isDown;
  byId("record").classList.toggle("recording", isDown);
  byId("record").textContent = isDown ? "Recording: turn the object" : "Hold to record";
}

const isActivating = (event) => [" ", "Enter"].includes(event.key);
Object.assign(byId("record"), {
  onpointerdown(event) {
    if (event.button || this.disabled) return;
    this.setPointerCapture(event.pointerId);
    hold(true);
  },
  onlostpointercapture: () => hold(false),
  onblur: () => hold(false),
  oncontextmenu: (event) => event.preventDefault(), // a long touch would open it
  onkeydown(event) {
    if (!isActivating(event)) return;
    event.preventDefault();
    if (!event.repeat) hold(true); // Enter may still be down from teaching
  },
  onkeyup(event) {
    if (!isActivating(event)) return;
    event.preventDefault();
    hold(false);
  },
  onclick: (event) => void (isOwed ||= !event.detail), // by a screen reader, which cannot hold
});

byId("discard").onclick = clear;

byId("lesson").onsubmit = async (event) => {
  event.preventDefault();
  const views = waiting.map(({ view }) => view).filter(Boolean), yes = namesIn(byId("yes").value);
  const others = byId("only").checked ? model.categories.map(({ name }) => name).filter((name) => !yes.includes(name)) : [];
  if (waiting.some(({ view }) => view === undefined)) return tell(["Wait until all pictures are read."], "problem");
  if (!views.length) return tell([`There is nothing to teach yet. ${HINT}`], "problem");
  byId("teach").disabled = true;
  try {
    await teach(views, yes, [...new Set([...namesIn(byId("no").value), ...others])]);
    byId("yes").value = byId("no").value = "";
    markTyped();
    clear();
    byId(byId("record").disabled ? "choose" : "record").focus({ preventScroll: true });
  } catch (error) {
    complain(error);
  }
  byId("teach").disabled = false;
};
