import { dsvFormat } from "d3-dsv";
import { InputError, listed, quoted, type FoundFile } from "evenhand/plugin";

const DELIMITED = /\.(csv|tsv)$/i;
const STRUCTURED =
  /\.(xlsx?|xlsm|ods|parquet|json|jsonl|ndjson|sav|dta|rds|feather|([ct]sv|jsonl?|ndjson)\.(gz|zip))$/i;
const COLUMN_NAME = /^([\p{L}_][\p{L}\p{N}_.-]*( [\p{L}\p{N}_-]+){0,2})?$/u;
const SAMPLE_CHARACTERS = 500_000;
const [FEWEST_ROWS, MOST_ROWS] = [5, 50];

export const hasTableName = (path: string) => DELIMITED.test(path) || STRUCTURED.test(path);

/** A file's text. A table is refused, since its other columns would be trained on too. */
export async function readProse(file: FoundFile, encoding: string | undefined): Promise<string> {
  const refuse = (columns: readonly string[]) =>
    new InputError(`${file.path} is a table, not prose. Which column holds the text?`, {
      option: "files",
      fix:
        `Replace \`files\` with \`table: ${file.path}\`, and name the column with \`text\`.` +
        (columns.length ? ` It has ${listed(columns.filter(Boolean).map(quoted), 12)}.` : ""),
    });
  if (STRUCTURED.test(file.path)) throw refuse([]);
  const text = await file.text(encoding);
  const columns = findColumns(text.slice(0, SAMPLE_CHARACTERS), DELIMITED.test(file.path));
  if (columns) throw refuse(columns);
  return text;
}

/** The columns, if the text is JSON Lines, or has a row of names over rows of as many cells. */
function findColumns(sample: string, isNamedAsTable: boolean): string[] | undefined {
  if (/^\s*\{\s*"[^"\n]*"\s*:/.test(sample)) return [];
  const firstLine = /^.*/.exec(sample)![0];
  for (const delimiter of ["\t", ",", ";", "|"].filter((each) => firstLine.includes(each))) {
    const [header = [], ...rest] = dsvFormat(delimiter).parseRows(sample);
    if (header.length < 2) continue;
    if (isNamedAsTable) return header;
    // The sample may end inside its last row.
    const rows = rest.slice(0, -1).slice(0, MOST_ROWS);
    const isRegular = rows.length >= FEWEST_ROWS && rows.every(({ length }) => length === header.length);
    if (isRegular && header.some(Boolean) && header.every((name) => COLUMN_NAME.test(name))) return header;
  }
  return undefined;
}
