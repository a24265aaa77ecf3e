import { counted, type Results } from "@evenhand/core/results";
import { runMethods } from "../methods-text.js";
import { markup, type Markup } from "./markup.js";

/** The paragraphs that a user can paste into a paper, with their references. */
export function methodsMarkup(run: Results): Markup {
  const { paragraphs, references } = runMethods(run);
  return markup`<div class="card" id="methods-text">${paragraphs.map((text) => markup`<p>${text}</p>`)}${
    references.length > 0 &&
    markup`<h3>References</h3>${references.map((text) => markup`<p class="reference">${text}</p>`)}`
  }</div>
<div class="tools"><button type="button" data-copy="methods-text">Copy the methods</button></div>`;
}

export function provenanceMarkup({ provenance }: Results): Markup {
  const inputs = provenance.inputs.map(
    ({ path, bytes, sha256, notes }) =>
      markup`<li><strong>${path}</strong> <span class="muted">${counted(bytes, "byte")}. ${notes.join(" ")}</span><br><code>SHA-256 ${sha256}</code></li>`,
  );
  return markup`<ul class="inputs">${inputs}</ul>
<details><summary>The audit's settings, with defaults filled in</summary><pre>${JSON.stringify(provenance.config, null, 2)}</pre></details>`;
}
