// The camera: starting it, taking a frame, and saying what to do if there is none.

import { byId, element, pause } from "./common.js";

const LONGEST_SIDE = 640, WARM_UP = 400; // a camera's first frames are dark, or left over from its last use
const OR_FILES = " You can also drop pictures on this page.";
const REMEDIES = {
  NotAllowedError: "This page may not use the camera. Allow it by the icon in the address bar, and start it again.",
  NotFoundError: "No camera was found. Connect one, and start it again.",
  NotReadableError: "The camera cannot be read. Close any other program that uses it, and start it again.",
};
const INSECURE = "Browsers give the camera only to localhost or HTTPS. Start `lvqflow serve` with --https.";

const video = byId("video"), canvas = element("canvas", {});
let isWarm = false;

export const isRunning = () => Boolean(isWarm && video.srcObject?.active && video.videoWidth);

// It throws an error that tells the user what to do. `onLost` is called if the camera is unplugged.
export async function start(onLost) {
  stop();
  if (!navigator.mediaDevices) throw new Error(INSECURE + OR_FILES);
  const chosen = byId("cameras").value;
  const which = chosen ? { deviceId: { exact: chosen } } : { facingMode: "environment" };
  try {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { width: { ideal: LONGEST_SIDE }, ...which } });
    stop(); // one that was asked for meanwhile
    video.srcObject = stream;
    await video.play();
    await pause(WARM_UP);
    isWarm = true;
  } catch (error) {
    byId("cameras").value = "";
    throw new Error((REMEDIES[error.name] ?? `The camera does not start (${error.name}). Try again.`) + OR_FILES);
  }
  const [track] = video.srcObject?.getVideoTracks() ?? [];
  if (!track) return; // it was stopped meanwhile
  track.onended = () => onLost(new Error(`The camera was lost. Connect it, and start it again.${OR_FILES}`));
  await listCameras(track.getSettings().deviceId);
}

export function stop() {
  isWarm = false;
  video.srcObject?.getTracks().forEach((track) => track.stop());
  video.srcObject = null;
}

export function takeFrame() {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight));
  canvas.width = Math.round(scale * video.videoWidth);
  canvas.height = Math.round(scale * video.videoHeight);
  canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
  // Chromium's toBlob waits until the page is idle.
  const encoded = atob(canvas.toDataURL("image/jpeg", 0.92).split(",")[1]);
  return new Blob([Uint8Array.from(encoded, (letter) => letter.charCodeAt(0))], { type: "image/jpeg" });
}

async function listCameras(inUse) {
  const cameras = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
  byId("cameras").replaceChildren(...cameras.map(({ label, deviceId }) => new Option(label, deviceId)));
  Object.assign(byId("cameras"), { value: inUse, hidden: cameras.length < 2 });
}
