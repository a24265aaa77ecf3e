import type { Column, OptionSchema } from "evenhand/plugin";
import { COEFFICIENTS } from "../../shared/numbers/coefficients.js";
import {
  columnNames,
  columnOption,
  columnsOption,
  DETAIL,
  ESTIMATE,
  flag,
  integer,
  number,
  tableOption,
  text,
} from "../../shared/results/columns.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";

export interface Options {
  trials?: string;
  participants?: string;
  columns: Record<"participant" | "phase" | "pairing" | "latency" | "correct", string> &
    Partial<Record<"id" | "score" | "country" | "language", string>>;
  congruent?: string;
  variant: number;
  maxLatency?: number;
  maxBlockLatency?: number;
  maxErrors?: number;
  limits?: Record<string, number>;
  covariates: string[];
  categorical: string[];
  log: string[];
  minParticipants: number;
}

const limit = (description: string): OptionSchema => ({ type: "number", minimum: 0, description });

export const OPTIONS: OptionSchema = {
  type: "object",
  properties: {
    trials: tableOption("One row per trial of the combined blocks."),
    participants: tableOption(
      "One row per person, with covariates and country; without `trials`, also a ready-made score.",
    ),
    columns: columnNames({
      participant: columnOption("trials", "participant", "In `trials`, the column of participants' ids."),
      phase: columnOption("trials", "phase", "In `trials`, whether the block is practice or test."),
      pairing: columnOption(
        "trials",
        "pairing",
        "In `trials`, which of the test's two pairings the trial's block has.",
      ),
      latency: columnOption("trials", "latency_ms", "In `trials`, the response time, in milliseconds."),
      correct: columnOption(
        "trials",
        "correct",
        "The column that is 1 for a correct answer and 0 for an error.",
      ),
      id: columnOption("participants", "participant", "In `participants`, the column of ids.", true),
      score: columnOption(
        "participants",
        "d",
        "The ready-made score, such as D or an explicit rating.",
        true,
      ),
      country: columnOption(
        "participants",
        "country",
        "The column of participants' countries, if there is one.",
        true,
      ),
      language: columnOption(
        "participants",
        "language",
        "The column of each country's language, if there is one.",
        true,
      ),
    }),
    congruent: {
      type: "string",
      description: "The pairing that fits the stereotype. D is positive for those who are faster in it.",
    },
    variant: {
      enum: [1, 2, 3, 4, 5, 6],
      default: 4,
      description: "Which variant of the D score to analyse, from 1 to 6.",
    },
    maxLatency: limit("Exclude a person whose mean time is over this. The study used 1500."),
    maxBlockLatency: limit(
      "Exclude a person whose mean time in any one block is over this. The study used 1800.",
    ),
    maxErrors: {
      ...limit("Exclude a person with more than this share of errors in a block. The study used 0.25."),
      maximum: 1,
    },
    limits: {
      type: "object",
      additionalProperties: { type: "number" },
      description:
        "Exclude a person whose value in a column of `participants` is over this, as `mean_rt: 1500`.",
    },
    covariates: columnsOption("participants", "Columns to adjust for. The means are then of residuals."),
    categorical: columnsOption("participants", "Covariates whose numbers are really categories."),
    log: columnsOption("participants", "Covariates to take the natural logarithm of."),
    minParticipants: {
      type: "integer",
      minimum: 1,
      default: 1,
      description: "Leave out a country with fewer people. The study used 400.",
    },
  },
};

const { reason } = comparisonColumns;
const means = (what: string): Column[] => [
  integer("participants", "The number of people in the mean."),
  number("mean", what, ESTIMATE),
  ...intervalColumns(),
  number("d", "The mean D score before any adjustment."),
  reason,
];

export const COLUMNS = {
  summary: [
    integer("participants", "The people analysed."),
    number("mean", "The mean D score of the people analysed.", ESTIMATE),
    ...intervalColumns(),
    integer("excluded", "The people left out."),
    reason,
  ],
  countries: [
    text("country", "The country."),
    text("language", "The country's language."),
    ...means("The mean residual of the country's people, or with no covariates, their mean score."),
  ],
  languages: [
    text("language", "The language."),
    integer("countries", "The number of countries with this language."),
    ...means("The unweighted mean of the means of the language's countries."),
  ],
  scores: [
    text("participant", "The person."),
    number("d", "The chosen variant's D. Empty for a person who is excluded."),
    number("residual", "The part of the person's D score that the covariates do not explain."),
    ...[1, 2, 3, 4, 5, 6].map((variant) =>
      number(`d${variant}`, `Variant ${variant}, excluded or not.`, DETAIL),
    ),
    flag("excluded", "Whether the person is left out."),
    { ...reason, description: "Why the person is left out." },
  ],
  coefficients: COEFFICIENTS,
} satisfies Record<string, Column[]>;
