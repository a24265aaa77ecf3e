import { valueAt } from "../base/values.js";
import { listed, quoted } from "../contract/text.js";
import type { Result, Results } from "../results/types.js";
import { text } from "./columns.js";
import { failureFindings } from "./failures.js";
import { both, createResult, pairByName, type Both } from "./pairs.js";
import { flattenSettings } from "./settings.js";

const KINDS = {
  model: "The model",
  data: "The data",
  codebook: "The codebook",
  options: "The options",
  version: "The software",
} as const;
const SECTIONS = {
  providers: "model",
  datasets: "data",
  coders: "codebook",
  metrics: "options",
  gates: "options",
} as const;

type Change = { kind: keyof typeof KINDS; what: string; before: string | null; after: string | null };

function findChanges(runs: Both<Results>): Change[] {
  const compare = (kind: Change["kind"], subject: string, values: Both<unknown>): Change[] => {
    const [before, after] = both(
      values,
      (value, side) => new Map(value === undefined ? [] : flattenSettings(value, runs[side]!)),
    );
    return [...new Set([...before.keys(), ...after.keys()])]
      .filter((key) => before.get(key) !== after.get(key))
      .map((key) => ({
        kind,
        what: [subject, key].filter(Boolean).join("."),
        before: before.get(key) ?? null,
        after: after.get(key) ?? null,
      }));
  };
  const entries = Object.entries(SECTIONS).flatMap(([section, kind]) => {
    const own = both(runs, ({ provenance }) =>
      Object.entries((valueAt(provenance.config, [section]) ?? {}) as Record<string, unknown>),
    );
    const pairs = pairByName(own, ([name]) => name);
    const alone = own.flatMap((all, side) =>
      all
        .filter((entry) => !pairs.some((pair) => pair[side] === entry))
        .map(([name]): Change => ({
          kind,
          what: `${section}.${name}`,
          before: side ? null : "there",
          after: side ? "there" : null,
        })),
    );
    const changed = pairs.flatMap((pair) =>
      compare(
        kind,
        `${section}.${pair[1][0]}`,
        both(pair, ([, entry]) => entry),
      ),
    );
    // Of a provider, only these say which system answered.
    const isModel = ({ what }: Change) =>
      /\.(use|file|files|model|revision|version|endpoint|command)$/.test(what);
    return [
      ...alone,
      ...changed.map((change): Change =>
        kind === "model" && !isModel(change) ? { ...change, kind: "options" } : change,
      ),
    ];
  });
  const providers = pairByName(
    both(runs, ({ provenance }) => provenance.providers),
    ({ name }) => name,
  );
  return [
    ...providers.flatMap((pair) =>
      compare(
        "model",
        pair[1].name,
        both(pair, ({ models, fingerprint }) => ({ model: models, fingerprint: fingerprint ?? [] })),
      ),
    ),
    ...entries,
    ...compare(
      "options",
      "",
      both(runs, ({ provenance: { seed, config } }) => ({ seed, images: config.images })),
    ),
    ...compare(
      "version",
      "",
      both(runs, ({ provenance }) => ({
        evenhand: provenance.version,
        ...Object.fromEntries(
          provenance.plugins.map(({ name, version }) => [name, version ?? provenance.version]),
        ),
      })),
    ),
  ];
}

/** What differs in how two runs were made. Any of it can move a result. */
export function compareSetups(runs: Both<Results>, names: Both<string>): Result {
  const rows = findChanges(runs);
  const kinds = Object.entries(KINDS).map(([kind, name]) => ({
    name,
    changes: rows.filter((row) => row.kind === kind),
  }));
  const describe = ({ what, before, after }: Change) =>
    before === null
      ? `${what} is new`
      : after === null
        ? `${what} is gone`
        : after.startsWith("file ")
          ? `${what} has other contents`
          : `${what} went from ${before || "none"} to ${after || "none"}`;
  const same = kinds.filter(({ changes }) => changes.length === 0).map(({ name }) => name.toLowerCase());
  const live = pairByName(
    both(runs, ({ provenance }) => provenance.providers),
    ({ name }) => name,
  ).filter((pair) => pair.every(({ collected }) => collected));
  const gates = pairByName(
    both(runs, (run) => run.gates),
    ({ name }) => name,
  ).filter(([before, after]) => before.name === after.name && before.verdict !== after.verdict);
  const [first, second] = both(names, (name, side) =>
    runs[0].title === runs[1].title || name === runs[side]!.title
      ? quoted(name)
      : `${quoted(name)} (${runs[side]!.title})`,
  );
  return createResult("setup", "What differs between the runs", {
    findings: [
      ...failureFindings(runs, names),
      ...gates.map(
        ([before, after]) => `The gate "${after.name}" went from ${before.verdict} to ${after.verdict}.`,
      ),
      ...kinds
        .filter(({ changes }) => changes.length)
        .map(
          ({ name, changes }) =>
            `${name} ${name.endsWith("s") ? "differ" : "differs"}: ${listed(changes.map(describe), 4)}.`,
        ),
      ...(same.length ? [`No difference is recorded in ${listed(same)}.`] : []),
      ...live.map(([before, after]) =>
        before.collected!.last === after.collected!.last
          ? `${after.title}'s latest answers are from ${after.collected!.last} in both runs. If they are the same stored answers, \`run --refresh\` asks again.`
          : `${after.title}'s latest answers are from ${before.collected!.last} and ${after.collected!.last}. A vendor can change its model without naming a new one.`,
      ),
      `The first run is ${first}, and the second is ${second}.`,
    ],
    tables: {
      changes: {
        description: "Each setting or file that differs. A file is shown by the start of its checksum.",
        columns: [
          text("kind", "model, data, codebook, options or version."),
          text("what", "The setting."),
          text("before", "In the first run."),
          text("after", "In the second."),
        ],
        rows,
      },
    },
  });
}
