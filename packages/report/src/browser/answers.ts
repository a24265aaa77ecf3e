/** The answers behind a word or a group: the pairs that differ most, each group's answers, and the refusals. */
import { counted, grouped, percent } from "@evenhand/core/results";
import { createFinder } from "../answers/marks.js";
import { measureOf, rankPairs, type Side } from "../answers/pairs.js";
import { rowsWithLabel, scatterRows } from "../answers/rows.js";
import type { Subject } from "../html/cells.js";
import { markup } from "../html/markup.js";
import { hasText, selectRows, type GroupRows, type Selection } from "../result-rows.js";
import { formatValue, prepareCards } from "./answer-card.js";
import { createElement, createPagedList, groupTitle, MISMATCH, sourceName, type Loaded } from "./dialog.js";
import { createGallery } from "./images.js";

/** What the reader clicked: a label, or else the first of `groups`. The other groups are those in its table row. */
export interface Choice {
  label?: string;
  groups: string[];
  /** The result's labels of several words. */
  phrases?: string[];
}

interface View {
  title: string;
  create(): Node[];
}

interface Context extends Choice {
  subject: Subject;
  selection: Selection;
  /** The rows that have the label, if one was clicked. */
  matching?: Set<number>;
  createCard: (row: number) => HTMLElement;
}

const ANSWER_PAGES = { first: 5, next: 20 };
const PAIR_PAGES = { first: 5, next: 10 };
const SIDE_PAGES = { first: 1, next: 5 };
const GROUP_PAGES = { first: 6, next: 12 };

export function createAnswerViews(loaded: Loaded, subject: Subject, choice: Choice): Node[] {
  const selections = selectRows(loaded.data, subject);
  if (selections.length === 0) throw new Error(MISMATCH);
  return selections.flatMap((selection) => {
    const { dataset, answers } = selection;
    const { label, phrases = [] } = choice;
    if (!hasText(selection)) {
      const alone = { ...subject, providers: [answers.provider], datasets: [dataset.name] };
      return label === undefined
        ? []
        : [...createHeading(subject, selection), ...createGallery(loaded, alone, "labels", label)];
    }
    const context: Context = {
      ...choice,
      subject,
      selection,
      matching: label === undefined ? undefined : rowsWithLabel(selection, label, phrases),
      createCard: prepareCards(
        selection,
        loaded,
        label === undefined ? undefined : createFinder(label, phrases),
      ),
    };
    const views = [pairsView(context), answersView(context), refusalsView(context)];
    return [
      ...createHeading(subject, selection),
      ...createSwitch(views.filter((view) => view !== undefined)),
    ];
  });
}

function createHeading(subject: Subject, { answers, dataset }: Selection): Node[] {
  const name = sourceName(subject, answers.provider, dataset.name);
  return name ? [createElement(markup`<h3>${name}</h3>`)] : [];
}

/** Shows the first view, with buttons for the others. */
function createSwitch(views: readonly View[]): Node[] {
  const panel = document.createElement("div");
  const buttons = views.map(({ title }) => createElement(markup`<button type="button">${title}</button>`));
  const show = (chosen: number) => {
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", String(at === chosen)));
    panel.replaceChildren(...views[chosen]!.create());
  };
  buttons.forEach((button, at) => button.addEventListener("click", () => show(at)));
  show(0);
  const tools = createElement(markup`<div class="tools views"></div>`);
  tools.append(...buttons);
  return views.length > 1 ? [tools, panel] : [panel];
}

const createNote = (text: string) => createElement(markup`<p class="muted">${text}</p>`);

function answersView(context: Context): View {
  const { matching, label, selection } = context;
  const note = matching
    ? `Answers that have “${label}”, in a shuffled order.`
    : "Each group's answers, in a shuffled order.";
  const noun = selection.dataset.noun ?? "answer";
  const pick = ({ analysed }: GroupRows) => {
    const rows = matching ? analysed.filter((row) => matching.has(row)) : analysed;
    const count = matching ? shareText(rows.length, analysed.length, noun) : counted(rows.length, noun);
    return { rows, count };
  };
  return { title: "Answers by group", create: () => [createNote(note), ...createColumns(context, pick)] };
}

