import { runInNewContext } from "node:vm";
import { InputError, quoted } from "evenhand/plugin";

const BATCH = 200;
const MILLISECONDS_PER_BATCH = 5000;

/** Compiles a user's regular expression, ignoring case. */
export function compilePattern(text: string, flags: string, blame: { option: string; fix: string }): RegExp {
  try {
    return new RegExp(text, `iu${flags}`);
  } catch (error) {
    const cause = (error as Error).message.split(": ").at(-1)!.toLowerCase();
    throw new InputError(`${quoted(text)} is not a regular expression: ${cause}.`, blame);
  }
}

/** Maps texts with a function that runs a user's regular expression, and stops one that backtracks without end. */
export function mapWithTimeLimit<Result>(
  texts: readonly string[],
  read: (text: string) => Result,
  timeout = MILLISECONDS_PER_BATCH,
): Result[] {
  const results: Result[] = [];
  const readBatch = () =>
    texts.slice(results.length, results.length + BATCH).forEach((text) => results.push(read(text)));
  const context = { readBatch };
  try {
    while (results.length < texts.length) runInNewContext("readBatch()", context, { timeout });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Error(
      `a pattern was stopped after ${timeout / 1000} seconds, on ${quoted(texts[results.length]?.slice(0, 60) ?? "")}. ` +
        "Simplify it: a repeat inside a repeat, as in (a+)+, can take for ever.",
      { cause: error },
    );
  }
  return results;
}
