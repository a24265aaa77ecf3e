import { grouped, InputError, listed, quoted, type Dataset, type Factor } from "evenhand/plugin";
import type { Errors } from "./coefficients.js";

/** The levels that a model with robust errors may have outside its largest categorical column. */
const MOST_OTHER_LEVELS = 500;

/**
 * Refuses a model whose robust errors would take many minutes. The largest categorical column costs little, but each
 * level of the others adds to the work for every coefficient.
 * @param option The option that lists the columns.
 */
export function checkLevelCount(
  terms: readonly { name: string; values: Float64Array | Factor }[],
  { clusters, pairs }: Dataset,
  errors: Errors,
  option: string,
): void {
  const isClustered = Boolean(clusters ?? pairs);
  if (errors === "model" && !isClustered) return;
  const [largest, ...others] = terms
    .flatMap(({ name, values }) => ("levels" in values ? { name, levels: values.levels.length } : []))
    .sort((a, b) => b.levels - a.levels);
  const total = others.reduce((sum, { levels }) => sum + levels, 0);
  if (total <= MOST_OTHER_LEVELS) return;
  const names = listed(
    others.map(({ name }) => quoted(name)),
    4,
  );
  throw new InputError(
    `besides those of ${quoted(largest!.name)}, the model has ${grouped(total)} levels, of ${names}; with robust errors, the limit is ${MOST_OTHER_LEVELS}.`,
    {
      option,
      fix: `Merge levels with \`recode\`, or remove a column.${isClustered ? "" : " `errors: model` has no such limit."}`,
    },
  );
}
