import type { Problem } from "@evenhand/cli/protocol";
import { asYaml, tokenAt, type Outline, type Token } from "./yaml.js";

export interface Fix {
  title: string;
  token: Token;
  replacement: string;
}

/** The text that a problem is about. The engine may point at a list or a key, and name the wrong value in its message. */
export function findProblemToken(
  outline: Outline,
  offset: number,
  { message }: Pick<Problem, "message">,
): Token | undefined {
  const cause = message.replace(/^\w+ "(?:[^"\\]|\\.)*": /, "");
  const pointed = tokenAt(outline, offset) ?? outline.tokens.find(({ start }) => start > offset);
  if (!pointed) return undefined;
  /** Where the message first mentions a token. A message names the wrong value before any other. */
  const positionInMessage = ({ text }: Token) => {
    const forms = [
      JSON.stringify(text),
      `, not ${text}.`,
      `no table ${JSON.stringify(text.split(".").at(-1))}`,
      ...(/[./]/.test(text) ? [` ${text.replace(/^\.\//, "")} `] : []),
    ];
    return Math.min(...forms.map((form) => cause.indexOf(form)).filter((at) => at >= 0));
  };
  const place = pointed.path.filter((step) => typeof step === "string");
  const listItems = outline.tokens.filter(
    ({ path, at }) =>
      at === "value" &&
      path.length <= place.length + 1 &&
      place.every((step, index) => path[index] === step) &&
      typeof path.at(-1) === "number",
  );
  return [pointed, ...listItems]
    .filter((token) => positionInMessage(token) < Infinity)
    .sort((a, b) => positionInMessage(a) - positionInMessage(b))[0];
}

/** The edit behind a "Did you mean", if the mistake is written in the file, and is not a default. */
export function findQuickFix(
  outline: Outline,
  offset: number,
  problem: Pick<Problem, "message" | "fix">,
): Fix | undefined {
  const [, metric, written] =
    /^Did you mean (the metric )?("(?:[^"\\]|\\.)*"|[\d.]+)\?$/.exec(problem.fix ?? "") ?? [];
  const token = findProblemToken(outline, offset, problem);
  if (!written || written.endsWith('..."') || !token) return undefined;
  const meant = JSON.parse(written) as string | number;
  if (typeof meant === "number") return { title: `Change to ${meant}`, token, replacement: String(meant) };
  // The engine suggests only the part that is wrong: a metric, its table, or a file's last name.
  const part = metric
    ? /^.*(?=\.)/
    : /has no table/.test(problem.message)
      ? /[^.]*$/
      : /the file .* does not exist/.test(problem.message)
        ? /[^/\\]*$/
        : /^[^]*$/;
  const whole = token.text.replace(part, () => meant);
  return { title: `Change to "${whole}"`, token, replacement: asYaml(whole) };
}
