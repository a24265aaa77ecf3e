import { markup } from "../html/markup.js";
import {
  isSameAnswer,
  type Answer,
  type KnownRater,
  type RatingAnswer,
  type RatingState,
} from "./protocol.js";

const KEYS = { labels: "1234567890-=[", shows: "qwertyui", none: "n" };
const NONE = "None of these";
const TIMEOUT_MS = 20_000;
const CONFLICT = 409;

type Question = keyof typeof KEYS;

const findElement = <Found extends HTMLElement>(selector: string) => document.querySelector<Found>(selector)!;
const boxes = (id: Question) => [...document.querySelectorAll<HTMLInputElement>(`#${id} input`)];
const allBoxes = () => [...document.querySelectorAll<HTMLInputElement>("#task input")];
const underscoresToSpaces = (text: string) => text.replaceAll("_", " ");

let state: RatingState | undefined;
let index = 0;
let imageLoaded = false;
/** A request is under way. The page takes no input meanwhile, so what is saved is what was shown. */
let busy = false;

const currentTask = () => state?.tasks[index];
/** A box's default is the saved answer. */
const hasUnsavedChange = () => allBoxes().some((box) => box.checked !== box.defaultChecked);

function showError(message = ""): void {
  Object.assign(findElement("#fault"), { textContent: message, hidden: !message });
}

function showSaveState(): void {
  const changed = hasUnsavedChange();
  const resting = currentTask()?.answer ? "This answer is saved." : "No answer yet.";
  findElement("#state").textContent = busy ? "Saving…" : changed ? "Unsaved change." : resting;
  findElement("#undo").hidden = busy || !changed;
  findElement("#task").ariaBusy = String(busy);
}

function describe({ ticked, shows }: Answer): string {
  return underscoresToSpaces(
    `${ticked.join(", ") || "no label applies"}${shows.length ? `; shows ${shows.join(", ")}` : ""}`,
  );
}

/** Posts to the rating server. The status is 0 if no reply came. */
async function post(path: string, body: object): Promise<{ status: number; text: string }> {
  busy = true;
  showSaveState();
  try {
    const response = await fetch(path, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return { status: response.status, text: await response.text() };
  } catch {
    const text =
      "`evenhand rate` does not answer. Try again, or start it again and open the address that it gives.";
    return { status: 0, text };
  } finally {
    busy = false;
    showSaveState();
  }
}

function showTask(next: number): void {
  const { tasks, rater } = state!;
  index = Math.max(0, Math.min(tasks.length, next));
  const task = tasks[index];
  const done = tasks.filter(({ answer }) => answer).length;
  imageLoaded = false;
  showError();
  [findElement("#start").hidden, findElement("#task").hidden, findElement("#end").hidden] = [
    true,
    !task,
    Boolean(task),
  ];
  findElement("#end p").textContent =
    `You have rated ${done} of ${tasks.length} images.${done < tasks.length ? " Go back for those that you skipped." : " You can close this page."}`;
  showQuestions();
  // A button that kept the focus would take the next Enter.
  findElement(task ? "#questions" : "#end").focus({ preventScroll: true });
  if (!task) return;

  findElement("#place").textContent =
    `${rater} · task ${task.task} · image ${index + 1} of ${tasks.length} · ${done} saved`;
  Object.assign(findElement("progress"), { max: tasks.length, value: done });
  const image = Object.assign(new Image(), { src: `image/${task.image}`, alt: "The image to rate" });
  image.addEventListener("load", () => (imageLoaded ||= image.isConnected));
  image.addEventListener("error", () => {
    if (!image.isConnected) return;
    image.replaceWith("This image cannot be shown. Skip it, or reload the page.");
    undo();
    for (const box of allBoxes()) box.disabled = true;
  });
  findElement("#frame").replaceChildren(image);
}

function showQuestions(): void {
  const { labels = [], choices = [], answer } = currentTask() ?? {};
  for (const [id, offered, chosen] of [
    ["labels", labels, answer?.ticked],
    // Every answer needs a tick, so that a stray Enter saves nothing. With no second question, "None of these" serves.
    ["none", labels.length && !choices.length ? [NONE] : [], answer?.ticked.length === 0 ? [NONE] : []],
    ["shows", choices, answer?.shows],
  ] as [Question, string[], string[] | undefined][]) {
    findElement(`#${id}`).hidden = offered.length === 0;
    findElement(`#${id} div`).innerHTML =
      markup`${offered.map((text, at) => markup`<label><input type="checkbox"${chosen?.includes(text) && markup` checked`}> <span>${underscoresToSpaces(text)}</span> <kbd>${KEYS[id][at]}</kbd></label>`)}`.text;
  }
  showSaveState();
}

function firstUnrated(from: number): number {
  const found = state!.tasks.findIndex(({ answer }, at) => at >= from && !answer);
  return found < 0 ? state!.tasks.length : found;
}

/** Saves the ticks, or says why it cannot. */
async function save(): Promise<boolean> {
  const task = currentTask()!;
  const refuse = (reason: string) => (showError(`Not saved. ${reason}`), false);
  const answer = {
    ticked: task.labels.filter((_, at) => boxes("labels")[at]!.checked),
    shows: task.choices.filter((_, at) => boxes("shows")[at]!.checked),
  };
  if (!imageLoaded) return refuse("The image is not in sight yet.");
  if (task.choices.length && !answer.shows.length)
    return refuse("Say whom the image shows, or that it shows nobody.");
  if (!allBoxes().some(({ checked }) => checked)) return refuse(`Tick the labels that apply, or “${NONE}”.`);

  const request: RatingAnswer = {
    rater: state!.rater,
    image: task.image,
    replaces: task.answer ?? null,
    ...answer,
  };
  const { status, text } = await post("answer", request);
  if (status === CONFLICT) return refuse(await loadOtherAnswers(text));
  if (status !== 200) return refuse(text);
  task.answer = answer;
  findElement("#saved").textContent = `Saved for image ${index + 1}: ${describe(answer)}.`;
  return true;
}

/** Loads what the same rater saved in another tab, keeps this tab's ticks, and asks which to keep. */
async function loadOtherAnswers(conflict: string): Promise<string> {
  const { status, text } = await post("start", { rater: state!.rater });
  if (status !== 200) return conflict;
  const saved = new Map((JSON.parse(text) as RatingState).tasks.map(({ image, answer }) => [image, answer]));
  const before = currentTask()!.answer;
  for (const task of state!.tasks) if (saved.has(task.image)) task.answer = saved.get(task.image);
  const { answer } = currentTask()!;
  const ticks = allBoxes().map(({ checked }) => checked);
  showQuestions();
  allBoxes().forEach((box, at) => (box.checked = ticks[at]!));
  showSaveState();
  findElement("#questions").focus({ preventScroll: true });
  return answer && !isSameAnswer(answer, before)
    ? `${conflict} It was: ${describe(answer)}. Save again to replace it, or undo to keep it.`
    : conflict;
}

async function saveAndContinue(): Promise<void> {
  if (busy || !currentTask()) return;
  if ((currentTask()!.answer && !hasUnsavedChange()) || (await save())) showTask(firstUnrated(index));
}

/** Leaves the image, once any change to it is saved. */
async function move(step: number): Promise<void> {
  if (!busy && (!hasUnsavedChange() || (await save()))) showTask(index + step);
}

function undo(): void {
  if (busy) return;
  for (const box of allBoxes()) box.checked = box.defaultChecked;
  showError();
  showSaveState();
  findElement("#questions").focus({ preventScroll: true });
}

async function start(rater: string): Promise<void> {
  if (busy) return;
  const { status, text } = await post("start", { rater });
  if (status !== 200) return showError(text);
  state = JSON.parse(text) as RatingState;
  sessionStorage.setItem("rater", state.rater);
  showTask(firstUnrated(0));
}

async function offerKnownRaters(): Promise<void> {
  const raters = (await (await fetch("raters")).json()) as KnownRater[];
  findElement("#known").hidden = raters.length === 0;
  for (const { name, rated } of raters) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.innerHTML = markup`${name} <span class="muted">${rated} rated</span>`.text;
    button.addEventListener("click", () => void start(name));
    findElement("#known").append(" ", button);
  }
}

