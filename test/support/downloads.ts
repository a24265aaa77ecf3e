// The files that the examples download, for tests that need no other outside data.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tsvParse } from "d3-dsv";
import { globSync } from "tinyglobby";
import { describeIf, ROOT, shared } from "./index.js";

const hasShared = existsSync(shared("data"));

/** The folder to pass as `--mirror`. `npm run data` puts the files under examples/. */
export const MIRROR = hasShared ? shared("data") : join(ROOT, "examples");

const areFetched = () =>
  globSync("examples/*/downloads.tsv", { cwd: ROOT, absolute: true }).every((list) =>
    tsvParse(readFileSync(list, "utf8")).every(({ path }) => existsSync(join(dirname(list), path))),
  );

export const describeDownloads = (name, body) =>
  describeIf(
    hasShared || areFetched(),
    "the examples' data is missing; `npm run data` fetches it.",
    name,
    body,
  );
