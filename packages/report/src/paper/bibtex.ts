/** Turns references in APA style into BibTeX. Text in any other style is kept whole, as a note. */
import { escapeLatex } from "./latex-text.js";
import { slugOf } from "./file-names.js";

interface Entry {
  type: string;
  /** Values are LaTeX already. */
  fields: Record<string, string | undefined>;
}

const APA = /^(?<authors>.+?)\s\((?<year>\d{4})[a-z]?(?:, [^)]*)?\)\.\s(?<rest>.+)$/;
const LINK =
  /\s*(?:https?:\/\/(?:dx\.)?doi\.org\/|\bdoi:\s*)(?<doi>10\.\S+?)\.?$|\s*(?<url>https?:\/\/\S+?)\.?$/i;
const PERSON = /([^,]+), ((?:\p{Lu}\p{Ll}?\.[ -]?)+)(?:, (Jr\.|Sr\.|I{2,3}\b))?(?:,? (?:& |and )|,\s*|$)/guy;
const ARTICLE =
  /^(?<title>.+[.?!]) (?<journal>[^.?!]+?), (?<volume>\d+)(?:\((?<number>[^)]+)\))?(?:, (?:Article )?(?<pages>\w+(?:[-–]\w+)?))?\.?$/;
const PROCEEDINGS =
  /^(?<title>.+?[.?!]) (?:In |(?=Proceedings|Findings of|Advances in))(?<book>.+?)(?:(?:,| \(pp\.) (?<pages>\d+[-–]\d+)\)?)?(?:\. (?<publisher>[^.]+))?\.?$/;
const BOOK = /^(?<title>.+) \((?<edition>\w+) ed\.\)\. (?<publisher>.+?)\.?$/;
const TITLE_AND_SOURCE = /^(?<title>.+?[.?!])(?: (?<source>\p{L}.*?)\.?)?$/u;

export function toBibtex(references: readonly string[]): string {
  const keys = new Set<string>();
  const entries = references.map((reference) => {
    const text = reference.replace(/\s+/g, " ").trim();
    const stem =
      (slugOf(text.split(/[,(.]/)[0]!).replaceAll("-", "").slice(0, 20) || "reference") +
      (yearIn(text) ?? "");
    let key = stem;
    for (let copy = 2; keys.has(key); copy++) key = `${stem}-${copy}`;
    keys.add(key);
    // A style sorts an entry that has no author by its `key`.
    const { type, fields } = parseApa(text) ?? { type: "misc", fields: { key, note: escapeLatex(text) } };
    const lines = Object.entries(fields).flatMap(([name, value]) => (value ? `  ${name} = {${value}}` : []));
    return `@${type}{${key},\n${lines.join(",\n")}\n}\n`;
  });
  return entries.join("\n");
}

const yearIn = (text: string) => /\b(?:1[6-9]|20)\d\d(?!\d)/.exec(text)?.[0];

function parseApa(text: string): Entry | undefined {
  const { authors, year, rest } = APA.exec(text)?.groups ?? {};
  if (!authors || !rest) return undefined;
  const { doi, url } = LINK.exec(rest)?.groups ?? {};
  const { type, fields } = parseWork(rest.replace(LINK, ""));
  // Styles print these two verbatim, so only what would end the field is encoded.
  const verbatim = (link?: string) => link?.replace(/[{}\\]/g, encodeURIComponent);
  return {
    type,
    fields: { author: formatAuthors(authors), year, ...fields, doi: verbatim(doi), url: verbatim(url) },
  };
}

/** Reads what follows the year: the title, and where the work appeared. */
function parseWork(text: string): Entry {
  const parts = [PROCEEDINGS, ARTICLE, BOOK, TITLE_AND_SOURCE]
    .map((form) => form.exec(text)?.groups)
    .find(Boolean);
  const field = (name: string) => parts?.[name] && escapeLatex(parts[name]);
  return {
    type: parts?.journal ? "article" : parts?.book ? "inproceedings" : parts?.edition ? "book" : "misc",
    fields: {
      // The inner braces keep a style from lowering capitals, as in "WordNet".
      title: `{${escapeLatex((parts?.title ?? text).replace(/\.$/, ""))}}`,
      journal: field("journal"),
      booktitle: field("book"),
      volume: field("volume"),
      number: field("number"),
      pages: field("pages")?.replace(/[-–]+/, "--"),
      edition: field("edition"),
      publisher: field("publisher"),
      howpublished: field("source"),
    },
  };
}

/** People as "Surname, Initials", joined by "and". Anything else is one name, such as an organisation's. */
function formatAuthors(text: string): string {
  const named = text.replace(/,? et al\.?$/, "");
  const list = named.replace(/(?:…|\.\.\.|\. \. \.) .*/, "").trim();
  const people = [...list.matchAll(PERSON)];
  if (people.map(([whole]) => whole).join("") !== list)
    return `{${escapeLatex(text.replace(/(?<! al)\.$/, ""))}}`;
  const names = people.map(([, surname, initials, suffix]) =>
    escapeLatex([surname, suffix, initials].flatMap((part) => part?.trim() ?? []).join(", ")),
  );
  return [...names, ...(list === text ? [] : ["others"])].join(" and ");
}
