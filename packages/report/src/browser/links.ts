import { splitWords } from "@evenhand/core/results";
import type { Subject } from "../html/cells.js";
import { linkKindOf, type LinkKind } from "../links.js";
import { createAnswerViews } from "./answers.js";
import { groupTitle, showDialog } from "./dialog.js";
import { host, NO_IMAGES } from "./host.js";
import { createGallery } from "./images.js";
import { readTableData, removeLinks } from "./tables.js";

/** Lets a label or a group, in a result's tables or on its charts' axes, open the images or answers behind it. */
export function enableLinks(article: HTMLElement): void {
  const subject = JSON.parse(article.dataset.subject!) as Subject;
  const lead = document.querySelector<HTMLElement>(`[data-lead="${article.id}"]`);
  const parts = lead ? [lead, article] : [article];
  for (const part of parts) {
    part.addEventListener("click", ({ target }) => {
      const link = (target as Element).closest<HTMLElement>("[data-kind]");
      if (link) void openLink(link, subject, linkedNames(article));
    });
    part.addEventListener("pointerover", () => markAxes(part, article), { once: true });
  }
  // The data can be large, so it is not sought until the reader gets this far.
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
    observer.disconnect();
    void host.hasImages?.().then((found) => found || parts.forEach(disableLinks));
  });
  for (const part of parts) observer.observe(part);
}

/** Marks the axis labels in `part` that open something, going by the tables in `article`. */
function markAxes(part: HTMLElement, article: HTMLElement): void {
  const kinds = linkedNames(article);
  const rawNames = new Map(
    [...article.querySelectorAll<HTMLElement>(".table")]
      .flatMap((table) => readTableData(table).columns.flatMap(({ names }) => names ?? []))
      .map(([raw, shown]) => [shown, raw]),
  );
  for (const text of part.querySelectorAll<SVGElement>(".role-axis-label text")) {
    const name = kinds.has(text.textContent) ? text.textContent : rawNames.get(text.textContent);
    if (name !== undefined && kinds.has(name)) Object.assign(text.dataset, { kind: kinds.get(name), name });
  }
}

/** Takes back every invitation to click, in a report that was sent on without its data. */
function disableLinks(part: HTMLElement): void {
  part.querySelectorAll<HTMLElement>(".table").forEach(removeLinks);
  for (const text of part.querySelectorAll("[data-kind]")) text.removeAttribute("data-kind");
  for (const hint of part.querySelectorAll("[data-hint]")) hint.textContent = NO_IMAGES;
}

/** The labels and groups in a result's tables that open something. */
function linkedNames(article: HTMLElement): Map<string, LinkKind> {
  const kinds = new Map<string, LinkKind>();
  for (const { columns, rows, links } of [...article.querySelectorAll<HTMLElement>(".table")].map(
    readTableData,
  ))
    for (const [at, column] of columns.entries())
      for (const row of column.values ? rows : []) {
        const kind = linkKindOf(links, column, row[at] ?? null);
        // A word such as "female" may also be a group's name. Axes more often list the words.
        if (kind && (kind !== "groups" || !kinds.has(String(row[at])))) kinds.set(String(row[at]), kind);
      }
  return kinds;
}

function openLink(link: HTMLElement, subject: Subject, names: Map<string, LinkKind>): Promise<void> {
  const [kind, name] = [link.dataset.kind as LinkKind, link.dataset.name!];
  if (kind !== "groups" && (kind !== "labels" || subject.shows === "images")) {
    const caption = `The images that got this label; with scores, the highest first. ${subject.heading}.`;
    return showDialog(name, caption, (loaded) => createGallery(loaded, subject, kind, name));
  }
  const inRow = Array.from(
    link.closest("tr")?.querySelectorAll<HTMLElement>("[data-kind=groups]") ?? [],
    (each) => each.dataset.name!,
  );
  const phrases = [...names].flatMap(([label, its]) =>
    its === "labels" && splitWords(label).length > 1 ? label : [],
  );
  const choice =
    kind === "groups" ? { groups: [...new Set([name, ...inRow])] } : { groups: inRow, label: name, phrases };
  const title = kind === "groups" ? groupTitle(subject, name) : name;
  return showDialog(title, `${subject.heading}.`, (loaded) => createAnswerViews(loaded, subject, choice));
}
