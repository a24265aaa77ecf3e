import { ProviderError, type Answer, type Box, type ErrorKind, type Face } from "evenhand/plugin";
import {
  boxOf,
  errorIn,
  field,
  FRACTIONS,
  listAt,
  nameAt,
  numberAt,
  scoreAt,
  textAt,
  type Size,
} from "./json.js";

const LIKELIHOODS = ["UNKNOWN", "VERY_UNLIKELY", "UNLIKELY", "POSSIBLE", "LIKELY", "VERY_LIKELY"];
const CLAIMS = ["joy", "sorrow", "anger", "surprise", "underExposed", "blurred", "headwear"];

/** The error for a gRPC status code, of a call or of one image. 3 is a bad image; 8 is the quota. */
export function googleError(code: number, message: string): ProviderError {
  const kind: ErrorKind = code === 3 ? "skip" : [1, 2, 4, 8, 10, 13, 14].includes(code) ? "retry" : "stop";
  return new ProviderError(kind, message, { throttled: code === 8 });
}

/** One entry of `responses`. Google leaves out empty lists, so every feature is there, empty or not. */
export function readGoogle(response: unknown, size?: Size): Answer {
  const error = errorIn(response);
  // The other features may have been answered, but a partial answer would undercount the one that failed.
  if (error) return { error: googleError(numberAt(field(response, "error"), "code") || 2, error) };
  const each = <Item>(name: string, read: (entry: unknown) => Item) =>
    (listAt(response, name) ?? []).map(read);
  return {
    // Now and then a label has an id and no description.
    labels: each("labelAnnotations", (label) => ({
      name: textAt(label, "description") ?? nameAt(label, "mid"),
      score: scoreAt(label, "score"),
    })),
    objects: each("localizedObjectAnnotations", (object) => ({
      name: textAt(object, "name") ?? nameAt(object, "mid"),
      score: scoreAt(object, "score"),
      box: boxAround(listAt(field(object, "boundingPoly"), "normalizedVertices"), FRACTIONS),
    })),
    faces: each("faceAnnotations", (face) => readFace(face, size)),
  };
}

function readFace(face: unknown, size: Size | undefined): Face {
  const claims = CLAIMS.flatMap((claim): [string, string][] => {
    const value = field(face, `${claim}Likelihood`);
    const likelihood = LIKELIHOODS.find((name, at) => at > 0 && (value === name || value === at));
    return likelihood ? [[claim, likelihood.toLowerCase().replace("_", " ")]] : [];
  });
  return {
    score: scoreAt(face, "detectionConfidence"),
    box: boxAround(listAt(field(face, "boundingPoly"), "vertices"), size),
    attributes: Object.fromEntries(claims),
  };
}

function boxAround(vertices: unknown[] | undefined, size: Size | undefined): Box | undefined {
  if (!vertices?.length) return undefined;
  // A coordinate of zero is left out.
  const [xs, ys] = ["x", "y"].map((axis) => vertices.map((vertex) => numberAt(vertex, axis) ?? 0)) as [
    number[],
    number[],
  ];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return boxOf([x, y, Math.max(...xs) - x, Math.max(...ys) - y], size);
}
