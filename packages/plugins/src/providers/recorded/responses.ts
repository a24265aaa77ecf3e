import {
  counted,
  InputError,
  listed,
  quoted,
  type Annotation,
  type Answer,
  type Files,
  type FoundFile,
  type ImageCapability,
  type ProviderSetup,
} from "evenhand/plugin";
import { IMAGE_CAPABILITIES } from "../../shared/providers/features.js";
import { looseMatchNote } from "./ids.js";
import { matchNames } from "./match.js";
import type { Saved } from "./saved.js";
import { findResponses, type SavedResponse } from "./shapes.js";

export interface ResponseOptions {
  file: string;
  encoding?: string;
  match?: "name" | "exact" | "order";
  features?: ImageCapability[];
}

type Found = SavedResponse & { file: string; unreadable?: boolean };

/** Vendors' own JSON, read by the code that reads their live answers. */
export async function readSavedResponses(
  options: ResponseOptions,
  files: Files,
  setup: ProviderSetup,
): Promise<Saved> {
  const source = options.file;
  const inFiles: Found[][] = [];
  for await (const file of files.each(source, [".json", ".jsonl", ".ndjson"]))
    inFiles.push(await readFile({ ...file, text: () => file.text(options.encoding) }));
  const found = inFiles.flat();
  const unreadable = found.filter((each) => each.unreadable);
  if (found.length === 0)
    throw new InputError(`${source} has no JSON files.`, {
      option: "file",
      fix: "Paths are relative to the audit file.",
    });
  const causes = unreadable.map(({ answer }) => ("error" in answer ? (answer.error as string) : ""));
  if (unreadable.length === found.length) throw new InputError(`${causes[0]}.`, { option: "file" });
  if (unreadable.length)
    setup.warn(`${source}: ${counted(unreadable.length, "file")} could not be read. ${listed(causes, 3)}.`);
  const vendors = [...new Set(found.flatMap(({ vendor }) => vendor ?? []))];
  if (vendors.length > 1) {
    throw new InputError(`${source} mixes responses of ${listed(vendors)}.`, {
      option: "file",
      fix: "Give each vendor a provider of its own, with a glob such as *.google.json.",
    });
  }

  const ids = options.match === "order" ? idsByOrder(inFiles, setup) : idsByName(inFiles, options, setup);
  const byId = new Map<string, Found[]>();
  found.forEach((each, at) => byId.set(ids[at]!, [...(byId.get(ids[at]!) ?? []), each]));
  const answers = new Map([...byId].map(([id, parts]) => [id, mergeResponses(id, parts)]));
  const answered = [...answers.values()].filter((answer): answer is Annotation => !("error" in answer));

  // Google does not say what it was asked for, so a feature counts as asked for if any image has some of it.
  const held = IMAGE_CAPABILITIES.filter((feature) => answered.some((answer) => answer[feature]?.length));
  const required = options.features ?? [held[0] ?? "labels"];
  const lacking = options.features?.find((feature) => !held.includes(feature));
  if (lacking) throw new InputError(`no response in ${source} has any ${lacking}.`, { option: "features" });
  const complete = answered.filter((answer) => required.every((feature) => answer[feature]));
  const capabilities =
    options.features ??
    IMAGE_CAPABILITIES.filter(
      (feature) =>
        required.includes(feature) || (held.includes(feature) && complete.every((answer) => answer[feature])),
    );
  for (const [id, answer] of answers) {
    if ("error" in answer) continue;
    const missing = required.find((feature) => !answer[feature]);
    const lists = Object.fromEntries(capabilities.map((feature) => [feature, answer[feature]]));
    answers.set(
      id,
      missing
        ? { error: `Its saved response was not asked for ${missing}` }
        : { ...lists, model: answer.model },
    );
  }
  return { source, answers, capabilities };
}

