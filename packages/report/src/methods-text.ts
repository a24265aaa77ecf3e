/** The methods as plain text that can go into a paper, for the page and for `methods.md`. */
import { counted, grouped, listed, type Result, type Results } from "@evenhand/core/results";
import { nounOf, providerTitle } from "./outline.js";

export interface Methods {
  paragraphs: string[];
  references: string[];
}

/** The whole run's methods, with each description, paragraph and reference once. */
export function runMethods(run: Results): Methods {
  const paths = run.provenance.inputs.map(({ path }) => path);
  const descriptions = new Set(run.results.flatMap(({ sources }) => sources?.descriptions ?? []));
  const collections = [...new Set(run.provenance.providers.flatMap(collectionOf))];
  const opening = [overview(run), ...descriptions];
  return {
    paragraphs: [
      ...(collections.length > 1
        ? [opening.join(" "), ...collections]
        : [[...opening, ...collections].join(" ")]),
      ...new Set(run.results.flatMap((result) => analysisOf(result) || [])),
    ].map((text) => withoutPaths(text, paths)),
    references: [...new Set(run.results.flatMap((result) => result.references ?? []))].sort(),
  };
}

/** A result's methods without the descriptions that open them. */
function analysisOf({ methods = "", sources }: Result): string {
  const opening = sources?.descriptions.join(" ") ?? "";
  return methods.startsWith(opening) ? methods.slice(opening.length).trim() : methods;
}

/** Older runs and other people's plugins name their files, whose paths mean nothing to a paper's reader. */
function withoutPaths(text: string, paths: readonly string[]): string {
  // A folder's bare name, such as "photos", may also be an ordinary word.
  const named = paths.filter((path) => /[./]/.test(path) && /\p{L}/u.test(path) && text.includes(path));
  return named
    .sort((a, b) => b.length - a.length)
    .reduce(
      (rest, path) =>
        rest.replaceAll(`"${path}"`, path).replaceAll(`the file ${path}`, path).replaceAll(path, "a file"),
      text,
    )
    .replace(/[^\s"(]*\{language\}(?:[^\s")]*\w)?/g, (token) =>
      /[./]/.test(token) ? "a file for each language" : token,
    );
}

/** Methods that stand alone for one result, with the steps whose tables it reads. They name no provider that those did not use. */
export function resultMethods(run: Results, result: Result): Methods {
  const results = [...run.results.filter(({ id }) => result.sources?.results.includes(id)), result];
  const providers = new Set(results.flatMap((result) => result.providers));
  const datasets = new Set(results.flatMap((result) => result.datasets));
  return runMethods({
    ...run,
    results,
    coverage: run.coverage.filter(
      ({ provider, dataset }) => providers.has(provider) && datasets.has(dataset),
    ),
    provenance: {
      ...run.provenance,
      providers: run.provenance.providers.filter(({ name }) => providers.has(name)),
    },
  });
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
  // A provider that is asked about no dataset's rows is asked for the vectors of words.
  const isVectors = run.coverage.length === 0;
  const what = sources.length
    ? `audited ${isVectors ? "embeddings from " : ""}${listed(sources)}`
    : "ran the analyses";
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
