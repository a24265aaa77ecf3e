/** Real lists have a few codes of their own, while about half of the US states' codes are also countries'. */
const LEAST_SHARE_KNOWN = 0.8;

export const isCountryColumn = (name: string) => /countr|(?<![a-z])(nation|iso(?![a-z]))/i.test(name);

/** Whether these values, of which none is missing, are two-letter country codes. Among those, `NA` is Namibia. */
export function areCountryCodes(values: readonly string[]): boolean {
  if (values.length === 0 || !values.every((value) => /^[A-Z]{2}$/.test(value))) return false;
  const regions = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
  return values.filter((code) => regions.of(code)).length >= LEAST_SHARE_KNOWN * values.length;
}