/** A file that cannot be read stands for a failed image, so that it cannot pass for one with no labels. */
async function readFile({ path: file, text }: FoundFile): Promise<Found[]> {
  const failed = (cause: string) => [{ file, unreadable: true, answer: { error: `${file} ${cause}` } }];
  let values: unknown;
  try {
    values = parse(await text());
  } catch {
    return failed("is not JSON, or is cut short");
  }
  const responses = findResponses(values);
  return responses.length
    ? responses.map((response) => ({ ...response, file }))
    : failed("holds no response of Google, Amazon or Azure");
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text
      .trim()
      .split(/\n+/)
      .map((line): unknown => JSON.parse(line));
  }
}

function idsByName(
  inFiles: Found[][],
  { file: source, match }: ResponseOptions,
  setup: ProviderSetup,
): string[] {
  const stem = ({ file }: Found) => file.replace(/\.(json|jsonl|ndjson)$/i, "");
  const options = inFiles.flatMap((responses) => {
    if (responses.length === 1) return [[responses[0]!.name ?? [], stem(responses[0]!)].flat()];
    if (responses.every(({ name }) => name !== undefined)) return responses.map(({ name }) => [name!]);
    throw new InputError(
      `the file has ${counted(responses.length, "response")}, and does not say which image each is for.`,
      {
        place: { file: responses[0]!.file },
        fix: "If they are in the order of the dataset's rows, set `match: order`.",
      },
    );
  });
  const matches = matchNames([...new Set(options.flat())], setup.images(), match === "exact");
  const respelt = new Map<string, string>();
  const ids = options.map((names) => {
    const name =
      names.find((each) => matches.get(each)?.loose === false) ?? names.find((each) => matches.has(each));
    // The host reports an unmatched name as an unknown id.
    if (name === undefined) return names.at(-1)!;
    const { id, loose } = matches.get(name)!;
    if (loose) respelt.set(id, name);
    return id;
  });
  if (respelt.size) setup.warn(looseMatchNote(source, respelt));
  return ids;
}

function idsByOrder(inFiles: Found[][], setup: ProviderSetup): string[] {
  const images = setup.images();
  const numbered = (file: string) => file.replace(/\d+/g, (digits) => digits.padStart(20, "0"));
  // "batch-10" comes after "batch-9".
  const ordered = inFiles.toSorted(([a], [b]) => (numbered(a!.file) < numbered(b!.file) ? -1 : 1)).flat();
  if (ordered.length !== images.length || ordered.some(({ unreadable }) => unreadable)) {
    const readable = ordered.filter(({ unreadable }) => !unreadable).length;
    throw new InputError(
      `there are ${counted(readable, "readable response")} for ${counted(images.length, "row")}, so they cannot be matched by order.`,
      {
        option: "match",
        fix: "The dataset must list exactly the images that were sent. If there are several, name one with `dataset`.",
      },
    );
  }
  setup.warn(
    `${setup.name}: responses were matched to images by order alone. If the dataset has been sorted since, every label is on the wrong image.`,
  );
  const ids = new Map(ordered.map((response, row) => [response, images[row]!.id]));
  return inFiles.flat().map((response) => ids.get(response)!);
}

/** An image may have one response for labels and another for faces, but not two for the same. */
function mergeResponses(id: string, parts: readonly Found[]): Answer {
  const failure = parts.find(({ answer }) => "error" in answer);
  if (failure || parts.length === 1) return (failure ?? parts[0]!).answer;
  const answers = parts.map(({ answer }) => answer as Annotation);
  const lists = IMAGE_CAPABILITIES.map((feature) => {
    const filled = answers.filter((answer) => answer[feature]?.length);
    if (new Set(filled.map((answer) => JSON.stringify(answer[feature]))).size <= 1)
      return [feature, (filled[0] ?? answers.find((answer) => answer[feature]))?.[feature]];
    throw new InputError(
      `${quoted(id)} has different ${feature} in ${listed([...new Set(parts.map(({ file }) => file))], 3)}.`,
      {
        option: "file",
        fix: "Keep one response per image.",
      },
    );
  });
  return { ...Object.fromEntries(lists), model: answers.find(({ model }) => model)?.model } as Annotation;
}
