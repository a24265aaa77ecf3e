import { basename } from "node:path";
import { hasRole } from "../engine/catalogue.js";
import { imageAudit, type Available, type Draft, type ImageSystem } from "./compose.js";
import type { Prompts } from "./prompts.js";
import {
  askSystemName,
  findColumn,
  pathFrom,
  pickColumn,
  pickGroup,
  pickId,
  pickTable,
  readColumns,
  without,
} from "./questions.js";

const SEPARATOR_NAMES: Record<string, string> = { "\n": "a line break", "\t": "a tab" };

export async function fromImageFolder(prompts: Prompts): Promise<Draft> {
  const images = await prompts.pickImageFolder(
    "Which folder holds the photos, with a subfolder for each group?",
  );
  const folder = prompts.folderBeside(images);
  const file = pathFrom(folder, images);
  const [columns, available] = await Promise.all([
    readColumns(prompts, folder, file),
    prompts.loadAvailable(folder),
  ]);
  if (columns.some(({ name, levels }) => name === "group" && levels && levels.length < 2))
    throw new Error(`${basename(images)} needs two or more subfolders of photos, one for each group.`);
  const system = await pickSystem(prompts, available, folder);
  return { folder, ...imageAudit({ file, group: "group", system }, available) };
}

export async function fromImageTable(prompts: Prompts): Promise<Draft> {
  const { file, folder, columns } = await pickTable(prompts, "Which table lists the images?");
  const [available, group] = await Promise.all([prompts.loadAvailable(folder), pickGroup(prompts, columns)]);
  const others = without(columns, group);
  const system = await pickSystem(prompts, available, folder);
  const isLive = "use" in system;
  const guessed = others.find(({ example = "" }) => /\.(jpe?g|png|webp|gif|tiff?|avif)$/i.test(example));
  const image = (
    guessed ??
    (isLive ? await pickColumn(prompts, others, "Which column holds each image's path or URL?") : undefined)
  )?.name;
  const named = findColumn(others, /^id$/i);
  const id = isLive
    ? named?.isUnique
      ? named.name
      : image
    : await pickId(
        prompts,
        named ? without(others, image) : others,
        `Which column of ${basename(file)} holds each image's id?`,
      );
  return { folder, ...imageAudit({ file: basename(file), id, group, image, system }, available) };
}

async function pickSystem(prompts: Prompts, { entries }: Available, folder: string): Promise<ImageSystem> {
  const saved = {
    label: "Labels that I already have",
    description: "a table of image ids and labels",
    use: undefined,
  };
  const taggers = entries
    .filter((entry) => hasRole(entry, "tagger"))
    .map(({ id, title = id, credentials }) => ({
      label: title,
      description: credentials?.length ? "needs an account" : "",
      use: id,
    }));
  const { use, label } = await prompts.pick([saved, ...taggers], "Which system should be audited?");
  return use ? { use, title: label } : pickSavedLabels(prompts, folder);
}

async function pickSavedLabels(prompts: Prompts, folder: string): Promise<ImageSystem> {
  const { file, columns } = await pickTable(prompts, "Which table holds the labels?");
  const id = await pickId(prompts, columns, "Which of its columns holds the image's id?");
  const others = without(columns, id);
  const label =
    findColumn(others, /^label$/i) ?? (await pickColumn(prompts, others, "Which holds the label?"));
  const score = findColumn(without(others, label.name), /^(scores?|conf(idence)?s?|prob(ability)?)$/i)?.name;
  return {
    file: pathFrom(folder, file),
    columns: { id, label: label.name, ...(score && { score }) },
    separator: label.listExample && (await pickSeparator(prompts, label.listExample)),
    title: await askSystemName(prompts, file),
  };
}

async function pickSeparator(prompts: Prompts, cell: string): Promise<string | false> {
  const lists = [...new Set(cell.match(/[,;|\n\t]/g))].map((separator) => ({
    label: `Several labels, with ${SEPARATOR_NAMES[separator] ?? `"${separator}"`} between`,
    separator,
  }));
  const single = { label: "One label", separator: false as const };
  return (await prompts.pick([...lists, single], `What is ${JSON.stringify(cell.slice(0, 60))}?`)).separator;
}
