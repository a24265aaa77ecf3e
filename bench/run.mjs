// Runs Evenhand beside its peers on seeded inputs. docs/performance.md says how to read the tables.
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { chat } from "./cases/chat.mjs";
import { check, small } from "./cases/check.mjs";
import { corpus } from "./cases/corpus.mjs";
import { counts } from "./cases/counts.mjs";
import { designs } from "./cases/designs.mjs";
import { errors } from "./cases/errors.mjs";
import { labels } from "./cases/labels.mjs";
import { quota } from "./cases/quota.mjs";
import { report } from "./cases/report.mjs";
import { rerun } from "./cases/rerun.mjs";
import { association, scan, weat } from "./cases/weat.mjs";
import { words } from "./cases/words.mjs";
import { inTurn } from "./measure.mjs";
import { figure, printTable, ratio } from "./table.mjs";

const CASES = {
  labels,
  errors,
  words,
  counts,
  weat,
  scan,
  association,
  corpus,
  quota,
  chat,
  designs,
  check,
  small,
  rerun,
  report,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: "string", default: "5" },
    scale: { type: "string", default: "1" },
    growth: { type: "boolean", default: false },
  },
});
const [runs, scale] = [Number(values.runs), Number(values.scale)];
if (positionals.some((name) => !(name in CASES)) || !(Number.isInteger(runs) && runs > 0 && scale > 0)) {
  console.error(
    `Usage: npm run bench -- [${Object.keys(CASES).join(" ")}] [--runs 5] [--scale 1] [--growth]`,
  );
  process.exit(2);
}

/** The sides take turns, and a ratio is the median of the turns' ratios, so that a busy moment hits both. */
async function besidePeers({ prepare }) {
  const { work, ours, peers } = await prepare(scale, { alone: false });
  const sides = [ours, ...peers.map(({ run }) => run)];
  const [own, ...others] = await inTurn(sides, Math.min(runs, ...peers.map((peer) => peer.runs ?? runs)));
  return peers.map(({ name, target, agree }, at) => {
    const share = ratio(own, others[at]);
    return {
      work,
      Evenhand: figure(own),
      peer: `${name}: ${figure(others[at])}`,
      ratio: share.toPrecision(2),
      target: target ? `${target}: ${share <= target ? "met" : "missed"}` : "",
      agreement: agree?.(own.at(-1), others[at].at(-1)) ?? "",
    };
  });
}

async function growth({ prepare, growsFrom = 1 }) {
  const small = await prepare(growsFrom * scale, { alone: true });
  const large = await prepare(10 * growsFrom * scale, { alone: true });
  const [before, after] = await inTurn([small.ours, large.ours], Math.min(runs, 3));
  return {
    work: large.work,
    "a tenth of it": figure(before),
    "all of it": figure(after),
    time: `${ratio(after, before).toFixed(1)} times`,
    memory: `${ratio(after, before, "megabytes").toFixed(1)} times`,
  };
}

const rows = [];
for (const name of positionals.length ? positionals : Object.keys(CASES)) {
  const each = CASES[name];
  if (values.growth ? !each.grows : each.grows === "only") continue;
  console.error(`${name}...`);
  if (values.growth) rows.push(await growth(each));
  else rows.push(...(await (each.measure?.(scale, runs) ?? besidePeers(each))));
}
printTable(rows);
const memory = Math.round(totalmem() / 2 ** 30);
console.log(`\nNode ${process.versions.node}, ${cpus().length} cores of ${cpus()[0].model}, ${memory} GB.`);
