import { counted, grouped, percent } from "@evenhand/core/results";
import type { Subject } from "../html/cells.js";
import { markup } from "../html/markup.js";
import { imagesWithLabel, type LabelKind, type LabelledGroup } from "../label-images.js";
import { createElement, createPagedList, groupTitle, MISMATCH, sourceName, type Loaded } from "./dialog.js";
import { host, urlOf } from "./host.js";

const PAGE_SIZES = { first: 12, next: 48 };
const GROUP_PAGES = { first: 6, next: 12 };

/** The images that got a label, with the groups side by side. */
export function createGallery(loaded: Loaded, subject: Subject, kind: LabelKind, label: string): Node[] {
  const groups = imagesWithLabel(loaded.data, subject, kind, label);
  if (groups.length === 0) throw new Error(MISMATCH);
  const sources = new Map<string, LabelledGroup[]>();
  for (const group of groups) {
    const name = sourceName(subject, group.provider, group.dataset);
    (sources.get(name) ?? sources.set(name, []).get(name)!).push(group);
  }
  const sections = [...sources].flatMap(([name, own]) => [
    ...(name ? [createElement(markup`<h3>${name}</h3>`)] : []),
    ...createPagedList(
      "columns",
      own,
      (group) => createGroupColumn(groupTitle(subject, group.group), group, loaded),
      GROUP_PAGES,
      "Show more groups",
    ),
  ]);
  if (groups.every(({ images }) => images.length === 0 || images.some(({ path }) => path !== null)))
    return sections;
  const hint = markup`<p class="muted">To see the pictures, name their column with <code>image</code> in the dataset.</p>`;
  return [createElement(hint), ...sections];
}

function createGroupColumn(title: string, { total, images }: LabelledGroup, loaded: Loaded): HTMLElement {
  const share = `${grouped(images.length)} of ${counted(total, "image")} (${percent(images.length / total)})`;
  const column = createElement(
    markup`<li><section><h3><bdi>${title}</bdi> <span class="muted">${share}</span></h3></section></li>`,
  );
  column.firstElementChild!.append(
    ...createPagedList("gallery", images, (image) => createImageItem(image, loaded), PAGE_SIZES),
  );
  return column;
}

/** An image's preview and caption. It becomes a link only once its file is known to be there. */
export function createImageItem(
  { id, path, score }: LabelledGroup["images"][number],
  { base, previews }: Loaded,
): HTMLElement {
  const caption = markup`<span class="caption"><span title="${id}">${id}</span><strong>${score?.toFixed(2)}</strong></span>`;
  if (path === null) return createElement(markup`<li>${caption}</li>`);
  const item = createElement(markup`<li><span class="frame"></span>${caption}</li>`);
  const frame = item.firstElementChild!;
  const saved = previews && Object.hasOwn(previews, path) ? previews[path] : undefined;
  const preview = saved && "url" in saved ? createPicture(saved.url) : undefined;
  if (preview) frame.append(preview);
  const explain = (reason: string) => preview ?? frame.replaceChildren(`No preview: ${reason}`);

  if (/^https?:\/\//i.test(path)) {
    // A remote image is only linked to, so that reading a report tells no server anything.
    explain("it is on the web");
    linkItem(item, path, path);
  } else if (base === undefined) {
    explain(saved && "fault" in saved ? FAULTS[saved.fault] : "the run has too many images to save them all");
  } else {
    const original = createPicture(urlOf(path, base));
    original.addEventListener("load", () => {
      if (!preview) frame.append(original);
      linkItem(item, original.src, path, host.openImage?.bind(host));
    });
    original.addEventListener("error", () =>
      explain(
        saved && "fault" in saved ? FAULTS[saved.fault] : "the file has moved, or a browser cannot show it",
      ),
    );
  }
  return item;
}

const FAULTS = { missing: "the file was not found", unreadable: "the file cannot be read as an image" };

const createPicture = (src: string) => Object.assign(new Image(), { alt: "", decoding: "async", src });

function linkItem(item: HTMLElement, address: string, path: string, open?: (path: string) => void): void {
  const link = createElement(
    markup`<a href="${address}" target="_blank" rel="noreferrer" title="${path}"></a>`,
  );
  link.append(...item.childNodes);
  item.append(link);
  if (!open) return;
  link.addEventListener("click", (event) => {
    event.preventDefault();
    event.stopPropagation();
    open(path);
  });
}
