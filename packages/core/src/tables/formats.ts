import { InputError } from "../contract/errors.js";

interface OtherFormat {
  /** How its files start, as Latin-1. Formats that are zip archives are told by their entries instead. */
  start?: RegExp;
  what: string;
  fix: (name: string) => string;
}

const withPandas =
  (read: string, packages: string, write: "csv" | "parquet" = "csv") =>
  (name: string) =>
    `Convert it: python -c "import pandas; pandas.${read}('${name}').to_${write}('${name}.${write}', index=False)" (after pip install ${packages}).`;

const withR = (read: string) => (name: string) =>
  `Convert it: Rscript -e "write.csv(${read.replace("FILE", `'${name}'`)}, '${name}.csv', row.names = FALSE)"`;

/** Formats that hold tables but are not read, each with the way to one that is. */
const OTHER_FORMATS = {
  stata: {
    // eslint-disable-next-line no-control-regex -- Before Stata 13, a file starts with its version and byte order.
    start: /^(<stata_dta>|[f-s][\x01\x02]\x01\0)/,
    what: "a Stata dataset",
    fix: withPandas("read_stata", "pandas"),
  },
  spss: { start: /^\$FL[23]/, what: "an SPSS dataset", fix: withPandas("read_spss", "pandas pyreadstat") },
  sas: {
    start: /^\0{12}\xc2\xea\x81\x60/,
    what: "a SAS dataset",
    fix: () => "Export it as CSV, with PROC EXPORT.",
  },
  feather: {
    start: /^(ARROW1\0|FEA1\0)/,
    what: "a Feather (Arrow) file",
    fix: withPandas("read_feather", "pandas pyarrow", "parquet"),
  },
  arrow: {
    start: /^\xff{4}.{2}\0\0/s,
    what: "an Arrow stream",
    fix: (name) =>
      `Convert it: python -c "import pyarrow.ipc as i, pyarrow.parquet as p; p.write_table(i.open_stream('${name}').read_all(), '${name}.parquet')" (after pip install pyarrow).`,
  },
  rds: { start: /^X\n\0\0\0/, what: "an R object (RDS)", fix: withR("readRDS(FILE)") },
  rdata: { start: /^RDX[23]\nX\n/, what: "an R workspace", fix: withR("get(load(FILE))") },
  ods: { what: "an OpenDocument spreadsheet (ODS)", fix: withPandas("read_excel", "pandas odfpy") },
  xls: {
    start: /^\xd0\xcf.\xe0\xa1\xb1/s,
    what: "an old or password-protected Excel workbook",
    fix: () => "Save it as xlsx with no password, or as CSV.",
  },
  xlsb: { what: "a binary Excel workbook (xlsb)", fix: () => "Save it as xlsx or CSV." },
  numbers: { what: "an Apple Numbers document", fix: () => "Export it as xlsx or CSV." },
  pickle: {
    start: /^\x80\p{Cc}[\x95c]/u,
    what: "a Python pickle",
    fix: () => "Export it as Parquet or CSV.",
  },
  sqlite: { start: /^SQLite format 3\0/, what: "an SQLite database", fix: () => "Export the table as CSV." },
  pdf: { start: /^%PDF/, what: "a PDF", fix: () => "Export the data as CSV." },
  tar: { start: /^.{257}ustar(\0| {2}\0)/s, what: "a tar archive", fix: () => "Unpack it first." },
  compressed: {
    start: /^(BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!\p{Cc}{2})/u,
    what: "compressed with something other than gzip or zip",
    fix: () => "Unpack it first.",
  },
} satisfies Record<string, OtherFormat>;

/** @param name The file's name, which differs from `file` if it was unpacked from that. */
export function otherFormatError(id: keyof typeof OTHER_FORMATS, file: string, name = file): InputError {
  const { what, fix } = OTHER_FORMATS[id];
  // A name that a shell or Python could take for code stays out of the command.
  const safeName = /^[\p{L}\p{N}_./ ()+,=@-]+$/u.test(name) ? name : "FILE";
  return new InputError(`the file is ${what}, which cannot be read.`, {
    place: { file },
    fix: (name === file ? "" : "It is inside an archive. ") + fix(safeName),
  });
}

/** Throws if the bytes start like a format that is not read. */
export function refuseOtherFormats(bytes: Buffer, file: string, name = file): void {
  const head = bytes.toString("latin1", 0, 300);
  for (const [id, { start }] of Object.entries<OtherFormat>(OTHER_FORMATS))
    if (start?.test(head)) throw otherFormatError(id as keyof typeof OTHER_FORMATS, file, name);
}

/** Which of the formats that are read, other than text, a file starts like. */
export function binaryFormatOf(bytes: Buffer): "gzip" | "zip" | "Parquet" | undefined {
  const start = bytes.toString("hex", 0, 4);
  if (start.startsWith("1f8b")) return "gzip";
  if (start === "504b0304" || start === "504b0506") return "zip";
  // A column's name may start with "PAR1" too, but text has no control character after that.
  return /^PAR1[^]{0,8}[^\P{Cc}\t\r\n\x80-\x9f]/u.test(bytes.toString("latin1", 0, 16))
    ? "Parquet"
    : undefined;
}
