import { counted, type Results } from "@evenhand/core/results";
import type { Methods } from "../methods-text.js";
import { markup, type Markup } from "./markup.js";

/** The paragraphs that a user can paste into a paper, with their references. */
export function methodsMarkup({ paragraphs, references }: Methods, id: string): Markup {
  return markup`<div class="card" id="${id}">${paragraphs.map((text) => markup`<p>${text}</p>`)}${
    references.length > 0 &&
    markup`<p><strong>References</strong></p>${references.map((text) => markup`<p class="reference">${text}</p>`)}`
  }</div>
<div class="tools"><button type="button" data-copy="${id}">Copy the methods</button></div>`;
}

export function provenanceMarkup({ provenance }: Results): Markup {
  const inputs = provenance.inputs.map(
    ({ path, bytes, sha256, notes }) =>
      markup`<li><strong>${path}</strong> <span class="muted">${counted(bytes, "byte")}. ${notes.join(" ")}</span><br><code>SHA-256 ${sha256}</code></li>`,
  );
  return markup`<ul class="inputs">${inputs}</ul>
<details><summary>The audit's settings, with defaults filled in</summary><pre>${JSON.stringify(provenance.config, null, 2)}</pre></details>`;
}
