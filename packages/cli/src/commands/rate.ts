import { once } from "node:events";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { EXIT, findAuditFile, messageOf } from "@evenhand/core";
import { counted } from "@evenhand/core/results";
import { print, printError, displayPath } from "../console.js";
import { fileError } from "../run-folder.js";
import { RATINGS_FILE, TASKS_FILE, validationFolder } from "../validation/files.js";
import { recoverFolder } from "../write-files.js";

export async function rate(
  target: string,
  { dir, port = 0 }: { dir?: string; port?: number },
): Promise<number> {
  const [{ RatingsFile }, { serveTasks }, { readTasks, watchForChange }] = await Promise.all([
    import("../validation/ratings-file.js"),
    import("../validation/server.js"),
    import("../validation/tasks.js"),
  ]);
  const audit = await findAuditFile(target).catch((error: unknown) =>
    Promise.reject(fileError(target, messageOf(error))),
  );
  const [tasksFile, ratingsFile] = [TASKS_FILE, RATINGS_FILE].map((name) =>
    join(validationFolder(audit, dir), name),
  ) as [string, string];
  await recoverFolder(dirname(tasksFile));
  if (!existsSync(tasksFile))
    throw fileError(
      tasksFile,
      "there are no tasks here.",
      "Draw them with `evenhand sample`, or name their folder with --dir.",
    );
  const tasks = await readTasks(tasksFile);
  const { server, url } = await serveTasks(tasks, await RatingsFile.open(ratingsFile), {
    folder: dirname(audit),
    port,
    warn: printError,
    sampleChanged: watchForChange(tasksFile),
  });
  const stopped = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
  print(
    `Open ${url} to rate ${counted(tasks.length, "image")}.\nEach answer is saved to ${displayPath(ratingsFile)} as it is given. Ctrl-C stops.`,
  );
  await stopped;
  server.close().closeAllConnections();
  return EXIT.ok;
}
