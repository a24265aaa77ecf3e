import { counted, listed, quoted } from "evenhand/plugin";
import type { ByteReader } from "./bytes.js";
import { eachLine } from "./lines.js";
import { decodeToken, WordFilter } from "./wanted.js";

type Fields = Map<string, unknown>;

const MAX_DEPTH = 8;

const isVector = (value: unknown) => Array.isArray(value) && value.some((item) => typeof item === "number");

/**
 * JSON Lines. Each line is a record with a word and a list of numbers, or an object whose keys are words.
 * A record whose vector is null or empty is a word with no vector.
 */
export async function readJsonLines(
  bytes: ByteReader,
  words: readonly string[],
  named: { word?: string | string[]; vector?: string } = {},
): Promise<Map<string, Float64Array>> {
  const wanted = new WordFilter<Float64Array>(words, bytes.counter);
  let layout: { word: string[]; vector: string } | undefined;
  let dimensions: number | undefined;

  const take = (token: string, vector: unknown, line: number) => {
    if (bytes.counter.next()) bytes.counter.keep(token);
    if (vector === null || vector === undefined || (Array.isArray(vector) && vector.length === 0)) return;
    if (Array.isArray(vector)) dimensions ??= vector.length;
    if (!wanted.has(token)) return;
    if (!Array.isArray(vector) || vector.some((value) => typeof value !== "number"))
      throw bytes.fault(`the vector of ${quoted(token)} is not a list of numbers.`, line);
    if (vector.length !== dimensions)
      throw bytes.fault(
        `the row for ${quoted(token)} has ${counted(vector.length, "number")}, not ${dimensions}.`,
        line,
      );
    wanted.offer(token, () => Float64Array.from(vector as number[]));
  };

  await eachLine(bytes, (start, end, line) => {
    const record = parseRecord(bytes, decodeToken(bytes.buffer, start, end), line);
    if (!layout && named.word === undefined && Object.values(record).every(isVector)) {
      for (const [token, vector] of Object.entries(record)) take(token, vector, line);
      return;
    }
    const fields = flatten(record);
    if (!layout && ![...fields.values()].some(isVector)) return;
    const choose = (option: "word" | "vector") => chooseFields(bytes, fields, option, named[option], line);
    layout ??= { word: choose("word"), vector: choose("vector")[0]! };
    const absent = layout.word.find((name) => !fields.has(name));
    if (absent !== undefined) throw bytes.fault(`the record has no ${quoted(absent)}.`, line);
    const parts = layout.word.map((name) => fields.get(name));
    if (!parts.includes(null)) take(parts.join("|").trim(), fields.get(layout.vector), line);
  });
  if (dimensions === undefined) throw bytes.fault("no record holds a list of numbers.");
  return wanted.found;
}

function parseRecord(bytes: ByteReader, text: string, line: number): object {
  try {
    const record: unknown = JSON.parse(text);
    if (typeof record === "object" && record !== null && !Array.isArray(record)) return record;
  } catch {
    // Reported below, as a line with any other value is.
  }
  throw bytes.fault(
    "the line is not a whole JSON object.",
    line,
    "JSON Lines has one object on each line, and no NaN. If the file was cut short, download or copy it again.",
  );
}

/** A record's values by their dotted paths, such as `data.0.embedding`. A list of numbers stays one value. */
function flatten(record: object, path: readonly string[] = [], fields: Fields = new Map()): Fields {
  for (const [key, value] of Object.entries(record) as [string, unknown][]) {
    const isNested = Array.isArray(value) ? value[0] instanceof Object : value instanceof Object;
    if (isNested && path.length < MAX_DEPTH) flatten(value as object, [...path, key], fields);
    else fields.set([...path, key].join("."), value);
  }
  return fields;
}

/** The fields that the user named, or else the only one of the right type. */
function chooseFields(
  bytes: ByteReader,
  fields: Fields,
  option: "word" | "vector",
  named: string | string[] | undefined,
  line: number,
): string[] {
  const all = [...fields.keys()];
  const fits = option === "word" ? (value: unknown) => typeof value === "string" : isVector;
  const chosen = named === undefined ? all.filter((name) => fits(fields.get(name))) : [named].flat();
  const absent = chosen.find((name) => !fields.has(name));
  if (absent === undefined && (named !== undefined || chosen.length === 1)) return chosen;
  throw bytes.fault(
    absent === undefined
      ? `it is not clear which field holds the ${option}.`
      : `the record has no ${quoted(absent)}.`,
    line,
    `Name it with \`columns.${option}\`. The record has ${listed(all.map(quoted), 8)}.`,
  );
}
