import { counted, grouped } from "@evenhand/core/results";
import type { Subject } from "../html/cells.js";
import { markup } from "../html/markup.js";
import { imagesWithLabel, type LabelKind, type LabelledGroup } from "../label-images.js";
import { createElement, createPagedList, MISMATCH, sourceName, type Loaded } from "./dialog.js";
import { host, urlOf } from "./host.js";

const PAGE_SIZES = { first: 14, next: 56 };

/** The images that got a label, by group. */
export function createGallery(
  { data, base }: Loaded,
  subject: Subject,
  kind: LabelKind,
  label: string,
): Node[] {
  const groups = imagesWithLabel(data, subject, kind, label);
  if (groups.length === 0) throw new Error(MISMATCH);
  const sections = groups.map((group) => createGroupSection(group, subject, base));
  if (groups.some(({ images }) => images.some(({ path }) => path !== null))) return sections;
  const hint = markup`<p class="muted">To see the pictures, name their column with <code>image</code> in the dataset.</p>`;
  return [createElement(hint), ...sections];
}

function createGroupSection(
  { provider, dataset, group, total, images }: LabelledGroup,
  subject: Subject,
  base: string,
): HTMLElement {
  const name = [sourceName(subject, provider, dataset), group].filter(Boolean).join(", ") || "All";
  const section = createElement(
    markup`<section><h3>${name} <span class="muted">${grouped(images.length)} of ${counted(total, "image")}</span></h3></section>`,
  );
  section.append(...createPagedList("gallery", images, (image) => createImageItem(image, base), PAGE_SIZES));
  return section;
}

export function createImageItem(
  { id, path, score }: LabelledGroup["images"][number],
  base: string,
): HTMLElement {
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
