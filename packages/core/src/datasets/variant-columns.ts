import type { Audit } from "../config/types.js";
import type { Row } from "../contract/output.js";
import { levelKey, quoted } from "../contract/text.js";

/**
 * Gives a metric's stacked rows a column for each key of their providers' `host.each`. `provider` becomes the name
 * in the audit file, since metrics analyse each provider's rows apart, and a trend runs across these.
 */
export function withVariantColumns(
  reference: string,
  rows: readonly Row[],
  columns: readonly string[],
  providers: Audit["providers"],
): { rows: readonly Row[]; added: string[]; warnings: string[] } {
  const variants = rows.map(({ provider }) => providers.get(String(provider))?.variant);
  const added = [...new Set([...new Set(variants)].flatMap((variant) => Object.keys(variant?.values ?? {})))];
  const clash = added.find((key) => columns.some((column) => levelKey(column) === levelKey(key)));
  if (clash !== undefined) {
    const warning = `${reference} has its own column ${quoted(clash)}, so it gains no columns from \`host.each\`. Rename that key.`;
    return { rows, added: [], warnings: [warning] };
  }
  return {
    rows: rows.map((row, at) => {
      const variant = variants[at];
      return variant ? { ...row, ...variant.values, provider: variant.original } : row;
    }),
    added,
    warnings: [],
  };
}
