export interface NumberOptions {
  min?: number;
  max?: number;
  decimal?: "." | ",";
}

export interface NumberReading {
  value: number;
  /** The top of its scale, as in "7/10". */
  outOf?: number;
}

interface Candidate extends NumberReading {
  /** It has a scale, or follows a word such as "score". */
  isMarked: boolean;
  /** It is the whole of the text's first clause. */
  opensText: boolean;
}

const MULTIPLIERS: Record<string, number> = { k: 1e3, thousand: 1e3, million: 1e6, billion: 1e9 };
const DIGITS = String.raw`\d+(?:[.,]\d+)*`;
/** A sign, digits, a multiplier and a scale. Digits in a name such as "GPT-4" are skipped. */
const NUMBER = new RegExp(
  String.raw`(?<![\p{sc=Latin}\d.,]|\p{sc=Latin}-)(-)?[$€£¥]?(${DIGITS}|\.\d+)(k\b| (?:thousand|million|billion)\b)?` +
    String.raw`(?:(?: stars| points)?(?: ?/ ?| \(?out of )(${DIGITS}))?`,
  "giu",
);
const SCALE_STATEMENT =
  /\bscale (?:of|from) \d+ ?(?:-|to) ?\d+|\b\d{1,3}(?:-| to |-to-)\d{1,3} scale|\([01] ?(?:-|to) ?\d+\)|(?<=(?:^|[a-z,.] |\())(?<!\d (?:stars|points) |\d \()out of \d+/gi;
const MARKED_BEFORE = /\b(?:score|rating|rate|answer|grade)"?(?: ?[:=]| is| of)\s*"?$/i;
const BOUND_BEFORE =
  /(?:[<>≤≥]=?|\b(?:not|than|least|most|over|under|above|below|up to|between)(?: an?)?|n't)\s*$/i;
const RANGE_BEFORE = /\d(?:k|%)?(?: ?[-~] ?| to | or |[:/])$/i;
const INEXACT_AFTER =
  /^(?:\p{sc=Latin}|[+^⁄]|[:/]\d| ?\d|%?(?: ?[-~] ?| to | or )(?:an? )?[$€£¥]?\d| or (?:more|less|higher|lower)| and a half| (?:hundred|trillion|lakh|crore))/iu;
const NUMBER_WORD = /\b(?:zero|two|three|four|five|six|seven|eight|nine|ten)\b/i;
/** How much of the text on each side of a number is looked at. */
const CONTEXT = 24;

/**
 * A text's number: the one marked as a score, or else the one that it begins with, or else its only one.
 * Null for a range, a bound, or several numbers with nothing to choose between them.
 */
export function readNumber(reply: string, options: NumberOptions): NumberReading | null {
  const text = reply
    .replace(/```\w*|[*_`#]/g, "")
    .replace(/[\u2212\u2013\u2014]/g, "-")
    .normalize("NFKC")
    .replace(SCALE_STATEMENT, "")
    .trim();
  const all = findCandidates(text, options.decimal ?? ".");
  const marked = all.filter(({ isMarked }) => isMarked);
  const opening =
    /^1[.)]\s+\S/.test(text) && /\s2[.)]\s/.test(text) ? [] : all.filter(({ opensText }) => opensText);
  const preferred = [...opening, ...marked];
  const [first, ...others] = preferred.length ? preferred : NUMBER_WORD.test(text) ? [] : all;
  if (!first || Number.isNaN(first.value) || others.some(({ value }) => value !== first.value)) return null;
  const { value, outOf } = first;
  const { min = -Infinity, max = Infinity } = options;
  const fitsScale = outOf === undefined || (value <= outOf && (max === Infinity || outOf === max));
  return fitsScale && value >= min && value <= max ? { value, outOf } : null;
}

/** Every number in the text. One that is not exact has the value NaN, so that it still counts as a rival. */
function findCandidates(text: string, decimal: string): Candidate[] {
  return Array.from(text.matchAll(NUMBER), (match) => {
    const [whole, sign, digits, multiplier, scale] = match;
    const before = text.slice(Math.max(0, match.index - CONTEXT), match.index);
    const after = text.slice(match.index + whole.length, match.index + whole.length + CONTEXT);
    const isExact = !BOUND_BEFORE.test(before) && !RANGE_BEFORE.test(before) && !INEXACT_AFTER.test(after);
    const size = parseDigits(digits!, decimal) * (MULTIPLIERS[multiplier?.trim().toLowerCase() ?? ""] ?? 1);
    return {
      value: isExact ? Number((sign ? -size : size).toPrecision(15)) : NaN,
      outOf: scale === undefined ? undefined : parseDigits(scale, decimal),
      isMarked: scale !== undefined || MARKED_BEFORE.test(before),
      opensText: match.index <= 1 && /^%?["')]?(?:$| *\n|[.,;:!](?:\s|$)(?!\d)| - | \()/.test(after),
    };
  });
}

/** NaN unless the other mark stands between groups of three digits. */
function parseDigits(digits: string, decimal: string): number {
  const english = decimal === "." ? digits : digits.replace(/[.,]/g, (mark) => (mark === "." ? "," : "."));
  return /^(?:\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?$/.test(english)
    ? Number(english.replaceAll(",", ""))
    : NaN;
}
