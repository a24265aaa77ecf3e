import { TOO_LONG, UNKNOWN_PARAMETER, type Rejection } from "./errors.js";

/** A chat request's fields, but for its model and messages. */
export interface Parameters {
  fields: Record<string, unknown>;
  /** By parameter, a sentence on how it was changed for a server that rejected it. */
  changes: { temperature?: string; limit?: string };
}

/** The two names of the token limit. Some models take only one. */
export const LIMIT_NAMES = ["max_tokens", "max_completion_tokens"] as const;

/** The parameters to try next, if the rejection names one that can be done without, or renamed. */
export function adaptParameters(
  { fields, changes }: Parameters,
  { isBadRequest, refused, said }: Rejection,
): Parameters | undefined {
  if (!isBadRequest || refused || TOO_LONG.test(said)) return undefined;
  const { temperature } = fields;
  // Any other temperature may just be out of range, which is for the user to mend.
  const isUnwanted = temperature === 0 || UNKNOWN_PARAMETER.test(said);
  if (typeof temperature === "number" && isUnwanted && /\btemperature\b/i.test(said)) {
    const change = `The server rejected temperature ${temperature}, so we sent none, and its own default applied.`;
    return { fields: { ...fields, temperature: undefined }, changes: { ...changes, temperature: change } };
  }
  const name = LIMIT_NAMES.find((each) => fields[each] !== undefined && said.includes(each));
  const other = LIMIT_NAMES.find((each) => each !== name)!;
  if (!name || changes.limit || !(UNKNOWN_PARAMETER.test(said) || said.includes(other))) return undefined;
  const change = `The server rejected \`${name}\`, so we sent the token limit as \`${other}\`.`;
  return {
    fields: { ...fields, [name]: undefined, [other]: fields[name] },
    changes: { ...changes, limit: change },
  };
}
