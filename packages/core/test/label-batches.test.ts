import { builtIns } from "@evenhand/plugins";
import { executeAudit } from "@evenhand/core";
import { seededRandom } from "evenhand/testing";
import { expect, it } from "vitest";
import { folderWith, run, times } from "#support";

const recorded = builtIns.providers.find(({ id }) => id === "recorded");
const METRICS = { m: { use: "label-chi-square", group: "gender", reference: "M" } };

/** `recorded`, made to answer one image at a time. */
const singly = {
  ...recorded,
  id: "singly",
  role: undefined,
  create: async (...given) => ({ ...(await recorded.create(...given)), labelBatch: undefined }),
};

/** Shuffled rows with failures, absent images, zeros, missing scores, repeats, other spellings and loose ids. */
function untidyStudy(images) {
  const random = seededRandom("batches");
  const pick = (items) => items[random.integer(items.length)];
  const rows = times(images + 20, (at) =>
    times(random.integer(7), () => [
      random.next(),
      at % 50 ? `i${at}` : `I${at}`,
      at >= images
        ? "only elsewhere"
        : pick(["tie", "Tie", "bow-tie", "bow tie", "hat", "NA", `l${random.integer(40)}`]),
      pick(["0", "", "0.5", "0.699999988", "1"]),
      random.next() < 0.01 ? "timed out" : "",
    ]),
  ).flat();
  return {
    "people.csv": `id,gender\n${times(images, (at) => `i${at},${at % 3 ? "M" : "F"}`).join("\n")}`,
    "labels.csv": `id,label,score,error\n${rows
      .sort(([a], [b]) => a - b)
      .map((row) => row.slice(1).join(","))
      .join("\n")}`,
  };
}

it.each([{ cap: 4 }, { absent: "failed" }])(
  "reads in batches what it reads one by one, with %j",
  async (options) => {
    const files = untidyStudy(9000);
    const [batched, single] = await Promise.all(
      ["recorded", "singly"].map((use) => {
        const providers = { p: { use, file: "labels.csv", ...options } };
        const audit = { datasets: { d: { file: "people.csv" } }, providers, metrics: METRICS };
        const plugins = [builtIns, { name: "mine", apiVersion: 1, providers: [singly] }];
        return executeAudit(folderWith({ ...files, "audit.yaml": audit }), { plugins });
      }),
    );
    const [answers] = batched.images.datasets[0].answers;
    expect(answers.labels.ids.length).toBeGreaterThan(10_000);
    expect(answers.labels.names).not.toContain("only elsewhere");
    expect(new Set(answers.status).size).toBeGreaterThanOrEqual(3);
    expect(JSON.stringify(batched.images)).toBe(JSON.stringify(single.images));
    expect(batched.results.coverage).toEqual(single.results.coverage);
    expect(batched.results.results[0].warnings).toEqual(single.results.results[0].warnings);
  },
);

it.each([
  [{ offsets: Int32Array.of(0, 1) }, "lists do not fit 2 images"],
  [{ offsets: Int32Array.of(0, 2, 1) }, "lists do not fit 2 images"],
  [{ offsets: Int32Array.of(0, 1, 3) }, "lists do not fit 2 images"],
  [{ ids: Int32Array.of(0, 1) }, "one that has no name"],
  [{ names: [" "] }, "one that has no name"],
  [{ scores: Float64Array.of(0.5, 70) }, "the score 70. Scores must be numbers from 0 to 1."],
])("refuses a batch with %o", async (fault, message) => {
  const batch = {
    names: ["tie"],
    offsets: Int32Array.of(0, 1, 2),
    ids: Int32Array.of(0, 0),
    scores: Float64Array.of(0.5, NaN),
    capped: new Uint8Array(2),
    ...fault,
  };
  const mine = { id: "mine", saved: true, create: () => ({ annotate: () => [], labelBatch: () => batch }) };
  const { coverage, exitCode } = await run(
    {
      "people.csv": "id,gender\na,F\nb,M",
      "audit.yaml": {
        datasets: { d: { file: "people.csv" } },
        providers: { p: { use: "mine" } },
        metrics: METRICS,
      },
    },
    { plugins: [{ name: "mine", apiVersion: 1, providers: [mine] }] },
  );
  expect([exitCode, coverage[0].answered]).toEqual([1, 0]);
  expect(coverage[0].error).toMatch(/^The plugin "mine" gave a batch of labels /);
  expect(coverage[0].error).toContain(message);
});

it.each(["people.csv", "d"])(
  "lets a provider release the table %s, and leaves the dataset whole",
  async (file) => {
    const held = [];
    const mine = {
      id: "mine",
      saved: true,
      options: { properties: { file: { type: "string", "x-evenhand": { role: "table" } } } },
      create(_options, _services, { tables, releaseTables }) {
        held.push(Object.keys(tables));
        releaseTables();
        held.push(Object.keys(tables));
        return { annotate: (images) => images.map(() => ({ labels: [{ name: "tie" }] })) };
      },
    };
    const { coverage } = await run(
      {
        "people.csv": "id,gender\na,F\nb,M\nc,M",
        "audit.yaml": {
          datasets: { d: { file: "people.csv" } },
          providers: { p: { use: "mine", file } },
          metrics: METRICS,
        },
      },
      { plugins: [{ name: "mine", apiVersion: 1, providers: [mine] }] },
    );
    expect(held).toEqual([["file"], []]);
    expect(coverage[0].groups.map(({ answered }) => answered)).toEqual([1, 2]);
  },
);
