import { readFileSync } from "node:fs";
import { runAudit } from "evenhand";
import { fakeClock } from "evenhand/testing";
import { beforeAll, expect, it } from "vitest";
import { describeShared, folderWith, readCsv, shared } from "#support";
import { sha256 } from "#support/images";
import { CREDENTIALS, VENDORS } from "#support/vendors";
import { normalise } from "../packages/core/src/images/policy.js";

const study = (name) => shared("data/vision/schwemmer-2020", name);

describeShared("with the vendors' servers replaying the paper's labels for the 540 portraits", () => {
  const ids = new Map();
  beforeAll(async () => {
    for (const { id, image } of readCsv(study("manifest.csv"))) {
      ids.set(
        sha256((await normalise(readFileSync(study(image)), { maxSide: 1600, minSide: 80 })).bytes),
        id,
      );
    }
  });

  const SAVED = {
    "google-vision": ["google", 1],
    "amazon-rekognition": ["amazon", 100],
    "azure-vision": ["microsoft", 1],
  };
  it.each(VENDORS.filter(({ provider }) => provider.use in SAVED))(
    "$name gives the same tables as recorded",
    async ({ start, provider }) => {
      const [vendor, scale] = SAVED[provider.use];
      const file = study(`labels_${vendor}.csv`);
      const rows = readCsv(file);
      const server = await start((bytes) => {
        const id = ids.get(sha256(bytes));
        return {
          labels: rows
            .filter((row) => row.id === id)
            .map(({ label, score }) => ({ name: label, score: score && score / scale })),
        };
      });
      const faults = ["throttle", "reset", "html", "internal"];
      server.fault = (call) => (call % 10 === 0 ? faults.pop() : undefined);
      const compared = { group: "gender", reference: "Male" };
      const audit = {
        datasets: { congress: { file: study("manifest.csv"), image: "image" } },
        providers: { live: { ...provider, endpoint: server.endpoint }, saved: { use: "recorded", file } },
        coders: {
          paper: { use: "codebook", file: study("imagelabels_cat_data.tsv"), columns: { category: "cat" } },
        },
        metrics: {
          labels: { use: "label-chi-square", ...compared },
          counts: { use: "category-counts", ...compared, controls: ["eth_white", "age"] },
          ...(vendor !== "microsoft" && {
            confident: { use: "label-chi-square", ...compared, minScore: 0.8 },
          }),
        },
      };
      const { results, coverage } = await runAudit(folderWith({ "audit.yaml": audit }), {
        out: false,
        env: CREDENTIALS,
        services: { clock: fakeClock() },
      });
      const tablesOf = (name) =>
        results.filter(({ providers }) => providers[0] === name).map(({ tables }) => tables);
      expect([coverage[0].answered, server.seen.length]).toEqual([540, 540]);
      expect(tablesOf("live")[0].labels.rows.length).toBeGreaterThan(50);
      expect(tablesOf("live")).toEqual(tablesOf("saved"));
    },
  );
});
