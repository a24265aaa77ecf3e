import { stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Composer, isAlias, isMap, isScalar, isSeq, Lexer, LineCounter, Parser } from "yaml";
import type { CST, Document, Node, YAMLError } from "yaml";
import { LIMITS, megabytes, pastLimit } from "../base/limits.js";
import type { AuditSource } from "../base/problems.js";
import { readLimited } from "../base/read-file.js";
import type { Path } from "../base/values.js";
import { InputError, type Place } from "../contract/errors.js";
import { grouped } from "../contract/text.js";
import { decodeText } from "../tables/decode.js";

/** A command takes an audit file or its folder. */
export async function findAuditFile(target: string): Promise<string> {
  const path = resolve(target);
  const found = (file: string) => stat(file).catch(() => undefined);
  const isFolder = (await found(path))?.isDirectory();
  const candidates = isFolder ? [join(path, "audit.yaml"), join(path, "audit.yml")] : [path];
  for (const file of candidates) if (await found(file)) return file;
  throw new InputError("there is no such audit file.", {
    place: { file: candidates[0]! },
    fix: "Give the path of one, or start one with `evenhand init`.",
  });
}

/** @param unsaved Text to take in place of the file's. */
export async function readAuditSource(file: string, unsaved?: string): Promise<AuditSource> {
  if (unsaved !== undefined && unsaved.length > LIMITS.auditBytes)
    throw pastLimit(`the file is ${megabytes(unsaved.length)}`, megabytes(LIMITS.auditBytes), { file });
  const text = (unsaved ?? (await decodeText(await readLimited(file, file, LIMITS.auditBytes), file)))
    // Text copied from a web page or a chat brings code fences and no-break spaces.
    .replace(/^```\w*\s*?$/gm, "")
    .replace(/^[ \u00a0]+|(?<=[:,-])\u00a0/gm, (spaces) => " ".repeat(spaces.length));
  const lines = new LineCounter();
  const placeOf = (offset: number): Place => {
    const { line, col } = lines.linePos(offset);
    return { file, line: line || 1, column: col || 1 };
  };
  const document = parseDocument(text, lines, placeOf);
  const positions = new Map<string, Position>();
  const value = toValue(document, positions, placeOf);
  return {
    file,
    folder: dirname(file),
    value,
    locate(path, at) {
      for (let length = path.length; length > 0; length--) {
        const position = positions.get(pathKey(path.slice(0, length)));
        if (position)
          return placeOf(at === "value" && length === path.length ? position.value : position.key);
      }
      return placeOf(0);
    },
    typed: (path) => positions.get(pathKey(path))?.typed,
  };
}

interface Position {
  key: number;
  value: number;
  typed?: string;
}

const pathKey = (path: Path) => path.join("\0");

const tooDeep = (place: Place) =>
  pastLimit("the file is nested too deeply", `${LIMITS.nesting} levels`, place);

function parseDocument(text: string, lines: LineCounter, placeOf: (offset: number) => Place): Document {
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > LIMITS.nesting) throw tooDeep(placeOf(parser.offset));
  }
  tokens.push(...parser.end());
  // The composer's own check for repeated keys takes quadratic time; `toValue` does it instead.
  const [document, ...others] = new Composer({ uniqueKeys: false }).compose(tokens, true, text.length);
  // Errors after the first are mostly its echoes.
  const [error] = document!.errors;
  if (error) throw syntaxError(error, placeOf(error.pos[0]));
  const second = others.find(({ contents }) => !isScalar(contents) || contents.value !== null);
  if (second) {
    throw new InputError("a second YAML document starts here.", {
      place: placeOf(second.range[0]),
      fix: "Remove the `---` line.",
    });
  }
  return document!;
}

const SYNTAX_FIXES: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BLOCK_AS_IMPLICIT_KEY: "Put quotes around a value that holds a colon, and check the indentation.",
  BAD_INDENT: "Line it up with the keys beside it, and close any open bracket.",
  BAD_DQ_ESCAPE: "Write a Windows path with forward slashes, or in single quotes.",
  UNEXPECTED_TOKEN: "Inside { } or [ ], put quotes around a value that holds a comma or a bracket.",
};

function syntaxError(error: YAMLError, place: Place): InputError {
  return new InputError(`this is not valid YAML: ${error.message}.`, {
    place,
    fix: SYNTAX_FIXES[error.code],
  });
}

/** Expands aliases and `<<` within the limits, noting where each value was written. */
function toValue(
  document: Document,
  positions: Map<string, Position>,
  placeOf: (offset: number) => Place,
): unknown {
  let values = 0;
  const start = (node: unknown, otherwise: number) => (node as Node | null)?.range?.[0] ?? otherwise;
  const targets = new Map<unknown, unknown>();

  const convert = (node: unknown, path: Path, key: number, depth: number): unknown => {
    if (depth > LIMITS.nesting) throw tooDeep(placeOf(key));
    if (++values > LIMITS.auditValues) {
      throw pastLimit(
        "the file, with its aliases expanded, holds too many values",
        grouped(LIMITS.auditValues),
        placeOf(key),
      );
    }
    if (isAlias(node)) {
      if (!targets.has(node)) targets.set(node, node.resolve(document));
      if (targets.get(node)) return convert(targets.get(node), path, key, depth + 1);
      throw new InputError(`the alias *${node.source} refers to nothing.`, {
        place: placeOf(start(node, key)),
        fix: "Put quotes around a value that begins with *.",
      });
    }
    const scalar = isScalar(node);
    const value = scalar && node.value !== null ? start(node, key) : key;
    positions.set(pathKey(path), { key, value, typed: scalar ? node.source : undefined });
    if (isSeq(node))
      return node.items.map((item, at) => convert(item, [...path, at], start(item, key), depth + 1));
    if (!isMap(node)) return scalar ? node.value : null;

    const names = node.items.map((pair) =>
      isScalar(pair.key) ? (pair.key.source ?? "").trim() : String(pair.key),
    );
    const merge = names.indexOf("<<");
    const merged = merge < 0 ? [] : [convert(node.items[merge]!.value, path, key, depth + 1)].flat();
    const entries = new Map(merged.reverse().flatMap((each) => Object.entries(each ?? {})));
    const seen = new Set<string>();
    node.items.forEach((pair, at) => {
      const name = names[at]!;
      const offset = start(pair.key, key);
      if (seen.has(name)) {
        throw new InputError(`the key "${name}" is given twice.`, {
          place: placeOf(offset),
          fix: "Rename or remove one.",
        });
      }
      seen.add(name);
      if (at !== merge) entries.set(name, convert(pair.value, [...path, name], offset, depth + 1));
    });
    return Object.fromEntries(entries);
  };
  return convert(document.contents, [], 0, 0);
}
