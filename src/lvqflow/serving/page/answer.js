// The answer under the picture, and the two things that can be asked of it: a correction, and why.

import * as camera from "./camera.js";
import { button, byId, complain, element, namesIn, send } from "./common.js";
import { model, teach } from "./lessons.js";
import * as stage from "./stage.js";

const UNKNOWN = "I don't know this", NONE = "None of these";
let answered = null; // the picture whose answer is shown, if it has an object

const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}${text.endsWith(".") ? "" : "."}`;
const className = ({ predicted, unfamiliar, probability }) =>
  unfamiliar ? UNKNOWN : `${predicted}${probability === undefined ? "" : ` ${Math.round(100 * probability)}%`}`;

const guess = ({ predicted, unfamiliar }) =>
  unfamiliar ? `It is unlike the pictures that the model was trained on. Its best guess is ${predicted}.` : "";

export function inWords(answer) {
  if (answer.error) return answer.error.startsWith("no ") ? `No ${answer.error.split(/[ :;]/)[1]}` : "No answer";
  if (!answer.categories) return className(answer);
  return answer.categories.join(", ") || (answer.unfamiliar ? UNKNOWN : NONE);
}

export function showNothing(remark = "") {
  answered = null;
  stage.draw(null);
  render("waiting", [], remark);
}

export function show(picture, reply) {
  const [first] = reply.answers, isOfObject = Boolean(first.categories && !first.error);
  answered = isOfObject ? picture : null;
  stage.draw(reply, first.left === undefined ? [] : reply.answers.map(className));
  if (first.error) render("waiting", [inWords(first)], sentence(first.error));
  else if (!isOfObject) render(first.unfamiliar ? "unknown" : "named", [reply.answers.map(className).join(" · ")], guess(first));
  else if (first.categories.length) render("named", first.categories, remarkOn(first, "Wrong? Tap it."));
  else render("unknown", [inWords(first)], remarkOn(first, "Tap to name it."));
}

function remarkOn({ categories, unfamiliar_in: aspects = [], isolated }, advice) {
  const partly = categories.length && aspects.length ? `I don't know its ${aspects.join(" or ")}. ` : "";
  const remedy = camera.isRunning() ? "capture the empty scene" : "draw a close frame";
  return isolated ? partly + advice : `${partly}The ground counts too: ${remedy}.`;
}

// A name that stays keeps its element, and so the focus and a tap that has begun.
function render(kind, names, remark) {
  const list = byId("names"), tag = answered ? "BUTTON" : "SPAN", hadFocus = list.contains(document.activeElement);
  byId("answer").className = kind;
  byId("remark").textContent = remark;
  byId("why").disabled = !answered || !model.categories.length;
  for (const child of [...list.children]) {
    if (child.tagName !== tag || !names.includes(child.textContent)) child.remove();
  }
  names.forEach((name, place) => {
    if (list.children[place]?.textContent === name) return;
    const made = answered ? button(name, () => correct(kind === "named" ? name : null)) : element("span", {}, name);
    if (answered) made.ariaDescription = kind === "named" ? "Correct this answer" : "Name this object";
    list.insertBefore(made, list.children[place] ?? null);
  });
  if (hadFocus && !list.contains(document.activeElement)) list.firstChild?.focus();
}

// The picture is that of the moment of the tap, so both hands are free to type.
function correct(wrong) {
  const picture = answered, dialog = byId("correction"), typed = byId("right-name");
  const aspect = model.categories.find(({ name }) => name === wrong)?.about[0];
  const likeliestFirst = [...model.categories].sort((a, b) => b.about.includes(aspect) - a.about.includes(aspect));
  const others = likeliestFirst.map(({ name }) => name).filter((name) => name !== wrong);
  const choose = (name) => () => {
    typed.value = name;
    dialog.close("teach");
  };
  byId("correction-title").textContent = wrong ? `Not “${wrong}”. What is it?` : "What is it?";
  byId("corrected").src = URL.createObjectURL(picture.blob);
  byId("instead").replaceChildren(...others.map((name) => button(name, choose(name))));
  typed.value = dialog.returnValue = "";
  typed.oninput = () => {
    byId("correct").textContent = wrong && !typed.value ? `Just not “${wrong}”` : "Teach";
    byId("correct").disabled = !wrong && !namesIn(typed.value).length;
  };
  typed.oninput();
  dialog.onclose = async () => {
    URL.revokeObjectURL(byId("corrected").src);
    if (dialog.returnValue !== "teach") return;
    const yes = namesIn(typed.value), no = wrong && !yes.includes(wrong) ? [wrong] : [];
    await send("views", picture).then(({ view }) => teach([view], yes, no)).catch(complain);
  };
  dialog.showModal();
  if (!matchMedia("(pointer: coarse)").matches) typed.focus(); // a phone's keyboard would cover the buttons
}

byId("why").onclick = async () => {
  const give = (reasons) => byId("reasons").replaceChildren(...reasons.map((text) => element("li", {}, text)));
  give(["Working it out…"]);
  byId("evidence").hidden = true;
  byId("explanation").showModal();
  try {
    const [{ because, explanation }] = (await send("explain", answered)).answers;
    give(because.map((reason) => `${reason}.`));
    Object.assign(byId("evidence"), { src: explanation, hidden: false });
  } catch (error) {
    give([error.message]);
  }
};
