// Runs each example that has a list of downloads, which leaves the checked files in that example's data/ folder.
// `--mirror DIR` takes them from a local folder instead of the network.
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import { globSync } from "tinyglobby";
import { runAudit } from "../dist/index.js";

const { mirror } = parseArgs({ options: { mirror: { type: "string" } } }).values;

for (const example of globSync("examples/*/downloads.tsv").map(dirname)) {
  console.log(`Fetching ${example}/data`);
  await runAudit(example, { out: false, mirror }).catch((error) => {
    console.error(error.message.split("\n").slice(0, 3).join("\n"));
    process.exitCode = 1;
  });
}
