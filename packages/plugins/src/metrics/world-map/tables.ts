import type { Column } from "evenhand/plugin";
import { providerColumn } from "../../shared/numbers/coefficients.js";
import { flag, number, text } from "../../shared/results/columns.js";

export interface Options {
  country: string;
  value: string;
  legend?: string;
}

export const COLUMNS = {
  countries: [
    providerColumn,
    text("country", "The country as the dataset writes it."),
    text("code", "Its two-letter ISO 3166 code. Empty if it matches no country."),
    text("name", "Its English name."),
    number("value", "The number that colours it."),
    flag("drawn", "Whether the map shows its value."),
  ],
} satisfies Record<string, Column[]>;
