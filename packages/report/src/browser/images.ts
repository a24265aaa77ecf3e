import { counted, grouped, type ImageData } from "@evenhand/core/results";
import type { Subject } from "../html/cells.js";
import { markup } from "../html/markup.js";
import { imagesWithLabel, labelKindOf, type LabelKind, type LabelledGroup } from "../label-images.js";
import { host, urlOf } from "./host.js";
import { readTableData } from "./tables.js";

const FIRST_PAGE_SIZE = 14;
const NEXT_PAGE_SIZE = 56;

let loading: Promise<{ data: ImageData; base: string }> | undefined;

async function loadImageData() {
  const { gzip, base } = await host.loadImages();
  const text = atob(gzip);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const unpacked = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
  const data = (await unpacked
    .json()
    .catch(() =>
      Promise.reject(new Error("The images' data is damaged. Run the audit again.")),
    )) as ImageData;
  return { data, base };
}

/** Lets a label, in a result's tables or on its charts' axes, open the images that got it. */
export function enableLabelImages(article: HTMLElement): void {
  const subject = JSON.parse(article.dataset.subject!) as Subject;
  article.addEventListener("click", ({ target }) => {
    const chosen = (target as Element).closest<HTMLElement>("[data-kind]");
    if (chosen) void showGallery(subject, chosen.dataset.kind as LabelKind, chosen.textContent);
  });
  const markAxes = () => {
    const kinds = new Map<unknown, LabelKind>();
    for (const { columns, rows } of [...article.querySelectorAll<HTMLElement>(".table")].map(readTableData))
      columns.map(labelKindOf).forEach((kind, at) => kind && rows.forEach((row) => kinds.set(row[at], kind)));
    for (const text of article.querySelectorAll<SVGElement>(".role-axis-label text"))
      if (kinds.has(text.textContent)) text.dataset.kind = kinds.get(text.textContent);
  };
  article.querySelector(".figures")?.addEventListener("pointerover", markAxes, { once: true });
}

async function showGallery(subject: Subject, kind: LabelKind, label: string): Promise<void> {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.setAttribute("aria-labelledby", "shown-label");
  dialog.innerHTML =
    markup`<header><div><h2 id="shown-label">${label}</h2><p class="muted">The images that got this label; with scores, the highest first. ${subject.heading}.</p></div>
<div class="tools"><button type="button">Close</button></div></header><div class="body"><p role="status">Loading…</p></div>`.text;
  dialog.querySelector("button")!.addEventListener("click", () => dialog.close());
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
  const body = dialog.querySelector(".body")!;
  try {
    const { data, base } = await (loading ??= loadImageData());
    const groups = imagesWithLabel(data, subject, kind, label);
    body.replaceChildren(...groups.map((group) => createGroupSection(group, subject, base)));
    if (groups.length === 0) body.textContent = "The saved images do not belong to these results.";
    else if (groups.every(({ images }) => images.every(({ path }) => path === null)))
      body.insertAdjacentHTML(
        "afterbegin",
        '<p class="muted">To see the pictures, name their column with <code>image</code> in the dataset.</p>',
      );
  } catch (error) {
    loading = undefined;
    body.innerHTML = markup`<p class="failure" role="alert">${(error as Error).message}</p>`.text;
  }
}

function createGroupSection(
  { provider, dataset, group, total, images }: LabelledGroup,
  { providers, titles, datasets }: Subject,
  base: string,
): HTMLElement {
  const section = document.createElement("section");
  const name =
    [providers.length > 1 && titles[providers.indexOf(provider)], datasets.length > 1 && dataset, group]
      .filter(Boolean)
      .join(", ") || "All";
  section.innerHTML =
    markup`<h3>${name} <span class="muted">${grouped(images.length)} of ${counted(total, "image")}</span></h3>
<ul class="gallery"></ul><div class="tools"><button type="button"></button></div>`.text;
  const [list, more] = [section.querySelector("ul")!, section.querySelector("button")!];
  const add = (count: number) => {
    const items = images
      .slice(list.children.length, list.children.length + count)
      .map((image) => createImageItem(image, base));
    list.append(...items);
    more.textContent = `Show more (${grouped(images.length - list.children.length)} left)`;
    if (list.children.length === images.length) more.parentElement!.remove();
    return items[0];
  };
  add(FIRST_PAGE_SIZE);
  more.addEventListener("click", () => add(NEXT_PAGE_SIZE)?.querySelector("a")?.focus());
  return section;
}

function createImageItem({ id, path, score }: LabelledGroup["images"][number], base: string): HTMLElement {
  const item = document.createElement("li");
  const caption = markup`<span class="caption"><span title="${id}">${id}</span><strong>${score?.toFixed(2)}</strong></span>`;
  if (path === null) return Object.assign(item, { innerHTML: caption.text });
  // A remote image is only linked to, so that reading a report tells no server anything.
  const remote = /^https?:\/\//i.test(path);
  const address = remote ? path : urlOf(path, base);
  const picture = !remote && markup`<img src="${address}" alt="" loading="lazy" decoding="async">`;
  item.innerHTML =
    markup`<a href="${address}" target="_blank" rel="noreferrer" title="${path}"><span class="frame">${picture || "On the web"}</span>${caption}</a>`.text;
  item
    .querySelector("img")
    ?.addEventListener("error", ({ target }) => (target as Element).replaceWith("No preview"));
  if (!remote && host.openImage) {
    item.querySelector("a")!.addEventListener("click", (event) => {
      event.preventDefault();
      event.stopPropagation();
      host.openImage!(path);
    });
  }
  return item;
}
