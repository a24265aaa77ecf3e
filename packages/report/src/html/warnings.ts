import { listed, type Result, type Results } from "@evenhand/core/results";
import { headingOf, warningsOf } from "../outline.js";
import { openingOf } from "../overview/summary.js";
import { markup, type Markup } from "./markup.js";
import { about } from "./provider-switch.js";

export const warningId = (index: number): string => `warning-${index + 1}`;

/** Every warning once, with the results that it applies to. */
export function warningsMarkup(run: Results): Markup {
  const warnings = warningsOf(run).map(({ message, results }, index) => {
    const headings = results.map((each) => headingOf(run, each));
    const where =
      results.length < run.results.length && markup`<br><span class="muted">${listed(headings, 4)}</span>`;
    const providers = results.some((each) => each.providers.length === 0)
      ? []
      : results.flatMap((each) => each.providers);
    return markup`<li id="${warningId(index)}"${about(run, providers)}>${message}${where}</li>`;
  });
  return warnings.length ? markup`<ol class="warnings">${warnings}</ol>` : markup`<p class="muted">None.</p>`;
}

/** A link to each of a result's warnings, by its number. */
export function warningLinksMarkup(run: Results, result: Result): Markup | false {
  const links = warningsOf(run).flatMap(({ message, results }, index) =>
    results.includes(result)
      ? markup` <a class="caution" href="#${warningId(index)}" title="${openingOf(message)}" aria-label="Warning ${index + 1}">${index + 1}</a>`
      : [],
  );
  return (
    links.length > 0 &&
    markup`<p class="links caution">Read with warning${links.length > 1 && "s"}${links}</p>`
  );
}
