/** Keeps what is about single images out of the reports, which are made to be passed on. */
import type { Chart, Column, ImageData, Result, Results, ResultTable } from "@evenhand/core/results";

/** The ids that an audit's `exclude` and `where` list, and the columns that they are in. */
interface FilteredIds {
  ids: Set<string>;
  columns: Set<string>;
}

const MASK = "[hidden]";
const QUOTED = /"(?:[^"\\]|\\.)*"/g;
const SEPARATOR = /[\s"',;|()[\]]/;
const PUNCTUATION = /[\s"',;|()[\].:!?/\\]/;
/** A word or path, without the punctuation that follows it. */
const TOKEN = /[^\s"',;|()[\]]*[^\s"',;|()[\].:!?]/g;
const IMAGE_FILE = /[^*}]\.(jpe?g|png|gif|webp|avif|tiff?|bmp|heic)(\?.*)?$/i;
const ID_COLUMN = /^(id|image|path|image[ _]?(id|path|url))$/i;
/** A question's id that starts with its row's number, as "1" and "3/Emily/2" do. It names nobody. */
const ROW_NUMBER = /^\d{1,6}(\/|$)/;
/** Where a message starts to quote ids, which may be in no dataset. */
const BEFORE_IDS = /(?<!["`])\bids?\b(?!["`])|\bimage(?= ")/i;

/** Whether an image's name, unlike `12` or `hat`, cannot be taken for a count or a word. */
const isDistinctive = (name: string) =>
  /^\d{7,}$|[/\\_]/.test(name) || (/\p{L}/u.test(name) && /\d|\.\w/.test(name));

const stemOf = (path: string) => path.replace(/^.*[/\\]/, "").replace(/\..*/, "");

/** Whether a table has a row for each image. If the table does not declare it, a column of ids decides. */
export function isPerImage({ coverage }: Results, { datasets }: Result, table: ResultTable): boolean {
  return (
    table.perImage ??
    (coverage.some(({ dataset }) => datasets.includes(dataset)) &&
      table.columns.some(({ name, type }) => type === "string" && ID_COLUMN.test(name)))
  );
}

/** Records where the results name their images, so that a report can be drawn from the results alone. */
export function markImageDetails(
  run: Results,
  { datasets }: Pick<ImageData<ArrayLike<number>>, "datasets">,
): Results {
  const texts = new Set<string>();
  mapText(run, (text) => (texts.add(text), text));
  const candidates = new Set<string>(texts);
  const quotes = new Set<string>();
  for (const text of texts) {
    // Most texts are labels of one word, which hold no other name.
    if (!PUNCTUATION.test(text)) continue;
    for (const token of text.match(TOKEN) ?? []) candidates.add(token).add(stemOf(token));
    for (const quote of text.match(QUOTED) ?? []) quotes.add(quote.slice(1, -1));
  }
  let allText: string | undefined;
  const occurs = (name: string) =>
    candidates.has(name) ||
    quotes.has(name) ||
    (SEPARATOR.test(name) &&
      name.match(TOKEN)?.every((token) => candidates.has(token)) &&
      (allText ??= [...texts].join("\n")).includes(name));
  const names = new Set<string>();
  for (const { ids, paths, questions, answers } of datasets) {
    const isText = !paths && (questions !== undefined || answers.some(({ texts }) => texts));
    for (const id of ids) if (id && occurs(id) && !(isText && ROW_NUMBER.test(id))) names.add(id);
    for (const path of paths ?? []) if (path && occurs(path)) names.add(path);
  }
  if (names.size === 0) return run;

  // An id may also be the name of a group, a label or a part of the audit, which the report must show.
  const otherNames = [
    ...datasets.flatMap(({ groups, answers }) => [
      ...groups.flatMap(({ levels }) => levels),
      ...answers.flatMap(({ labels }) => labels.names),
    ]),
    ...run.results.flatMap(({ metric, providers, datasets, tables }) =>
      [metric, providers, datasets, Object.keys(tables)].flat(),
    ),
  ];
  for (const name of otherNames) names.delete(name);

  const isName = (cell: unknown) =>
    typeof cell === "string" && names.has(cell) && (isDistinctive(cell) || Number.isNaN(Number(cell)));
  const listsImages = ({ rows }: ResultTable, { name }: Column) =>
    rows.length > 0 && rows.every((row) => isName(row[name]));
  const undeclared = new Set(
    run.results.flatMap((result) =>
      Object.values(result.tables).filter(
        (table) =>
          !(table.perImage !== undefined || isPerImage(run, result, table)) &&
          table.columns.some((column) => listsImages(table, column)),
      ),
    ),
  );
  if (undeclared.size) {
    const mark = (table: ResultTable) => (undeclared.has(table) ? { ...table, perImage: true } : table);
    // The names that only those tables hold need no record.
    return markImageDetails(
      { ...run, results: run.results.map((each) => mapTables(each, mark)) },
      { datasets },
    );
  }
  const imageNames = [...names].filter(
    (name) => isDistinctive(name) || quotes.has(name) || SEPARATOR.test(name),
  );
  return imageNames.length ? { ...run, imageNames: imageNames.sort() } : run;
}

/** The results with no image's id or path in their text, and no chart of a table of single images. */
export function withoutImageDetails(run: Results): Results {
  const { config, ...filtered } = withoutFilteredIds(run.provenance.config ?? {});
  const configMasked = { ...run, provenance: { ...run.provenance, config } };
  const masked =
    run.coverage.length || filtered.ids.size ? withMaskedNames(configMasked, filtered) : configMasked;
  const results = masked.results.map((result) => {
    const hidden = Object.entries(result.tables).filter(([, table]) => isPerImage(run, result, table));
    const drawsHidden = (chart: Chart) =>
      hidden.some(([name]) => JSON.stringify(chart).includes(`"name":${JSON.stringify(name)}`));
    return {
      ...result,
      charts: result.charts.filter((chart) => !drawsHidden(chart)),
      headlines: result.headlines?.filter(({ table }) => !hidden.some(([name]) => name === table)),
    };
  });
  return { ...masked, results };
}

function withMaskedNames(run: Results, filtered: FilteredIds): Results {
  const names = new Set([...(run.imageNames ?? []), ...filtered.ids]);
  const phrases = [...names].filter((name) => SEPARATOR.test(name)).sort((a, b) => b.length - a.length);
  const isName = (token: string) =>
    IMAGE_FILE.test(token) || [token, stemOf(token)].some((name) => names.has(name) && isDistinctive(name));
  const mask = (text: string, isMessage: boolean) => {
    const idsFrom = isMessage ? text.search(BEFORE_IDS) : -1;
    // The methods list a filter's ids after their column, as in "with id 12 or 13".
    let inList = false;
    const maskToken = (token: string) => {
      const isListed = inList && filtered.ids.has(token);
      inList = isListed || filtered.columns.has(token) || (inList && /^(and|or|other|than)$/.test(token));
      return isListed || isName(token) ? MASK : token;
    };
    return phrases
      .reduce(
        (rest, phrase) => rest.replaceAll(phrase, MASK),
        text.replace(QUOTED, (quote, at: number) =>
          names.has(quote.slice(1, -1)) || (idsFrom >= 0 && at > idsFrom) ? MASK : quote,
        ),
      )
      .replace(TOKEN, maskToken);
  };
  const masked = new Map<string, string>();
  return mapText(run, (text, isMessage) => {
    if (isMessage) return mask(text, true);
    // With no known names, only a file's name can need masking.
    if (names.size === 0 && !text.includes(".")) return text;
    return masked.get(text) ?? masked.set(text, mask(text, false)).get(text)!;
  });
}

/** Takes the ids out of the settings' filters. A comparison's settings hold those of two audits. */
function withoutFilteredIds(
  settings: Record<string, unknown>,
): FilteredIds & { config: Record<string, unknown> } {
  const [ids, columns] = [new Set<string>(), new Set(["id"])];
  const json = JSON.stringify(settings, (key, value: unknown) => {
    if ((key === "id" || key === "image") && typeof value === "string") columns.add(value);
    return value;
  });
  const config = JSON.parse(json, (key, value: unknown) => {
    if ((key !== "exclude" && key !== "where") || typeof value !== "object" || !value) return value;
    const filter = value as Record<string, unknown>;
    for (const column of Object.keys(filter).filter((name) => columns.has(name))) {
      for (const id of [filter[column]].flat()) if (id !== "") ids.add(String(id));
      filter[column] = MASK;
    }
    return filter;
  }) as Record<string, unknown>;
  return { config, ids, columns };
}

/** Changes all the free text that a report shows. A message is a warning, an error or a note on an input. */
function mapText(run: Results, change: (text: string, isMessage: boolean) => string): Results {
  const mapper = (isMessage: boolean) => {
    const map = <Value>(value: Value): Value => {
      if (typeof value === "string") return change(value, isMessage) as Value;
      if (Array.isArray(value)) return value.map(map) as Value;
      if (typeof value !== "object" || value === null) return value;
      return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, map(each)])) as Value;
    };
    return map;
  };
  const [text, message] = [mapper(false), mapper(true)];
  const mapRows = ({ columns, rows }: ResultTable) => {
    const names = columns.filter(({ type }) => type === "string").map(({ name }) => name);
    return rows.map((row) => (names.every((name) => text(row[name]) === row[name]) ? row : text(row)));
  };
  const { inputs, config } = run.provenance;
  return {
    ...run,
    provenance: {
      ...run.provenance,
      config: text(config),
      inputs: inputs.map((input) => ({ ...input, path: text(input.path), notes: message(input.notes) })),
    },
    coverage: run.coverage.map((each) => ({ ...each, error: message(each.error) })),
    names: text(run.names),
    gates: text(run.gates),
    results: run.results.map((result) => ({
      ...mapTables(result, (table) =>
        isPerImage(run, result, table)
          ? table
          : { ...table, description: text(table.description), rows: mapRows(table) },
      ),
      findings: text(result.findings),
      headlines: result.headlines?.map((each) => ({ ...text(each), table: each.table })),
      contrasts: result.contrasts?.map((each) => ({ ...each, title: text(each.title) })),
      methods: text(result.methods),
      sources: result.sources && { ...result.sources, descriptions: text(result.sources.descriptions) },
      charts: text(result.charts),
      warnings: message(result.warnings),
      error: message(result.error),
    })),
  };
}

function mapTables(result: Result, change: (table: ResultTable) => ResultTable): Result {
  const tables = Object.entries(result.tables).map(([name, table]) => [name, change(table)] as const);
  return { ...result, tables: Object.fromEntries(tables) };
}
