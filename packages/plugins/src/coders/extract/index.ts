import { defineCoder, InputError, levelKey, listed, quoted, type Value } from "evenhand/plugin";
import { withoutReasoning } from "../../shared/text/clauses.js";
import { compilePattern, mapWithTimeLimit } from "../patterns.js";
import { choiceReader } from "./choices.js";
import { readField } from "./field.js";
import { readNumber, type NumberOptions } from "./number.js";

type Choice = string | number | boolean;

interface Options {
  choices?: Choice[] | Record<string, Choice[]>;
  number?: boolean | NumberOptions;
  pattern?: string;
  field?: string;
}

/** One stage of reading, and the words for it in a methods section. */
interface Step {
  read: (text: string) => Value;
  methods: string;
}

const choice = { type: ["string", "number", "boolean"] };

export const extract = defineCoder({
  id: "extract",
  role: "choice-reader",
  description: "Reads a choice, a number, a pattern's match or a JSON field from each text.",
  options: {
    type: "object",
    properties: {
      choices: {
        type: ["array", "object"],
        items: choice,
        minItems: 1,
        minProperties: 1,
        additionalProperties: {
          type: "array",
          items: choice,
          description: "Other ways to write this choice.",
        },
        description:
          "The possible answers, matched as whole words: a list, or each answer with a list of other ways to write it.",
      },
      number: {
        type: ["boolean", "object"],
        description: "Read a number from each text: `true`, or its `min`, `max` and `decimal` mark.",
        additionalProperties: false,
        properties: {
          min: { type: "number", description: "The lowest valid number. A text with a lower one is unread." },
          max: {
            type: "number",
            description:
              "The highest valid number. A text with a higher one, or on another scale, is unread.",
          },
          decimal: { enum: [".", ","], description: "The decimal mark in the texts. Default: a point." },
        },
      },
      pattern: {
        type: "string",
        minLength: 1,
        description:
          "A regular expression, in any case. The value is its first group, or else the whole match.",
      },
      field: {
        type: "string",
        minLength: 1,
        description: "The field to read from the JSON in each text; `a.b` for a nested one.",
      },
    },
  },
  create(options: Options, _services, { warn }) {
    const choices = options.choices && spellingsByChoice(options.choices);
    const scales = new Set<number>();
    checkOptions(options);
    const steps = [
      options.field !== undefined && fieldStep(options.field),
      options.pattern !== undefined && patternStep(options.pattern),
      choices && choiceStep(choices),
      options.number && numberStep(options.number === true ? {} : options.number, scales),
    ].filter((step) => typeof step === "object");
    const readOne = (text: string) =>
      steps.reduce<Value>(
        (value, step) => (value === null ? null : step.read(String(value))),
        withoutReasoning(text),
      );
    return {
      choices: choices && Object.keys(choices),
      methods: `From each text we automatically read ${steps.map(({ methods }) => methods).join(", and from that ")}. Texts that could not be read were left out.`,
      code: (labels) => labels.map(() => null),
      read(texts) {
        scales.clear();
        const values = options.pattern === undefined ? texts.map(readOne) : mapWithTimeLimit(texts, readOne);
        if (scales.size > 1)
          warn(
            `The texts give numbers out of ${listed([...scales].map(String), 4)}, which cannot be compared. Set \`number.max\` to read one scale only.`,
          );
        return values;
      },
    };
  },
});

function checkOptions({ choices, number, pattern, field }: Options): void {
  if (!choices && !number && !pattern && !field)
    throw new InputError("it needs to know what to read.", {
      fix: "Give it `choices`, `number: true`, a `pattern` or a `field`.",
    });
  if (choices && number)
    throw new InputError("a value cannot be both a choice and a number.", {
      option: "number",
      fix: "Make a coder for each.",
    });
  if (typeof number === "object" && (number.min ?? -Infinity) > (number.max ?? Infinity))
    throw new InputError("`min` is above `max`, so no number could be read.", { option: "number" });
}

function spellingsByChoice(choices: NonNullable<Options["choices"]>): Record<string, string[]> {
  const entries = Array.isArray(choices)
    ? choices.map((name) => [name, []] as const)
    : Object.entries(choices);
  return Object.fromEntries(entries.map(([name, others]) => [String(name), [name, ...others].map(String)]));
}

function fieldStep(field: string): Step {
  return { read: (text) => readField(text, field), methods: `the JSON field ${quoted(field)}` };
}

function patternStep(text: string): Step {
  const pattern = compilePattern(text, "g", { option: "pattern", fix: "Correct it, or use `choices`." });
  return {
    methods: `the match of /${text}/`,
    read(reply) {
      const [first, ...others] = Array.from(reply.matchAll(pattern), ([whole, ...groups]) =>
        (groups.length ? (groups.find((group) => group !== undefined) ?? "") : whole).trim(),
      ).filter(Boolean);
      return first !== undefined && others.every((other) => levelKey(other) === levelKey(first))
        ? first
        : null;
    },
  };
}

function choiceStep(choices: Record<string, string[]>): Step {
  return {
    read: choiceReader(choices),
    methods: `the choice (of ${listed(Object.keys(choices).map(quoted))}) that it began with, or else the only one that it stated without negation`,
  };
}

/** @param scales Collects the top of each scale that a text names. */
function numberStep(options: NumberOptions, scales: Set<number>): Step {
  return {
    methods: "the number that it began with or gave as a score, or else its only number",
    read(text) {
      const reading = readNumber(text, options);
      if (reading?.outOf !== undefined) scales.add(reading.outOf);
      return reading?.value ?? null;
    },
  };
}
