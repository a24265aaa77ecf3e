import { isMap, isScalar, isSeq, parseDocument, stringify } from "yaml";

export type Path = readonly (string | number)[];

/** A key or a plain value in the text. A key's `path` ends in that key. */
export interface Token {
  path: Path;
  at: "key" | "value";
  text: string;
  start: number;
  end: number;
  /** Whether the token is inside { } or [ ]. */
  flow: boolean;
}

export interface Outline {
  value: unknown;
  tokens: Token[];
}

const CURSOR = "EVENHANDCURSOR";

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const valueAt = (value: unknown, path: Path): unknown =>
  path.reduce(
    (inner: unknown, step) =>
      typeof inner === "object" && inner !== null && Object.hasOwn(inner, step)
        ? (inner as Record<string, unknown>)[step]
        : undefined,
    value,
  );

export const keysAt = (value: unknown, path: Path) =>
  Object.keys([valueAt(value, path)].find(isRecord) ?? {});

export const textsAt = (value: unknown, path: Path) =>
  [valueAt(value, path)].flat().filter((each) => typeof each === "string");

/** Parses as much of the YAML as it can, since the text is usually half written. */
export function parseOutline(text: string): Outline {
  const tokens: Token[] = [];
  const walk = (node: unknown, path: Path, at: Token["at"], flow: boolean): void => {
    if (isScalar(node) && node.range && node.range[1] > node.range[0])
      tokens.push({ path, at, text: node.source ?? "", start: node.range[0], end: node.range[1], flow });
    if (isSeq(node))
      node.items.forEach((item, index) => walk(item, [...path, index], "value", node.flow === true));
    if (!isMap(node)) return;
    for (const { key, value } of node.items) {
      const name = isScalar(key) ? (key.source ?? "") : "";
      if (name !== "<<") walk(key, [...path, name], "key", node.flow === true);
      walk(value, name === "<<" ? path : [...path, name], "value", node.flow === true);
    }
  };
  try {
    const document = parseDocument(text, { merge: true, uniqueKeys: false, logLevel: "silent" });
    walk(document.contents, [], "value", false);
    return { value: document.toJS({ maxAliasCount: 10_000 }), tokens };
  } catch {
    return { value: undefined, tokens };
  }
}

export const tokenAt = ({ tokens }: Outline, offset: number) =>
  tokens.find(({ start, end }) => start <= offset && offset <= end);

export const keyToken = ({ tokens }: Outline, path: Path) =>
  tokens.find(
    (token) =>
      token.at === "key" &&
      token.path.length === path.length &&
      token.path.every((step, at) => step === path[at]),
  );

/** What is being typed at the cursor, which may be nothing yet. The text is read with a marker there. */
export function parseAtCursor(text: string, offset: number): { value: unknown; token: Token } | undefined {
  const before = text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset);
  const after = /^[^\r\n]*/.exec(text.slice(offset))![0];
  // A word alone on its line is a key that has no colon yet.
  const colon = /^\s*(\w[\w -]*)?$/.test(before + after) ? ":" : "";
  const { value, tokens } = parseOutline(
    text.slice(0, offset) + CURSOR + after + colon + text.slice(offset + after.length),
  );
  const token = tokens.find((each) => each.text.includes(CURSOR));
  if (!token || token.start < offset - before.length) return undefined;
  return {
    value,
    token: {
      ...token,
      text: token.text.replace(CURSOR, ""),
      end: Math.min(token.end - CURSOR.length, offset + after.length),
    },
  };
}

/** A string as a YAML scalar, quoted where needed, that is valid inside or outside brackets. */
export const asYaml = (text: string) =>
  /[\r\n]/.test(text)
    ? JSON.stringify(text)
    : stringify([text], { collectionStyle: "flow", flowCollectionPadding: false, lineWidth: 0 })
        .trim()
        .slice(1, -1);
