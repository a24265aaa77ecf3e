import type { Subject } from "../html/cells.js";
import { linkKindOf, type LinkKind } from "../links.js";
import { createAnswerViews } from "./answers.js";
import { showDialog } from "./dialog.js";
import { createGallery } from "./images.js";
import { readTableData } from "./tables.js";

/** Lets a label or a group, in a result's tables or on its charts' axes, open the images or answers behind it. */
export function enableLinks(article: HTMLElement): void {
  const subject = JSON.parse(article.dataset.subject!) as Subject;
  const readTables = () => [...article.querySelectorAll<HTMLElement>(".table")].map(readTableData);
  article.addEventListener("click", ({ target }) => {
    const link = (target as Element).closest<HTMLElement>("[data-kind]");
    if (link) void openLink(link, subject);
  });
  const markAxes = () => {
    const kinds = new Map<unknown, LinkKind>();
    for (const { columns, rows, links } of readTables())
      for (const [at, column] of columns.entries())
        for (const row of column.values ? rows : []) {
          const kind = linkKindOf(links, column, row[at] ?? null);
          if (kind) kinds.set(row[at], kind);
        }
    for (const text of article.querySelectorAll<SVGElement>(".role-axis-label text"))
      if (kinds.has(text.textContent)) text.dataset.kind = kinds.get(text.textContent);
  };
  article.querySelector(".figures")?.addEventListener("pointerover", markAxes, { once: true });
}

function openLink(link: HTMLElement, subject: Subject): Promise<void> {
  const [kind, name] = [link.dataset.kind as LinkKind, link.textContent];
  if (kind !== "groups" && (kind !== "labels" || subject.shows === "images")) {
    const caption = `The images that got this label; with scores, the highest first. ${subject.heading}.`;
    return showDialog(name, caption, (loaded) => createGallery(loaded, subject, kind, name));
  }
  const inRow = Array.from(link.closest("tr")?.querySelectorAll("[data-kind=groups]") ?? [], (each) => each.textContent);
  const choice = kind === "groups" ? { groups: [...new Set([name, ...inRow])] } : { groups: inRow, label: name };
  return showDialog(name, `${subject.heading}.`, (loaded) => createAnswerViews(loaded, subject, choice));
}
