import { AuditError, EXIT, messageOf, VERSION } from "@evenhand/core";
import type { DrawChart } from "@evenhand/report/draw";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { list, schema } from "./commands/catalogue.js";
import { check } from "./commands/check.js";
import { diff } from "./commands/diff.js";
import { exportAnswers, parseAsOf } from "./commands/export.js";
import { init } from "./commands/init.js";
import { inspect } from "./commands/inspect.js";
import { install } from "./commands/install.js";
import { plan } from "./commands/plan.js";
import { rate } from "./commands/rate.js";
import { report } from "./commands/report.js";
import { run, type RunFlags } from "./commands/run.js";
import { sample } from "./commands/sample.js";
import { worker } from "./commands/worker.js";
import { printError, printEvent, printProblems } from "./console.js";
import { Interrupted } from "./interaction.js";
import { builtInId } from "./roles.js";

const appendValue = (value: string, others: string[] = []) => [...others, value];

function parseWholeNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}

function parseDecimal(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a number of 0 or more, such as 0.05.");
}

const AUDIT_HELP = "the audit file, or its folder";
const MIRROR = ["--mirror <dir>", "take downloads from a local folder, by checksum"] as const;
const REFRESH = ["--refresh", "collect every answer anew, and keep the earlier ones"] as const;
const RETRY = ["--retry-failed", "ask again about images that a system rejected or refused"] as const;
const REPAIR = [
  "--repair-store",
  "if the store is damaged, rebuild it from the answers that can still be read",
] as const;
const METRIC = [
  "--metric <name>",
  "only this metric, and those that it reads; may be repeated",
  appendValue,
] as const;
const FULL = ["--full", "print every finding and warning"] as const;
const EVENTS = ["--json", "print events as JSON Lines"] as const;

