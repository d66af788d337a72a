// The API, and building elements. Users' text goes in as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (text, onclick) => element("button", { type: "button", onclick }, text);

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const namesIn = (text) =>
  text.split(/[,，、]/).map((name) => name.trim().split(/\s+/).join(" ").toLowerCase()).filter(Boolean);

export const GONE = 410, DROPPED = 429;
const OFFLINE = "The server does not answer. Start `lvqflow serve` again; every confirmed lesson is saved.";

export async function ask(method, path, body) {
  let response, text;
  try {
    response = await fetch(`api/${path}`, { method, body });
    text = await response.text();
  } catch {
    Object.assign(byId("offline"), { hidden: false, textContent: OFFLINE });
    throw new Error("The server does not answer.");
  }
  byId("offline").hidden = true;
  const content = response.headers.get("content-type") === "application/json" ? JSON.parse(text) : { error: text };
  if (!response.ok) throw Object.assign(new Error(content.error), { status: response.status });
  return content;
}

// A picture is {blob, frame, scene}. A scene is {blob, id}; it is sent again if the server has lost it.
export async function send(path, { blob, frame, scene }) {
  const post = async () => {
    if (scene) scene.id ??= (await ask("POST", "scenes", scene.blob)).scene;
    const where = new URLSearchParams({ ...(frame && { frame: frame.join() }), ...(scene && { scene: scene.id }) });
    return ask("POST", `${path}?${where}`, blob);
  };
  try {
    return await post();
  } catch (error) {
    if (error.status !== GONE || !scene) throw error;
    scene.id = null;
    return post();
  }
}

export function tell(notes, className = "") {
  byId("notes").replaceChildren(...notes.map((note) => element("li", { className }, note.replaceAll("`", ""))));
}

export const complain = (error) => tell([error.message], "problem");
