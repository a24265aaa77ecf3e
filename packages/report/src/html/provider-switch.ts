import type { Results } from "@evenhand/core/results";
import { markup, type Markup } from "./markup.js";

/** The attribute by which the switch knows whom a part of the page is about. */
export function about({ provenance }: Results, providers: readonly string[]): Markup {
  return markup` data-providers="${providers.map((name) => provenance.providers.findIndex((each) => each.name === name)).join(" ")}"`;
}

export function switchMarkup({ provenance: { providers } }: Results): Markup | false {
  const choice = (value: string | number, title: string) =>
    markup`<label><input type="radio" name="provider" value="${value}" autocomplete="off"${value === "all" && markup` checked`}><span>${title}</span></label>`;
  return (
    providers.length > 1 &&
    markup`<div class="tools switch" role="radiogroup" aria-label="Provider"><b>Show</b>${choice("all", "All")}${providers.map(({ title }, at) => choice(at, title))}</div>`
  );
}
