import { counted, grouped, listed, type Results } from "@evenhand/core/results";
import { nounOf, providerTitle } from "../outline.js";
import { markup, type Markup } from "./markup.js";

/** The paragraphs that a user can paste into a paper, with their references. */
export function methodsMarkup(run: Results): Markup {
  const paragraphs = [
    overview(run),
    ...run.provenance.providers.flatMap(collectionOf),
    ...new Set(run.results.flatMap(({ methods }) => methods || [])),
  ];
  const references = [...new Set(run.results.flatMap((result) => result.references ?? []))].sort();
  return markup`<div class="card" id="methods-text">${paragraphs.map((text) => markup`<p>${text}</p>`)}${
    references.length > 0 &&
    markup`<h3>References</h3>${references.map((text) => markup`<p class="reference">${text}</p>`)}`
  }</div>
<div class="tools"><button type="button" data-copy="methods-text">Copy the methods</button></div>`;
}

function overview(run: Results): string {
  const { version, seed, providers } = run.provenance;
  const sources = providers.map(({ name, saved, models }) => {
    const own = run.coverage.filter(({ provider }) => provider === name);
    const answered = own.reduce((sum, each) => sum + each.answered, 0);
    const details = [
      answered > 0 && describeAnswers(answered, nounOf(own), saved),
      models.length > 0 && `model ${listed(models, 3)}`,
    ].filter(Boolean);
    return providerTitle(run, name) + (details.length ? ` (${details.join("; ")})` : "");
  });
  const what = sources.length ? `audited ${listed(sources)}` : "ran the analyses";
  const groups = run.coverage.some((each) => each.groups.length)
    ? ` Group membership came from the dataset, and was never inferred from ${nounOf(run.coverage) === "image" ? "an image" : "what was asked or answered"}.`
    : "";
  return `We ${what} with Evenhand ${version}, using seed ${seed}.${groups}`;
}

function describeAnswers(count: number, noun: string, saved: boolean): string {
  if (!saved) return counted(count, noun);
  return noun === "answer" ? counted(count, "saved answer") : `saved answers for ${counted(count, noun)}`;
}

/** How, when and with what images a provider was asked. */
function collectionOf({
  title,
  methods,
  collected,
  images,
}: Results["provenance"]["providers"][number]): string[] {
  const changes =
    images &&
    [
      images.turned && `turned ${grouped(images.turned)} upright`,
      images.shrunk && `shrank ${grouped(images.shrunk)}`,
      images.converted && `converted ${grouped(images.converted)} from another format or colour profile`,
    ].filter((change) => change !== 0);
  const sentences = [
    methods,
    collected &&
      `We collected ${title}'s answers ${collected.first === collected.last ? `on ${collected.first}` : `between ${collected.first} and ${collected.last}`}.`,
    images &&
      `Every image was given to it upright, in sRGB, and at most ${grouped(images.maxSide)} pixels on its longer side` +
        `${changes?.length ? `; for this we ${listed(changes)}` : ""}.`,
  ].filter(Boolean);
  return sentences.length ? [sentences.join(" ")] : [];
}

export function provenanceMarkup({ provenance }: Results): Markup {
  const inputs = provenance.inputs.map(
    ({ path, bytes, sha256, notes }) =>
      markup`<li><strong>${path}</strong> <span class="muted">${counted(bytes, "byte")}. ${notes.join(" ")}</span><br><code>SHA-256 ${sha256}</code></li>`,
  );
  return markup`<ul class="inputs">${inputs}</ul>
<details><summary>The audit's settings, with defaults filled in</summary><pre>${JSON.stringify(provenance.config, null, 2)}</pre></details>`;
}
