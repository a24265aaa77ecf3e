/** The dialog that shows what is behind a label or a group, and the parts that its contents share. */
import { grouped, type ImageData } from "@evenhand/core/results";
import type { Subject } from "../html/cells.js";
import { markup, type Markup } from "../html/markup.js";
import type { ImagesPayload } from "../images-script.js";
import { host } from "./host.js";

export interface Loaded extends Omit<ImagesPayload, "gzip"> {
  data: ImageData;
}

export const MISMATCH = "The saved answers do not belong to these results.";

let loading: Promise<Loaded> | undefined;

async function loadImageData(): Promise<Loaded> {
  const { gzip, base, previews } = await host.loadImages();
  const text = atob(gzip);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const unpacked = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
  const data = (await unpacked
    .json()
    .catch(() =>
      Promise.reject(new Error("The saved answers are damaged. Run the audit again.")),
    )) as ImageData;
  return { data, base, previews };
}

/** Opens the dialog at once, and fills it when the per-row data has loaded. */
export async function showDialog(
  title: string,
  caption: string,
  createBody: (loaded: Loaded) => Node[],
): Promise<void> {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.setAttribute("aria-labelledby", "shown-label");
  dialog.innerHTML =
    markup`<header><div><h2 id="shown-label">${title}</h2><p class="muted">${caption}</p></div>
<div class="tools"><button type="button">Close</button></div></header><div class="body"><p role="status">Loading…</p></div>`.text;
  dialog.querySelector("button")!.addEventListener("click", () => dialog.close());
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
  const body = dialog.querySelector(".body")!;
  try {
    body.replaceChildren(...createBody(await (loading ??= loadImageData())));
  } catch (error) {
    loading = undefined;
    body.innerHTML = markup`<p class="failure" role="alert">${(error as Error).message}</p>`.text;
  }
}

export function createElement(html: Markup): HTMLElement {
  const { content } = Object.assign(document.createElement("template"), { innerHTML: html.text });
  return document.adoptNode(content.firstElementChild as HTMLElement);
}

/** A list that holds only its first items, and the button that adds more. */
export function createPagedList<Item>(
  className: string,
  items: readonly Item[],
  createItem: (item: Item) => HTMLElement,
  sizes: { first: number; next: number },
  moreText = "Show more",
): HTMLElement[] {
  const list = createElement(markup`<ul class="${className}"></ul>`);
  const tools = createElement(markup`<div class="tools"><button type="button"></button></div>`);
  const more = tools.querySelector("button")!;
  const add = (count: number) => {
    const added = items.slice(list.children.length, list.children.length + count).map(createItem);
    list.append(...added);
    more.textContent = `${moreText} (${grouped(items.length - list.children.length)} left)`;
    if (list.children.length === items.length) tools.remove();
    return added[0];
  };
  add(sizes.first);
  more.addEventListener("click", () => {
    const first = add(sizes.next)!;
    (first.querySelector("a") ?? Object.assign(first, { tabIndex: -1 })).focus();
  });
  return items.length > sizes.first ? [list, tools] : [list];
}

/** A group's heading, in the audit's own word for it. */
export const groupTitle = ({ names }: Subject, group: string | null): string =>
  names.find(([raw]) => raw === group)?.[1] ?? group ?? "All";

/** The provider and the dataset, each named only if the result has several. */
export function sourceName(
  { providers, titles, datasets }: Subject,
  provider: string,
  dataset: string,
): string {
  return [providers.length > 1 && titles[providers.indexOf(provider)], datasets.length > 1 && dataset]
    .filter(Boolean)
    .join(", ");
}
