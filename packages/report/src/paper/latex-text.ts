const GREEK = {
  α: "alpha",
  β: "beta",
  δ: "delta",
  η: "eta",
  θ: "theta",
  κ: "kappa",
  μ: "mu",
  ρ: "rho",
  σ: "sigma",
  τ: "tau",
  χ: "chi",
  Δ: "Delta",
};

/** What LaTeX would take for markup, and the symbols of statistics that pdfLaTeX cannot read as they are. */
const COMMANDS: Record<string, string> = {
  ...Object.fromEntries([..."&%$#_"].map((char) => [char, `\\${char}`])),
  ...Object.fromEntries(Object.entries(GREEK).map(([letter, name]) => [letter, `$\\${name}$`])),
  "\\": "\\textbackslash{}",
  // BibTeX counts braces even after a backslash.
  "{": "\\textbraceleft{}",
  "}": "\\textbraceright{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "`": "\\textasciigrave{}",
  // At the start of a row, these would be read as options of the line break before it.
  "[": "{[}",
  "]": "{]}",
  "*": "{*}",
  "−": "$-$",
  "≤": "$\\leq$",
  "≥": "$\\geq$",
  "≈": "$\\approx$",
  "≠": "$\\neq$",
  "∞": "$\\infty$",
};

/** Text as LaTeX that prints it, on one line. */
export function escapeLatex(text: string): string {
  return text
    .normalize("NFC")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/\u200b/g, "")
    .replace(/./gu, (char) => COMMANDS[char] ?? char)
    .replace(/-(?=-)/g, "-{}")
    .replace(/(?<=^|[\s(])"/g, "``")
    .replaceAll('"', "''");
}

/** Whether LaTeX source has characters beyond the Latin letters and punctuation that pdfLaTeX knows. */
export const needsUnicodeFont = (latex: string): boolean => /[^\s -\u017f\u0218-\u021b–—‘’“”…€]/u.test(latex);
