/** The files of `evenhand report --paper`. They are kept out of the package's index, since they need sharp. */
import { listed, type Results } from "@evenhand/core/results";
import { runMethods } from "../methods-text.js";
import { headingOf } from "../outline.js";
import { withoutImageDetails } from "../privacy.js";
import { toBibtex } from "./bibtex.js";
import { listFigures, listTables } from "./contents.js";
import { drawFigure, toPng } from "./figure.js";
import { toLatex, toLatexDocument } from "./latex.js";
import { needsUnicodeFont } from "./latex-text.js";
import { toMethodsMarkdown } from "./methods.js";
import { toWorkbook } from "./workbook.js";

export interface Paper {
  files: Map<string, string | Uint8Array>;
  figures: number;
  tables: number;
  /** What was left out, and what needs the author's care, in sentences. */
  warnings: string[];
}

export async function renderPaper(results: Results): Promise<Paper> {
  const masked = withoutImageDetails(results);
  const run = { ...masked, results: masked.results.filter(({ status }) => status === "ok") };
  const { tables, omissions: warnings } = listTables(run);
  for (const result of masked.results)
    if (result.status !== "ok") warnings.push(`"${headingOf(run, result)}" is left out, since it failed.`);

  const files: Paper["files"] = new Map();
  const drawn = [];
  for (const figure of listFigures(run)) {
    try {
      const each = await drawFigure(figure);
      files.set(`${each.stem}.png`, await toPng(each.svg)).set(`${each.stem}.svg`, each.svg);
      drawn.push(each);
    } catch (error) {
      warnings.push(
        `The figure "${figure.title}" is left out, since it could not be drawn: ${(error as Error).message}`,
      );
    }
  }
  for (const table of tables) files.set(`${table.stem}.tex`, toLatex(table));
  const { references } = runMethods(run);
  files.set("tables.xlsx", await toWorkbook(run, tables));
  files.set("methods.md", toMethodsMarkdown(run));
  files.set("references.bib", toBibtex(references));
  const nonLatin = [...files].flatMap(([name, content]) =>
    /\.(tex|bib)$/.test(name) && needsUnicodeFont(content as string) ? name : [],
  );
  if (nonLatin.length)
    warnings.push(
      `pdfLaTeX cannot print some characters in ${listed(nonLatin, 3)}. Use XeLaTeX or LuaLaTeX, with a font that has them.`,
    );
  files.set("proof.tex", toLatexDocument(drawn, tables, references.length > 0));
  return { files, figures: drawn.length, tables: tables.length, warnings };
}
