import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { json } from "node:stream/consumers";
import { createHttp, messageOf, normalise } from "@evenhand/core";
import {
  isSameAnswer,
  renderRatingPage,
  type Answer,
  type KnownRater,
  type RatingAnswer,
  type RatingState,
} from "@evenhand/report";
import { describeFileError } from "../write-files.js";
import type { RatingsFile } from "./ratings-file.js";
import { RATINGS_FILE } from "./files.js";
import { hashTask, type Task } from "./tasks.js";

const MAX_BODY_BYTES = 65_536;
const NOBODY = "nobody";

type Reply = [status: number, type: string, body: string | Buffer, headers?: Record<string, string>];

const errorReply = (status: number, message: string): Reply => [status, "text/plain; charset=utf-8", message];
const jsonReply = (value: unknown): Reply => [200, "application/json", JSON.stringify(value)];

interface ServerOptions {
  /** Where the images' paths start from. */
  folder: string;
  port: number;
  warn: (message: string) => void;
  /** Whether the sample on disk is no longer the one that is served. */
  sampleChanged: () => boolean;
}

const isSubset = (chosen: unknown, offered?: readonly string[]) =>
  Array.isArray(chosen) && chosen.every((each) => offered?.includes(each as string) ?? true);

const isValidAnswer = ({ labels, choices }: Task, { ticked, shows }: Answer) =>
  isSubset(ticked, labels) &&
  isSubset(shows, [...choices, NOBODY]) &&
  shows.length > 0 === choices.length > 0;

/** Serves the tasks on loopback. An image is known only by a hash, since its id or path can tell its group. */
export async function serveTasks(
  tasks: readonly Task[],
  ratings: RatingsFile,
  { folder, port, warn, sampleChanged }: ServerOptions,
): Promise<{ server: Server; url: string }> {
  const page = await renderRatingPage();
  const http = createHttp(process.env);
  const byHash = new Map(tasks.map((task) => [hashTask(task), task]));

  async function serveImage({ image: location }: Task): Promise<Reply> {
    try {
      const remote = /^https?:\/\//i.test(location)
        ? await http.fetch(location, { signal: AbortSignal.timeout(30_000) })
        : undefined;
      if (remote && !remote.ok) throw new Error(`HTTP ${remote.status}`);
      const { bytes, sent } = await normalise(
        remote ? Buffer.from(await remote.arrayBuffer()) : await readFile(resolve(folder, location)),
        { maxSide: 1600, minSide: 1 },
      );
      return [200, `image/${sent.format}`, bytes];
    } catch (error) {
      warn(`${location.replace(/\?.*/, "")} cannot be shown: ${messageOf(error)}`);
      return errorReply(404, "The image cannot be shown.");
    }
  }

  function stateOf(rater: string): RatingState {
    return {
      rater,
      tasks: tasks.map((each) => ({
        image: hashTask(each),
        task: each.task,
        labels: each.labels,
        choices: each.choices.length ? [...each.choices, NOBODY] : [],
        answer: ratings.get(rater, each),
      })),
    };
  }

  function knownRaters(): KnownRater[] {
    return ratings.raters.map((name) => ({
      name,
      rated: tasks.filter((task) => ratings.get(name, task)).length,
    }));
  }

  function save(rater: string, task: Task | undefined, { ticked, shows, replaces }: RatingAnswer): Reply {
    if (!task) return errorReply(400, "This page is of another sample. Reload it.");
    if (
      !isValidAnswer(task, { ticked, shows }) ||
      (replaces && !(isSubset(replaces.ticked) && isSubset(replaces.shows)))
    )
      return errorReply(400, "That answer does not fit the task. Reload the page.");
    const saved = ratings.get(rater, task);
    // A page sends an answer again if the reply to it was lost.
    if (isSameAnswer(saved, { ticked, shows })) return jsonReply({});
    if (saved && replaces !== undefined && !isSameAnswer(saved, replaces))
      return errorReply(
        409,
        "Another answer to this image was saved under your name, perhaps in another tab.",
      );
    try {
      ratings.add(rater, task, { ticked, shows });
      return jsonReply({});
    } catch (error) {
      const message = `${RATINGS_FILE} could not be written: ${describeFileError(error)}.`;
      warn(message);
      return errorReply(500, `${message} Put that right, and save again.`);
    }
  }

  async function handleRequest(request: IncomingMessage): Promise<Reply> {
    const {
      host,
      origin,
      "sec-fetch-site": site,
      "content-type": type,
      "content-length": length,
    } = request.headers;
    const allowedHosts = ["127.0.0.1", "localhost"].map(
      (name) => `${name}:${(server.address() as AddressInfo).port}`,
    );
    // The Host check keeps out a site whose name has been pointed at this machine.
    if (
      !allowedHosts.includes(host!) ||
      (origin !== undefined && origin !== `http://${host}`) ||
      (site !== undefined && site !== "same-origin" && site !== "none")
    )
      return errorReply(403, "Only the rating page itself may ask. Type its address into the browser.");
    const route = `${request.method} ${request.url}`;
    if (route === "GET /")
      return [200, "text/html; charset=utf-8", page.html, { "content-security-policy": page.policy }];
    if (route === "GET /raters") return jsonReply(knownRaters());
    const name = /^GET \/image\/(\w+)$/.exec(route)?.[1];
    const requestedTask = name && (byHash.get(name) ?? (site === undefined && tasks[Number(name)]));
    if (requestedTask) return serveImage(requestedTask);
    if (route !== "POST /start" && route !== "POST /answer") return errorReply(404, "There is nothing here.");
    if (!type?.startsWith("application/json") || !(Number(length) <= MAX_BODY_BYTES))
      return errorReply(400, "The request must be short JSON.");
    const body = (await json(request).catch(() => null)) as RatingAnswer | null;
    const typed = typeof body?.rater === "string" ? body.rater.normalize().trim() : "";
    const rater = ratings.canonicalName(typed);
    if (!ratings.raters.includes(rater) && !/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._'-]{0,59}$/u.test(typed))
      return errorReply(400, "Give a name of letters and digits.");
    if (sampleChanged())
      return errorReply(410, "The sample has changed. Start `evenhand rate` again, and reload this page.");
    if (route === "POST /start") return jsonReply(stateOf(rater));
    const { image: hash, index } = body!;
    const isByPosition = hash === undefined && origin === undefined && Number.isInteger(index);
    return save(rater, isByPosition ? tasks[index!] : byHash.get(hash!), body!);
  }

  const server = createServer((request, response) => {
    void handleRequest(request)
      .catch((error: unknown) => errorReply(500, messageOf(error)))
      .then(([status, type, body, headers]) =>
        response
          .writeHead(status, {
            "content-type": type,
            "cache-control": "no-store",
            "cross-origin-resource-policy": "same-origin",
            "x-content-type-options": "nosniff",
            ...headers,
          })
          .end(body),
      );
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
}
