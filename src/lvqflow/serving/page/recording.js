// The views that wait for a name: recorded from the camera, or from files.

import { byId, complain, counted, element, GONE, namesIn, send, tell } from "./common.js";
import { markTyped, model, teach } from "./lessons.js";

const PREVIEWS = 40;
const HINT = "Hold the button, or Space on it, while you turn the object. Or drop pictures of it on this page.";
let waiting = []; // each has its `picture`, and the `view` that the server holds: null if it shows no object
let areFiles = false, isHeld = false, isOwed = false;

// If the next frame is to be recorded, it returns the function that takes it. A short tap records one.
export function wantedFrame() {
  const isWanted = isHeld || isOwed;
  isOwed = false;
  if (!isWanted || waiting.length >= model.most_views) return null;
  const lesson = waiting; // one that is over before the reply must not pass its last frame on to the next
  return (picture, reply) => lesson === waiting && addFrame(picture, reply);
}

function addFrame(picture, { view, answers }) {
  if (!view) return tell([`Not recorded: ${answers[0].error}.`], "problem");
  waiting.push({ picture, view });
  if (byId("views").children.length >= PREVIEWS) byId("views").firstChild.remove();
  byId("views").append(element("li", {}, preview(picture.blob, "")));
  byId("views").scrollLeft = byId("views").scrollWidth;
  count();
}

// It returns a function that sets the file's view and its caption.
export function addFile(picture, onclick) {
  const entry = { picture }, caption = element("span", {}, "…");
  areFiles = true;
  waiting.push(entry);
  const shown = element("button", { type: "button", onclick }, preview(picture.blob, picture.blob.name));
  byId("views").append(element("li", {}, shown, caption));
  return (view, text) => {
    entry.view = view;
    caption.textContent = text;
    count();
  };
}

export function forgetFiles() {
  if (areFiles) clear();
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
  const left = without ? ` ${counted(without, "file")} without one will be left out.` : "";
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

// The server forgets its views when it is restarted, so their pictures are kept until the lesson is saved.
async function teachViews(entries, yes, no) {
  try {
    await teach(entries.map(({ view }) => view), yes, no);
  } catch (error) {
    if (error.status !== GONE) throw error;
    for (const entry of entries) entry.view = (await send("views", entry.picture)).view;
    await teach(entries.map(({ view }) => view).filter(Boolean), yes, no);
  }
}

// It empties the form for the next object, and returns the function that brings this one back.
function setAside() {
  const before = { waiting, areFiles, previews: [...byId("views").children], only: byId("only").checked };
  const typed = ["yes", "no"].map((id) => [byId(id), byId(id).value]);
  clear();
  for (const [field] of typed) field.value = "";
  byId("only").checked = false;
  markTyped();
  return () => {
    if (waiting.length) return;
    ({ waiting, areFiles } = before);
    byId("views").replaceChildren(...before.previews);
    for (const [field, text] of typed) field.value ||= text;
    byId("only").checked = before.only;
    markTyped();
    count();
  };
}

byId("lesson").onsubmit = async (event) => {
  event.preventDefault();
  const entries = waiting.filter(({ view }) => view), yes = namesIn(byId("yes").value);
  const others = model.categories.map(({ name }) => name).filter((name) => byId("only").checked && !yes.includes(name));
  const no = [...new Set([...namesIn(byId("no").value), ...others])];
  if (waiting.some(({ view }) => view === undefined)) return tell(["Wait until all pictures are read."], "problem");
  if (!entries.length) return tell([`There is nothing to teach yet. ${HINT}`], "problem");
  const bringBack = setAside();
  byId(byId("record").disabled ? "choose" : "record").focus({ preventScroll: true });
  try {
    await teachViews(entries, yes, no);
  } catch (error) {
    bringBack();
    complain(error);
    byId("yes").focus();
  }
};
