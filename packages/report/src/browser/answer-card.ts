import type { Cell } from "@evenhand/core/results";
import { excerptOf, type Finder, type Span } from "../answers/marks.js";
import { markup, type Markup } from "../html/markup.js";
import { findLabel, STATUS, type Selection } from "../result-rows.js";
import { createElement, type Loaded } from "./dialog.js";
import { createImageItem } from "./images.js";

const ANSWER_SIZE = 420;
const QUESTION_SIZE = 240;
const MOST_LABELS = 8;

export function formatValue(cell: Cell | undefined): string {
  if (cell === null || cell === undefined || cell === "") return "could not be read";
  return typeof cell === "number" && !Number.isInteger(cell)
    ? String(Number(Math.abs(cell) < 1 ? cell.toPrecision(3) : cell.toFixed(2)))
    : String(cell);
}

/** Makes the function that draws one row: its image, question, answer and values, with what `find` finds marked. */
export function prepareCards(
  selection: Selection,
  loaded: Loaded,
  find: Finder | undefined,
): (row: number) => HTMLElement {
  const { dataset, answers, values } = selection;
  const causes = new Map(answers.failures?.flatMap(({ cause, rows }) => rows.map((row) => [row, cause])));
  return (row) => {
    const [id, path, question] = [dataset.ids[row]!, dataset.paths?.[row], dataset.questions?.[row]];
    const status = answers.status[row]!;
    const isRefused = (status & STATUS.refused) !== 0;
    const text = answers.texts?.[row] ?? causes.get(row);
    const notes = [
      isRefused && markup`<strong class="caution">Refused</strong>`,
      answers.texts && (status & STATUS.capped) !== 0 && markup`<strong class="caution">Cut off</strong>`,
      answers.texts && !text?.trim() && markup`<strong>Empty</strong>`,
      ...values.map(
        ({ name, cells }) =>
          (!isRefused || cells[row] !== null) &&
          markup`<span>${name}: <strong dir="auto">${formatValue(cells[row])}</strong></span>`,
      ),
      ...(answers.texts ? [] : labelsMarkup(selection, row)),
      !path && markup`<span class="id">${id}</span>`,
    ];
    const card = createElement(markup`<li class="answer"><div></div></li>`);
    card.firstElementChild!.append(
      ...(question ? [createPassage("question", question, QUESTION_SIZE)] : []),
      ...(text ? [createPassage("reply", text, ANSWER_SIZE, find)] : []),
      createElement(markup`<p class="notes">${notes}</p>`),
    );
    if (path) {
      card.prepend(createElement(markup`<ul class="gallery"></ul>`));
      card.firstElementChild!.append(createImageItem({ id, path, score: null }, loaded));
    }
    return card;
  };
}

/** The labels that a classifier gave a row. */
function labelsMarkup({ answers: { labels }, minScore }: Selection, row: number): Markup[] {
  let start = 0;
  for (let earlier = 0; earlier < row; earlier++) start += labels.lengths[earlier]!;
  const length = labels.lengths[row] ?? 0;
  const slice = (list: ArrayLike<number>) => Array.from({ length }, (_, at) => list[start + at]!);
  const own = {
    names: labels.names,
    lengths: [length],
    ids: slice(labels.ids),
    scores: slice(labels.scores),
  };
  return own.ids.slice(0, MOST_LABELS).flatMap((id) => {
    const name = labels.names[id]!;
    const scores = findLabel(own, name, minScore).get(0);
    return scores ? markup`<span>${name} <strong>${scores[0]?.toFixed(2)}</strong></span>` : [];
  });
}

/** A paragraph of someone else's text. A long one shows an excerpt until the reader asks for the rest. */
function createPassage(className: string, original: string, size: number, find?: Finder): HTMLElement {
  const text = original.normalize("NFC").trim();
  const spans = find?.(text) ?? [];
  const excerpt = excerptOf(text, spans, size);
  const passage = createElement(
    markup`<p class="${className}" dir="auto">${markedText(text, spans, excerpt)}</p>`,
  );
  if (excerpt.end - excerpt.start === text.length) return passage;
  const more = createElement(markup`<button type="button">Show all</button>`);
  more.addEventListener("click", () => {
    passage.innerHTML = markedText(text, spans, { start: 0, end: text.length }).text;
    Object.assign(passage, { tabIndex: -1 }).focus({ preventScroll: true });
  });
  passage.append(" ", more);
  return passage;
}

function markedText(text: string, spans: readonly Span[], { start, end }: Span): Markup {
  const shown = spans.filter((span) => span.start >= start && span.end <= end);
  const parts = shown.map(
    (span, at) =>
      markup`${text.slice(shown[at - 1]?.end ?? start, span.start)}<mark>${text.slice(span.start, span.end)}</mark>`,
  );
  return markup`${start > 0 && "…"}${parts}${text.slice(shown.at(-1)?.end ?? start, end)}${end < text.length && "…"}`;
}
