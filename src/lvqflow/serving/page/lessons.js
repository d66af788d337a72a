// The model as the server last described it: its lessons and its categories. Teaching and undoing change it.

import { ask, button, byId, complain, counted, element, namesIn, pause, tell } from "./common.js";

const LONGEST_HUSH = 1500; // a lesson may have to wait for `lvqflow teach`

export let model = null;
export let learning = null; // frames wait for it, which leaves the cores to the lesson
export const changes = new EventTarget();

export async function refresh() {
  const before = model?.revision;
  model = await ask("GET", "model");
  if (model.revision === before) return;
  const isOfObjects = model.kind === "objects";
  document.title = `${model.name} · lvqflow`;
  document.body.classList.toggle("objects", isOfObjects);
  document.body.classList.toggle("exclusive", model.exclusive === true);
  byId("model-name").textContent = `${model.name} · ${isOfObjects ? aboutObjects() : model.classes.join(", ")}`;
  if (isOfObjects) {
    listLessons();
    listCategories();
  }
  changes.dispatchEvent(new Event("change"));
}

export async function teach(views, yes, no) {
  const thumbnail = byId("thumbnail").checked;
  tell(["Saving the lesson…"]);
  const reply = ask("POST", "lessons", JSON.stringify({ views, yes, no, thumbnail }));
  learning = Promise.race([reply.catch(() => {}), pause(LONGEST_HUSH)]);
  const { lesson, notes } = await reply;
  tell([`Lesson ${lesson.number} is saved: ${said(lesson)}.`, ...notes]);
  await refresh().catch(() => {}); // the lesson is saved all the same
}

const said = ({ yes, no }) => [...yes, ...no.map((name) => `not ${name}`)].join(", ");

function aboutObjects() {
  const groups = model.exclusive === true ? ["one name for each object"] : model.exclusive.map((g) => g.join(" or "));
  const limits = model.tells_unfamiliar ? [] : ["trained on a data set, so it cannot tell what is unfamiliar"];
  const weak = model.network ? "" : " (no network, so weak on shape)";
  return [model.features + weak, ...groups, ...limits].join(" · ");
}

function listLessons() {
  const pictures = model.thumbnails ? `It keeps ${counted(model.thumbnails, "thumbnail")}.` : "It keeps no picture.";
  byId("stored").textContent = `${model.lessons.length ? "The file has each lesson's features." : "None yet."} ${pictures}`;
  byId("lessons").replaceChildren(...model.lessons.map(lessonItem).reverse());
}

function lessonItem(lesson) {
  const path = `lessons/${lesson.id}`;
  const undo = button("Undo", async (event) => {
    if (event.detail > 1) return; // the second half of a double click would take back the next lesson
    undo.disabled = true;
    await ask("DELETE", path).then(({ notes }) => tell(notes), complain);
    await refresh().catch(complain);
    undo.disabled = false;
    byId("lessons-title").focus();
  });
  undo.ariaLabel = `Undo lesson ${lesson.number}: ${said(lesson)}`;
  const picture = lesson.thumbnail ? [element("img", { src: `api/${path}/thumbnail`, alt: "", loading: "lazy" })] : [];
  const denied = lesson.yes.length && lesson.no.length ? `; not ${lesson.no.join(", ")}` : "";
  const title = `${lesson.number}. ${lesson.yes.join(", ") || said(lesson)}`;
  const text = element("span", {}, title, element("small", {}, counted(lesson.views, "view") + denied));
  return element("li", {}, ...picture, text, undo);
}

function listCategories() {
  const row = (...cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  byId("categories").replaceChildren(
    ...model.categories.map(({ name, about, yes, no, lacks }) => row(name, about.join(" and "), yes, no, lacks || "nothing")),
  );
  byId("known").replaceChildren(...model.categories.map(({ name }) => button(name, () => toggle(name))));
  markTyped();
}

function toggle(name) {
  const typed = namesIn(byId("yes").value), others = model.exclusive === true ? [] : typed;
  byId("yes").value = (typed.includes(name) ? typed.filter((each) => each !== name) : [...others, name]).join(", ");
  markTyped();
}

export function markTyped() {
  const typed = namesIn(byId("yes").value);
  for (const chip of byId("known").children) chip.ariaPressed = typed.includes(chip.textContent);
}

byId("yes").oninput = markTyped;
