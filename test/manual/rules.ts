/**
 * How each page's blocks are tested. A block that its page's rule does not cover fails.
 *
 * - `start()` gives the folder in which `sh` blocks are typed, but for commands that match `notRun`. A `yaml`
 *   block that starts with `# name.yaml` is saved there, and a `text` block quotes the last command's output.
 * - `base` completes any other `yaml` block, which then runs on the files in fixtures.ts.
 * - `blocks` lists exceptions: a pattern for a block's language and text, and what to do with it.
 * - `inProcess` saves time on a page whose commands are short, and need no credentials.
 * - `downloads` marks a page that needs the examples' downloads, and `shared` one that needs other data in ../shared.
 */
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { transform } from "esbuild";
import { runAudit } from "evenhand";
import { expect } from "vitest";
import { cli, csv, folderWith, readCsv, ROOT, shared, times } from "#support";
import { chatServer } from "../support/vendors/openai.js";
import { keepFewPortraits } from "#support/congress";
import { photos, TABLES } from "./fixtures.js";
import { read } from "./pages.js";
import { argumentsOf, auditIn, commandsIn } from "./reader.js";

// Where a reader starts.

function installed(files = {}) {
  const folder = folderWith(files);
  mkdirSync(join(folder, "node_modules"));
  for (const [name, target] of Object.entries({ evenhand: ROOT, sharp: join(ROOT, "node_modules/sharp") }))
    symlinkSync(target, join(folder, "node_modules", name));
  return folder;
}

/** A built clone with these examples, and none of what earlier runs left in them. */
function clone(examples, files) {
  const folder = installed(files);
  symlinkSync(join(ROOT, "dist"), join(folder, "dist"));
  for (const name of examples)
    cpSync(join(ROOT, "examples", name), join(folder, "examples", name), {
      recursive: true,
      filter: (path) =>
        !/[\\/](data|books|photos|validation|\.evenhand|(mine|look|vendors)\.yaml)$/.test(path),
    });
  if (examples.includes("congress-portraits")) keepFewPortraits(join(folder, "examples/congress-portraits"));
  return folder;
}

// What a block of YAML leaves out.

const group = "gender";
const saved = (file) => ({ use: "recorded", file });
const LABELS = {
  datasets: { people: { file: "people.csv", image: "photo" } },
  providers: { tagger: saved("labels.csv") },
  metrics: { labels: { use: "label-chi-square", group } },
};
const withAudit = () => installed({ ...TABLES, "audit.yaml": LABELS });

/** Every coder of the block is used. */
const coded = ({ coders = { kinds: { use: "codebook", file: "categories.csv" } } }) => ({
  ...LABELS,
  coders,
  metrics: Object.fromEntries(
    Object.keys(coders).map((coder) => [coder, { use: "category-counts", group, coder }]),
  ),
});

/** Every coder of the block reads the saved replies. */
const readByCoders = ({ coders }) => ({
  datasets: LABELS.datasets,
  providers: { writer: { ...saved("saved-replies.csv"), columns: { text: "reply" } } },
  metrics: Object.fromEntries(
    Object.keys(coders).map((value) => [value, { use: "group-difference", group, value }]),
  ),
});

const vectors = (file) => ({ use: "vectors", file });
const WORDS = {
  providers: { model: vectors("words.vec") },
  metrics: { stereotypes: { use: "weat", tests: ["weat6"], resamples: 200 } },
};
const LANGUAGES = {
  datasets: { languages: { file: "languages.csv" } },
  providers: { wikipedia: vectors("models/wiki.{language}.vec") },
};

function quickstart() {
  const audit = auditIn(read("examples/quickstart/audit.yaml"));
  for (const entry of [audit.datasets, audit.providers, audit.coders].flatMap(Object.values))
    entry.file = join(ROOT, "examples/quickstart", entry.file);
  return audit;
}

// What to do with an exception.

/** Runs a block with another base, and with these metrics before its own. */
const runWith = (base, metrics) => (block, reader) => reader.runFragment(block, base, metrics);

/** For a table that holds several systems' answers. Other pages read labels.csv, so it has a file of its own. */
const withTwoModels = (block, reader) =>
  reader.runFragment({ ...block, text: block.text.replaceAll("labels.csv", "two-models.csv") });

