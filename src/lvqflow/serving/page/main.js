// Where pictures come from, and the loop that has them answered. One frame is under way at a time, so none is old.

import * as answer from "./answer.js";
import * as camera from "./camera.js";
import { byId, complain, DROPPED, pause, send, tell } from "./common.js";
import { changes, learning, model, refresh } from "./lessons.js";
import * as recording from "./recording.js";
import * as stage from "./stage.js";

const SHORTEST_FRAME = 60, RETRY = 1000, LOOK_FOR_CHANGES = 3000, MOST_FILES = 500;

let scene = null;
let still = null; // the file that is shown in place of the camera
let latestDrop = null;

function showSource(problem) {
  const isLive = camera.isRunning();
  if (problem) byId("no-picture").textContent = problem;
  if (still) stage.showStill(still.blob);
  else stage.show(isLive ? "video" : "no-picture");
  answer.showNothing();
  byId("camera").textContent = isLive ? "Stop the camera" : "Start the camera";
  byId("record").disabled = byId("scene").disabled = !isLive;
}

async function startCamera() {
  const fail = (error) => {
    camera.stop();
    showSource(error.message);
  };
  if (still) stage.setFrame(null);
  still = null;
  try {
    await camera.start(fail);
    if (still) return camera.stop(); // a file came while the browser asked for permission
    recording.forgetFiles(); // else they would be taught under the name of what the camera shows
    showSource();
  } catch (error) {
    if (!still) fail(error);
  }
}

async function answerFrame() {
  const picture = { blob: camera.takeFrame(), frame: stage.frame, scene }, record = recording.wantedFrame();
  const reply = await send(record ? "views" : "answer", picture);
  record?.(picture, reply);
  if (camera.isRunning()) answer.show(picture, reply);
  if (reply.revision !== model.revision) await refresh();
}

async function watch() {
  for (;;) {
    await learning;
    const soonest = pause(SHORTEST_FRAME);
    try {
      if (camera.isRunning() && !document.hidden && !document.querySelector("dialog[open]")) await answerFrame();
    } catch (error) {
      if (error.status !== DROPPED) {
        answer.showNothing(error.message);
        await pause(RETRY);
      }
    }
    await soonest;
  }
}

async function answerFile(file) {
  try {
    const reply = await send(model.kind === "objects" ? "views" : "answer", file);
    file.describe(reply.view ?? null, answer.inWords(reply.answers[0]));
    if (file === still) answer.show(file, reply);
  } catch (error) {
    file.describe(null, "Unusable");
    if (file === still) answer.showNothing(error.message);
    complain(new Error(`${file.blob.name}: ${error.message}`));
  }
}

function showFile(file) {
  still = file;
  camera.stop();
  stage.setFrame(file.frame);
  showSource();
  return answerFile(file);
}

// They take the place of any views that wait, since a lesson is of one object.
async function takeFiles(blobs) {
  if (!blobs.length) return;
  if (blobs.length > MOST_FILES) return complain(new Error(`The limit is ${MOST_FILES} pictures at a time. Choose fewer.`));
  tell([]);
  recording.clear();
  const files = (latestDrop = blobs.map((blob) => ({ blob, frame: null })));
  for (const file of files) file.describe = recording.addFile(file, () => showFile(file));
  await showFile(files[0]);
  for (const file of files.slice(1)) if (files === latestDrop) await answerFile(file);
}

function setScene(next) {
  scene = next;
  byId("scene").ariaPressed = Boolean(scene);
  byId("scene").textContent = scene ? "Forget the empty scene" : "Capture the empty scene";
}

byId("camera").onclick = () => {
  if (!camera.isRunning()) return startCamera();
  camera.stop();
  showSource("The camera is off. Start it, or drop pictures on this page.");
};
byId("cameras").onchange = () => {
  setScene(null);
  startCamera();
};
byId("scene").onclick = () => setScene(scene ? null : { blob: camera.takeFrame() });
byId("choose").onclick = () => byId("files").click();
byId("files").onchange = ({ target }) => {
  takeFiles([...target.files]);
  target.value = "";
};
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop") takeFiles([...event.dataTransfer.files]);
  });
}
stage.watchFrame(() => still && answerFile(Object.assign(still, { frame: stage.frame })));
changes.addEventListener("change", () => still && answerFile(still));

while (!model) await refresh().catch((error) => complain(error) ?? pause(RETRY));
tell([]);
recording.clear();
startCamera();
watch();
const ifRefused = (error) => error.status && complain(error); // a server that is gone has its own notice
// `lvqflow teach` may change the file. While the camera runs, its answers tell.
setInterval(() => camera.isRunning() || document.hidden || refresh().catch(ifRefused), LOOK_FOR_CHANGES);