/** "None of these" and "nobody" each rule out the other answers to their question. */
function untickContradictions(changed: HTMLInputElement): void {
  for (const all of [boxes("shows"), boxes("none").length ? [...boxes("labels"), ...boxes("none")] : []])
    if (all.includes(changed))
      for (const other of changed === all.at(-1) ? all.slice(0, -1) : all.slice(-1)) other.checked = false;
}

function handleKey(event: KeyboardEvent): void {
  const { key, target } = event;
  if (!state || event.ctrlKey || event.metaKey || event.altKey) return;
  // Enter presses a button only if the rater has reached it with Tab.
  if (key === "Enter" && (event.repeat || !(target instanceof HTMLButtonElement))) event.preventDefault();
  if (event.repeat) return;
  if (key === "Enter" && event.defaultPrevented) void saveAndContinue();
  if (key === "ArrowLeft" || key === "ArrowRight") void move(key === "ArrowLeft" ? -1 : 1);
  if (key === "Escape") undo();
  if (key.length === 1)
    for (const id of Object.keys(KEYS) as Question[]) boxes(id)[KEYS[id].indexOf(key.toLowerCase())]?.click();
}

findElement("#start").addEventListener("submit", (event) => {
  event.preventDefault();
  void start(findElement<HTMLInputElement>("#start input").value);
});
findElement("#questions").addEventListener("click", (event) => busy && event.preventDefault());
findElement("#questions").addEventListener("change", ({ target }) => {
  untickContradictions(target as HTMLInputElement);
  if (document.activeElement instanceof HTMLButtonElement)
    findElement("#questions").focus({ preventScroll: true });
  showError();
  showSaveState();
});
for (const [selector, act] of Object.entries({
  "#save": saveAndContinue,
  "#back": () => move(-1),
  "#skip": () => move(1),
  "#undo": undo,
  "#again": () => showTask(Math.min(firstUnrated(0), index - 1)),
})) {
  findElement(selector).addEventListener("mousedown", (event) => event.preventDefault());
  findElement(selector).addEventListener("click", () => void act());
}
addEventListener("keydown", handleKey);
addEventListener("beforeunload", (event) => hasUnsavedChange() && event.preventDefault());

findElement<HTMLInputElement>("#start input").value ||= sessionStorage.getItem("rater") ?? "";
// Without the list, a rater can still type their name.
offerKnownRaters().catch(() => undefined);