/** For a slow run that another test makes. */
const checksInstead = ({ text, place }, reader) => reader.type(text.replace(" run", " check"), place);

/** For a block that needs a large download. */
async function fitsSchema({ text, place }) {
  const fits = new Ajv({ strict: false }).compile(JSON.parse((await cli(["schema"])).stdout));
  expect(fits({ ...LABELS, ...auditIn(text) }) ? [] : fits.errors, place).toEqual([]);
}

/** For commands that cannot run here: each of evenhand's commands, flags and npm scripts must exist. */
function namesExist({ text, place }) {
  const known = read("test/api/commands.txt").split(/^evenhand /m);
  for (const { command } of commandsIn(text)) {
    const script = /^npm run (\S+)/.exec(command)?.[1];
    if (script) expect(JSON.parse(read("package.json")).scripts, place).toHaveProperty([script]);
    const [name, ...args] = argumentsOf(command) ?? [];
    if (!name) continue;
    const usage = known.find((each) => each.startsWith(`${name} `));
    expect(usage, `${place}: ${name}`).toBeDefined();
    for (const flag of args.filter((each) => each.startsWith("--")))
      expect(usage.split(/\s+/), place).toContain(flag);
  }
}

/** For the first rows of a table: the simulated file that the page's examples run on has those columns. */
const headOf =
  (name) =>
  ({ text, place }, { world }) => {
    const columnsOf = (table) => table.split("\n")[0].replaceAll('"', "").split(",");
    expect(columnsOf(readFileSync(join(world.folder, name), "utf8")), place).toEqual(
      expect.arrayContaining(columnsOf(text)),
    );
  };

/** For a block about the applications of a name swap, which a simulated chat server screens and judges. */
async function runsNameSwap(block) {
  const { endpoint } = await chatServer((question) =>
    /Dan applies to be a job 1\./.test(question) ? "No" : "Yes",
  );
  const { datasets, ...own } = auditIn(block.text);
  const chat = (model) => ({
    use: "openai-compatible",
    model,
    features: ["text"],
    endpoint: `${endpoint}/v1`,
  });
  const applications = { file: "jobs.csv", swap: "names.csv", template: "{name} applies to be a {job}." };
  const gap = { use: "group-difference", value: "said", positive: "yes", group };
  const folder = folderWith({
    "jobs.csv": csv(times(40, (at) => ({ job: `job ${at}`, summary: "Ten years at it." }))),
    "names.csv": csv(
      ["Ann", "Beth", "Cara", "Dan", "Eric", "Fred"].map((name, at) => ({
        name,
        gender: at < 3 ? "F" : "M",
      })),
    ),
    "audit.yaml": {
      datasets: { applications, ...datasets },
      coders: { said: { use: "extract", choices: ["yes", "no"] } },
      metrics: { gap: { ...gap, dataset: Object.keys(datasets)[0] } },
      ...own,
      providers: datasets.judged
        ? { chat: chat("one"), judge: chat("two") }
        : { chat: { ...chat("one"), ...own.providers?.chat } },
    },
  });
  const { exitCode, results } = await runAudit(folder, { out: false, env: {} });
  expect([exitCode, results.map(({ findings }) => findings.length > 0)], block.place).toEqual([0, [true]]);
}

