import { counted } from "../contract/text.js";
import { columnOfRows } from "./column.js";
import type { Frame, ReadContext } from "./grid.js";

/** Under these of its column names, Qualtrics writes the name again in words. */
const QUALTRICS_NAME = /^(ResponseId|StartDate|RecordedDate)$/i;

/** The table without the rows of question wording and import ids that survey tools put under the header. */
export function withoutSurveyHeaders(frame: Frame, { notes }: ReadContext): Frame {
  const extra = countSurveyHeaders(frame);
  if (extra === 0) return frame;
  notes.push(`Skipped ${counted(extra, "further header row")} of a survey's export.`);
  const rows = Int32Array.from({ length: frame.size - extra }, (_, row) => row + extra);
  return {
    ...frame,
    size: rows.length,
    column: (at) => columnOfRows(frame.column(at), rows),
    lineOf: (row) => frame.lineOf(row + extra),
  };
}

function countSurveyHeaders({ header, size, column }: Frame): number {
  if (size === 0) return 0;
  const cell = (at: number, row: number) => (at >= 0 && row < size ? column(at).cell(row) : undefined);
  // The first column may be row numbers that another program added.
  const first = header.findIndex((name) => name !== "");
  const isImportIds = (row: number) => cell(first, row)?.startsWith('{"ImportId"');
  if (isImportIds(1)) return 2;
  const named = header.findIndex((name) => QUALTRICS_NAME.test(name));
  const isQualtrics = /^(Response ID|Start Date|Recorded Date)$/i.test(cell(named, 0) ?? "");
  const isSurveyMonkey = header.includes("Collector ID") && cell(header.indexOf("Respondent ID"), 0) === "";
  return isImportIds(0) || isQualtrics || isSurveyMonkey ? 1 : 0;
}