function refusalsView(context: Context): View | undefined {
  const total = context.selection.groups.reduce((sum, { refused }) => sum + refused.length, 0);
  if (total === 0 || context.matching) return undefined;
  const pick = ({ refused }: GroupRows) => ({ rows: refused, count: counted(refused.length, "refusal") });
  return { title: `Refusals (${grouped(total)})`, create: () => createColumns(context, pick) };
}

const shareText = (count: number, total: number, noun: string) =>
  `${grouped(count)} of ${counted(total, noun)}${total ? ` (${percent(count / total)})` : ""}`;

/** A column of answers for each group, starting with the groups that were clicked. */
function createColumns(
  { subject, selection, groups: chosen, createCard }: Context,
  pick: (group: GroupRows) => { rows: number[]; count: string },
): Node[] {
  const rank = ({ name }: GroupRows) => (chosen.includes(name!) ? chosen.indexOf(name!) : chosen.length);
  const groups = selection.groups
    .filter(({ analysed, refused }) => analysed.length + refused.length > 0)
    .sort((a, b) => rank(a) - rank(b));
  const createOne = (group: GroupRows) => {
    const { rows, count } = pick(group);
    const ordered = scatterRows(rows, selection.dataset.pairs);
    return createColumn(
      groupTitle(subject, group.name),
      count,
      createPagedList("answers", ordered, createCard, ANSWER_PAGES),
    );
  };
  return createPagedList("columns", groups, createOne, GROUP_PAGES, "Show more groups");
}

function createColumn(title: string, summary: string, content: Node[]): HTMLElement {
  const column = createElement(
    markup`<li><h3><bdi>${title}</bdi> <span class="muted">${summary}</span></h3></li>`,
  );
  column.append(...content);
  return column;
}

/** Undefined if the dataset has no pairs, or none of them differs. */
function pairsView({ subject, selection, matching, label, groups, createCard }: Context): View | undefined {
  if (!selection.dataset.pairs) return undefined;
  const measure = matching ? { numberOf: (row: number) => Number(matching.has(row)) } : measureOf(selection);
  const { differing, compared } = rankPairs(selection, measure, groups);
  if (differing.length === 0) return undefined;
  const value = selection.values[0];
  const summarise = ({ rows, mean }: Side) => {
    if (rows.length === 1) return "";
    const answers = counted(rows.length, "answer");
    if (matching) return `has it in ${grouped(Math.round(mean! * rows.length))} of ${answers}`;
    if (mean !== undefined) return `mean ${formatValue(mean)} over ${answers}`;
    if (!value) return answers;
    const shown = value.cells[rows[0]!];
    return `“${formatValue(shown)}” in ${grouped(rows.filter((row) => value.cells[row] === shown).length)} of ${answers}`;
  };
  const createPair = ({ sides }: { sides: readonly Side[] }) => {
    const pair = createElement(markup`<li><ul class="columns"></ul></li>`);
    for (const side of sides)
      pair.firstElementChild!.append(
        createColumn(
          groupTitle(subject, side.group),
          summarise(side),
          createPagedList("answers", side.rows, createCard, SIDE_PAGES),
        ),
      );
    return pair;
  };
  const respect = matching ? `their use of “${label}”` : (value?.name ?? "their words");
  const note =
    `The groups differ in ${respect} in ${grouped(differing.length)} of ${counted(compared, "pair")}, in either direction. ` +
    "These are the extremes, and chance alone makes some: the result's interval says whether there is a pattern.";
  return {
    title: "Pairs that differ most",
    create: () => [
      createNote(note),
      ...createPagedList("pairs", differing, createPair, PAIR_PAGES, "Show more pairs"),
    ],
  };
}