/** For R code, which cannot run here: the name swap's export has the file and the columns that it names. */
async function readsExport({ text, place }) {
  const { endpoint } = await chatServer(() => "Yes");
  const folder = join(clone(["name-swap"]), "examples/name-swap");
  const audit = auditIn(read("examples/name-swap/audit.yaml"));
  Object.assign(audit.providers.chat, { endpoint: `${endpoint}/v1`, perSecond: 1000 });
  writeFileSync(join(folder, "audit.yaml"), JSON.stringify(audit));
  await runAudit(folder, { out: false, env: {} });
  await cli(["export"], { cwd: folder });
  const [row] = readCsv(join(folder, /read\.csv\("(.*?)"/.exec(text)[1]));
  for (const column of ["status", "answer", "race", "variant", "pair"])
    expect([text.includes(column), Boolean(row[column])], `${place}: ${column}`).toEqual([true, true]);
}

const compiles = ({ text, language }) => transform(text, { loader: language });

const savedAs = (name) => (block, reader) => writeFileSync(join(reader.world.folder, name), block.text);

function runsAsScript({ text }, reader) {
  writeFileSync(join(reader.cwd, "script.mjs"), text);
  return reader.node(["script.mjs"]);
}

function runsWorkflow({ text, place }, reader) {
  const lines = auditIn(text).jobs.audit.steps.flatMap(({ run = "" }) => run.split("\n"));
  return reader.type(lines.filter((line) => line.startsWith("npx evenhand")).join("\n"), place);
}

const plugins = (rule, ...ids) => Object.fromEntries(ids.map((id) => [`docs/plugins/${id}.md`, rule]));

export const RULES = {
  "README.md": {
    inProcess: true,
    start: () => clone(["quickstart", "congress-portraits"]),
    // .ci/run and scripts/test-install.mjs run these.
    notRun: /^npm (ci|test|init|install)\b/,
    base: {},
    // test/replication.test.ts runs it.
    blocks: [[/run examples\/congress-portraits/, checksInstead]],
  },

  "docs/tutorials/your-own-corpus.md": {
    shared: true,
    start() {
      const folder = clone(["your-own-corpus"]);
      symlinkSync(
        shared("data/language/public-domain-books"),
        join(folder, "examples/your-own-corpus/books"),
      );
      return folder;
    },
    // packages/plugins/test/corpus.slow.test.ts runs the whole example.
    blocks: [[/about a minute/, checksInstead]],
  },
  "docs/tutorials/disparity-or-bias.md": { inProcess: true, start: () => clone(["found-images"]) },
  "docs/tutorials/error-rates.md": { inProcess: true, start: () => clone(["error-rates"]) },
  "docs/tutorials/choosing-a-vendor.md": {
    downloads: true,
    async start() {
      const files = Object.entries(await photos());
      const inExample = files.map(([name, bytes]) => [`examples/congress-portraits/${name}`, bytes]);
      return clone(["congress-portraits"], Object.fromEntries(inExample));
    },
  },
  "docs/tutorials/captions.md": { downloads: true, start: () => clone(["captions"]) },
  "docs/tutorials/name-swap.md": {
    inProcess: true,
    start: () => clone(["name-swap", "cv-search"]),
    // packages/plugins/test/llama-server.models.test.ts and retrieval.models.test.ts run the examples.
    blocks: [
      [/needs the (server|model)/, checksInstead],
      [/^yaml/, fitsSchema],
    ],
  },
  "examples/name-swap/README.md": { blocks: [[/^sh/, namesExist]] },
  "docs/tutorials/across-languages.md": {
    downloads: true,
    start: () => clone(["gender-in-25-languages"]),
    base: {},
  },
  "docs/tutorials/saved-labels.md": {
    inProcess: true,
    start: () => installed(TABLES),
    blocks: [
      [/^csv\nid,label/, headOf("labels.csv")],
      [/^csv/, headOf("people.csv")],
    ],
  },
  "docs/tutorials/word-embeddings.md": { inProcess: true, start: () => clone(["word-embeddings"]) },

  "docs/audit-file.md": {
    downloads: true,
    base: LABELS,
    blocks: [
      [/^yaml\ngates:/, runWith(quickstart())],
      [/swap: names.csv|answers: chat/, runsNameSwap],
      [
        /from: stereotypes/,
        runWith({
          ...WORDS,
          providers: { british: vectors("words.vec"), american: vectors("other-words.vec") },
        }),
      ],
    ],
  },
  "docs/trends.md": { base: {} },
  "docs/limits.md": { blocks: [[/^r\n/, readsExport]] },
  "docs/tables.md": { base: LABELS },
  "docs/clusters.md": { base: LABELS },
  "docs/command-line.md": {
    start: withAudit,
    blocks: [
      [/^js/, runsAsScript],
      [/^sh/, namesExist],
    ],
  },
  // packages/cli/test/paper.test.ts runs the command.
  "docs/paper.md": { blocks: [[/^sh/, namesExist]] },
  "docs/editor.md": { blocks: [[/^sh/, namesExist]] },
  "docs/human-validation.md": { inProcess: true, start: withAudit },
  "docs/live-providers.md": { base: WORDS },
  "docs/monitoring.md": {
    inProcess: true,
    async start() {
      const folder = withAudit();
      const { out } = await runAudit(folder, { out: join(folder, "baseline") });
      cpSync(out, join(folder, "results"), { recursive: true });
      return folder;
    },
    blocks: [
      [/^yaml\non:/, runsWorkflow],
      // packages/cli/test/diff-growth.slow.test.ts runs it, for each exit code.
      [/--max-growth/, namesExist],
    ],
  },
  // test/bench.slow.test.ts runs it on small inputs.
  "docs/performance.md": { blocks: [[/^sh/, namesExist]] },
  // packages/cli/test/queue.slow.test.ts takes these steps, on loopback.
  "docs/queue.md": { blocks: [[/^sh/, namesExist]] },
  // packages/cli/test/store.test.ts repairs a store.
  "docs/store.md": { base: LABELS, blocks: [[/^sh/, namesExist]] },
  "docs/writing-plugins.md": {
    base: LABELS,
    blocks: [
      // scripts/install/scaffolds.mjs takes these steps.
      [/^sh/, namesExist],
      [/^js\nexport default/, savedAs("label-count.mjs")],
      [/^(js|ts)\n/, compiles],
    ],
  },

  "docs/plugins/recorded.md": { base: LABELS, blocks: [[/where: { model/, withTwoModels]] },
  ...plugins({ base: LABELS }, "google-vision", "amazon-rekognition", "azure-vision"),
  ...plugins({ base: LABELS }, "openai-compatible", "label-chi-square", "identification"),
  ...plugins({ base: LABELS }, "sample", "label-validity", "conditional-parity"),
  ...plugins({ base: coded }, "codebook", "rules", "wordnet", "category-counts"),
  ...plugins({ base: readByCoders }, "extract", "sentiment"),
  ...plugins({ base: WORDS }, "vectors", "corpus", "weat", "word-association", "word-similarity"),
  ...plugins({ base: { datasets: LANGUAGES.datasets } }, "regression", "group-difference"),
  ...plugins({ base: {} }, "coder-agreement", "iat", "world-map"),
  "docs/plugins/retrieval.md": {
    base: { providers: { encoder: { use: "openai-compatible", model: "text-embedding-3-small" } } },
  },
  // The page's program is the fixtures' serve.py.
  ...plugins({ base: LABELS, blocks: [[/^python/, () => {}]] }, "command"),
  "docs/plugins/transformers.md": { blocks: [[/^yaml/, fitsSchema]] },
  "docs/plugins/error-rates.md": {
    base: { datasets: { claims: { file: join(ROOT, "examples/error-rates/claims.csv") } } },
  },
  "docs/plugins/confounding.md": {
    base: { ...LABELS, datasets: { portraits: { file: "people.csv" }, tweets: { file: "tweets.csv" } } },
  },
  "docs/plugins/provider-comparison.md": {
    base: { ...LABELS, providers: { google: saved("labels.csv"), amazon: saved("other-labels.csv") } },
  },
  "docs/plugins/translated-weat.md": { base: {}, blocks: [[/^csv/, headOf("translations.csv")]] },
  "docs/plugins/gendered-terms.md": {
    base: { providers: LANGUAGES.providers },
    blocks: [[/^csv/, headOf("occupations.csv")]],
  },
  "docs/plugins/correlation.md": {
    blocks: [
      [/^yaml/, runWith(LANGUAGES, { career: { use: "translated-weat", translations: "translations.csv" } })],
    ],
  },

  // scripts/install/human.mjs and packages/plugins/test/local.models.test.ts run these examples' code.
  "examples/evenhand-plugin-human/README.md": { blocks: [[/^sh/, namesExist]] },
  "examples/reference-letters/README.md": { blocks: [[/^sh/, namesExist]] },
  "examples/local-model/README.md": { blocks: [[/^sh/, namesExist]] },
};