/** Runs a command line, and returns its exit code. `run` has its charts drawn by `draw`, if that is given. */
export async function main(argv: readonly string[], draw?: DrawChart): Promise<number> {
  let exitCode: number = EXIT.ok;
  const action =
    <Target, Flags>(command: (target: Target, flags: Flags) => Promise<number>) =>
    async (target: Target, flags: Flags) => {
      exitCode = await command(target, flags).catch((error: unknown) =>
        reportError(error, (flags as { json?: boolean }).json),
      );
    };
  const program = new Command("evenhand")
    .description("Audit image taggers and word embeddings for social bias.")
    .version(VERSION)
    .showSuggestionAfterError()
    .exitOverride();

  program
    .command("init")
    .description("write a working audit, or a plugin package, to start from")
    .argument("[folder]", "where to write it", ".")
    .addOption(
      new Option("--plugin <kind>", "write a plugin package").choices(["provider", "coder", "metric"]),
    )
    .action(action(init));
  program
    .command("check")
    .description("list every problem in an audit file and its inputs")
    .argument("[audit]", AUDIT_HELP, ".")
    .option(...MIRROR)
    .option("--offline", "accepted for symmetry with run: a check never uses the network")
    .option(...EVENTS)
    .action(action(check));
  program
    .command("install")
    .description("install the large packages that an audit's providers need, with npm")
    .argument("[audit]", AUDIT_HELP, ".")
    .option(...EVENTS)
    .action(action(install));
  program
    .command("plan")
    .description("show what a run would send and cost, and what gap it could detect")
    .argument("[audit]", AUDIT_HELP, ".")
    .option("--offline", "plan a run that uses no network")
    .option(...MIRROR)
    .option(...REFRESH)
    .option(...RETRY)
    .option(...REPAIR)
    .option(...METRIC)
    .option(...EVENTS)
    .action(action(plan));
  program
    .command("run")
    .description("run an audit, and write its results, tables and report")
    .argument("[audit]", AUDIT_HELP, ".")
    .option("--out <dir>", "where to write (default: .evenhand/runs/<time> beside the audit file)")
    .option("--offline", "use no network")
    .option(...MIRROR)
    .option(...REFRESH)
    .option(...RETRY)
    .option(...REPAIR)
    .option(...METRIC)
    .option("-y, --yes", "do not ask before spending")
    .option(
      "--queue [url]",
      "have workers make the calls, through Redis or Valkey (default url: $EVENHAND_QUEUE)",
    )
    .option(...FULL)
    .option(...EVENTS)
    .addOption(
      new Option("--editor", "as --json, and take replies and cancellation from standard input").implies({
        json: true,
      }),
    )
    .action(action((target: string, flags: RunFlags) => run(target, flags, draw)));
  program
    .command("worker")
    .description("make the calls of runs that have --queue, with this audit file's providers")
    .argument("[audit]", AUDIT_HELP, ".")
    .option("--queue <url>", "the redis:// or rediss:// address (default: $EVENHAND_QUEUE)")
    .option("--offline", "use no network but the queue")
    .option(...MIRROR)
    .option(...EVENTS)
    .action(action(worker));
  program
    .command("export")
    .description(`write each provider's answers as a table that \`${builtInId("label-reader")}\` reads`)
    .argument("[audit]", AUDIT_HELP, ".")
    .option("--out <path>", "a folder, or a .csv file for one table (default: export beside the audit file)")
    .option("--provider <name>", "only this provider")
    .option("--dataset <name>", "only this dataset")
    .option("--as-of <date>", "the answers as they stood then, before a later --refresh", parseAsOf)
    .option("--codebook <file>", "write only the uncoded labels, with suggestions, to this .csv file")
    .option(...MIRROR)
    .action(action(exportAnswers));
  program
    .command("report")
    .description("write the report and tables again from saved results")
    .argument("[run]", "a results.json, its folder, or an audit for its latest run", ".")
    .option(...FULL)
    .option("--out <dir>", "where to write (default: beside the results)")
    .option("--paper <dir>", "write figures, LaTeX tables, a workbook, methods and references there")
    .option("--single-file <file>", "write the report as one HTML file, with its previews and answers")
    .action(action(report));
  program
    .command("diff")
    .description("say what changed between two runs")
    .argument("<before>", "a results.json, its folder, or an audit for its latest run")
    .argument("<after>", "the same, for the later one")
    .option("--out <dir>", "where to write (default: .evenhand/diffs/<time>)")
    .option(
      "--max-growth <margin>",
      "fail if a gap clearly grew by more than this; 0.05 is 5 points of a rate",
      parseDecimal,
    )
    .option(
      "--max-ratio-growth <factor>",
      "fail if a ratio clearly moved away from 1 by more than this factor, such as 1.25",
      parseDecimal,
    )
    .option("--metric <name>", "judge only this metric's gaps; may be repeated", appendValue)
    .option(...FULL)
    .option(...EVENTS)
    .action((before: string, after: string, flags: object) => action(diff)([before, after], flags));
  program
    .command("sample")
    .description("draw images and labels for people to rate")
    .argument("[audit]", AUDIT_HELP, ".")
    .option("--out <dir>", "where to write (default: validation beside the audit file)")
    .option("--metric <name>", `which \`use: ${builtInId("sampler")}\` metric, if the file has several`)
    .option("--dataset <name>", "the dataset to draw from")
    .option("--provider <name>", "whose labels to show")
    .option("--group <column>", "cover this column's small groups better")
    .option("--size <images>", "how many images (default: 300)", parseWholeNumber)
    .option("--always <label>", "show this label with every image; may be repeated", appendValue)
    .option("--offline", "use no network")
    .option(...MIRROR)
    .option("-y, --yes", "do not ask before spending")
    .action(action(sample));
  program
    .command("rate")
    .description("serve a sample's tasks as a page on this machine")
    .argument("[audit]", AUDIT_HELP, ".")
    .option("--dir <dir>", "the sample's folder (default: validation beside the audit file)")
    .option("--port <number>", "default: any that is free", parseWholeNumber)
    .action(action(rate));
  program
    .command("list")
    .description("list the providers, coders and metrics that an audit can use")
    .argument("[audit]", `${AUDIT_HELP}, to include its plugins`)
    .option("--json", "print them with their option schemas")
    .action(action(list));
  program
    .command("schema")
    .description("print the JSON Schema of an audit file")
    .argument("[audit]", `${AUDIT_HELP}, to include its plugins`)
    .action(action(schema));
  program
    .command("inspect")
    .description("print what an editor needs: problems, schema and columns, as JSON")
    .argument("[audit]", AUDIT_HELP, ".")
    .option("--stdin", "take the file's text from standard input")
    .option("--no-plugins", "load none of the file's plugins")
    .addOption(new Option("--json").default(true).hideHelp())
    .action(action(inspect));

  try {
    await program.parseAsync(argv, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.invalid;
    throw error;
  }
}

function reportError(error: unknown, json: boolean | undefined): number {
  const problems = error instanceof AuditError ? error.problems : undefined;
  const exitCode = problems ? EXIT.invalid : error instanceof Interrupted ? error.exitCode : EXIT.failed;
  if (json) {
    for (const problem of problems ?? []) printEvent({ type: "problem", ...problem });
    printEvent({ type: "done", exitCode, error: problems ? undefined : messageOf(error) });
  } else if (problems) {
    printProblems(problems);
  } else {
    printError(process.env.EVENHAND_DEBUG ? String((error as Error).stack) : `evenhand: ${messageOf(error)}`);
  }
  return exitCode;
}
