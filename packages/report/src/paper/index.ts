/** The files of `evenhand report --paper`. They are kept out of the package's index, since they need sharp. */
import type { Results } from "@evenhand/core/results";
import { runMethods } from "../methods-text.js";
import { headingOf } from "../outline.js";
import { withoutImageDetails } from "../privacy.js";
import { toBibtex } from "./bibtex.js";
import { listFigures, listTables } from "./contents.js";
import { drawFigure, toPng } from "./figure.js";
import { toLatex, toLatexDocument } from "./latex.js";
import { toMethodsMarkdown } from "./methods.js";
import { toWorkbook } from "./workbook.js";

export interface Paper {
  files: Map<string, string | Uint8Array>;
  figures: number;
  tables: number;
  /** What was left out and why, in sentences. */
  omissions: string[];
}

export async function renderPaper(results: Results): Promise<Paper> {
  const masked = withoutImageDetails(results);
  const run = { ...masked, results: masked.results.filter(({ status }) => status === "ok") };
  const { tables, omissions } = listTables(run);
  for (const result of masked.results)
    if (result.status !== "ok") omissions.push(`"${headingOf(run, result)}" is left out, since it failed.`);

  const files: Paper["files"] = new Map();
  const drawn = [];
  for (const figure of listFigures(run)) {
    try {
      const each = await drawFigure(figure);
      files.set(`${each.stem}.png`, await toPng(each.svg)).set(`${each.stem}.svg`, each.svg);
      drawn.push(each);
    } catch (error) {
      omissions.push(
        `The figure "${figure.title}" is left out, since it could not be drawn: ${(error as Error).message}`,
      );
    }
  }
  for (const table of tables) files.set(`${table.stem}.tex`, toLatex(table));
  const { references } = runMethods(run);
  files.set("tables.xlsx", await toWorkbook(run, tables));
  files.set("methods.md", toMethodsMarkdown(run));
  files.set("references.bib", toBibtex(references));
  files.set("proof.tex", toLatexDocument(drawn, tables, references.length > 0));
  return { files, figures: drawn.length, tables: tables.length, omissions };
}
