import { expect, it } from "vitest";
import { run } from "#support";
import { lookupAudit, lookupPlugin, vectorsIn } from "#support/words";

it.each(["Token,Vector,,", "Token,,Vector,"])("reads every dimension below the titles %s", async (titles) => {
  const files = {
    "model.csv": `${titles}\nword,V1,V2,V3\nthe,0.5,-1.25,2.5\nman,1.5,2.5,3.5\n`,
    "audit.yaml": lookupAudit({ use: "vectors", file: "model.csv" }, ["the"]),
  };
  expect(vectorsIn(await run(files, { plugins: [lookupPlugin] }))).toEqual({ the: [0.5, -1.25, 2.5] });
});
