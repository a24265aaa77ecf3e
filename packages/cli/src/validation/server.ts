import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { json } from "node:stream/consumers";
import { messageOf, normalise } from "@evenhand/core";
import {
  isSameAnswer,
  renderRatingPage,
  type Answer,
  type KnownRater,
  type RatingAnswer,
  type RatingState,
} from "@evenhand/report";
import { causeOf } from "../write-files.js";
import type { AnswerBook } from "./answer-book.js";
import { RATINGS_FILE } from "./files.js";
import { hashTask, type Task } from "./tasks.js";

const MOST_BODY_BYTES = 65_536;
const NOBODY = "nobody";

type Reply = [status: number, type: string, body: string | Buffer, headers?: Record<string, string>];

const refusal = (status: number, message: string): Reply => [status, "text/plain; charset=utf-8", message];
const data = (value: unknown): Reply => [200, "application/json", JSON.stringify(value)];

interface ServerOptions {
  /** Where the images' paths start from. */
  folder: string;
  port: number;
  warn: (message: string) => void;
  /** Whether the sample on disk is no longer the one that is served. */
  sampleChanged: () => boolean;
}

const isAmong = (chosen: unknown, offered?: readonly string[]) =>
  Array.isArray(chosen) && chosen.every((each) => offered?.includes(each as string) ?? true);

const fits = ({ labels, choices }: Task, { ticked, shows }: Answer) =>
  isAmong(ticked, labels) && isAmong(shows, [...choices, NOBODY]) && shows.length > 0 === choices.length > 0;

/** Serves the tasks on loopback. An image is known only by a hash, since its id or path can tell its group. */
export async function serveTasks(
  tasks: readonly Task[],
  book: AnswerBook,
  { folder, port, warn, sampleChanged }: ServerOptions,
): Promise<{ server: Server; url: string }> {
  const page = await renderRatingPage();
  const byHash = new Map(tasks.map((task) => [hashTask(task), task]));

  async function image({ image: place }: Task): Promise<Reply> {
    try {
      const remote = /^https?:\/\//i.test(place)
        ? await fetch(place, { signal: AbortSignal.timeout(30_000) })
        : undefined;
      if (remote && !remote.ok) throw new Error(`HTTP ${remote.status}`);
      const { bytes, sent } = await normalise(
        remote ? Buffer.from(await remote.arrayBuffer()) : await readFile(resolve(folder, place)),
        { maxSide: 1600, minSide: 1 },
      );
      return [200, `image/${sent.format}`, bytes];
    } catch (error) {
      warn(`${place.replace(/\?.*/, "")} cannot be shown: ${messageOf(error)}`);
      return refusal(404, "The image cannot be shown.");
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
        answer: book.get(rater, each),
      })),
    };
  }

  function knownRaters(): KnownRater[] {
    return book.raters.map((name) => ({ name, rated: tasks.filter((task) => book.get(name, task)).length }));
  }

  function save(rater: string, task: Task | undefined, { ticked, shows, replaces }: RatingAnswer): Reply {
    if (!task) return refusal(400, "This page is of another sample. Reload it.");
    if (
      !fits(task, { ticked, shows }) ||
      (replaces && !(isAmong(replaces.ticked) && isAmong(replaces.shows)))
    )
      return refusal(400, "That answer does not fit the task. Reload the page.");
    const saved = book.get(rater, task);
    // A page sends an answer again if the reply to it was lost.
    if (isSameAnswer(saved, { ticked, shows })) return data({});
    if (saved && replaces !== undefined && !isSameAnswer(saved, replaces))
      return refusal(409, "Another answer to this image was saved under your name, perhaps in another tab.");
    try {
      book.add(rater, task, { ticked, shows });
      return data({});
    } catch (error) {
      const message = `${RATINGS_FILE} could not be written: ${causeOf(error)}.`;
      warn(message);
      return refusal(500, `${message} Put that right, and save again.`);
    }
  }

  async function answer(request: IncomingMessage): Promise<Reply> {
    const {
      host,
      origin,
      "sec-fetch-site": site,
      "content-type": type,
      "content-length": length,
    } = request.headers;
    const ours = ["127.0.0.1", "localhost"].map(
      (name) => `${name}:${(server.address() as AddressInfo).port}`,
    );
    // The Host check keeps out a site whose name has been pointed at this machine.
    if (
      !ours.includes(host!) ||
      (origin !== undefined && origin !== `http://${host}`) ||
      (site !== undefined && site !== "same-origin" && site !== "none")
    )
      return refusal(403, "Only the rating page itself may ask. Type its address into the browser.");
    const route = `${request.method} ${request.url}`;
    if (route === "GET /")
      return [200, "text/html; charset=utf-8", page.html, { "content-security-policy": page.policy }];
    if (route === "GET /raters") return data(knownRaters());
    const name = /^GET \/image\/(\w+)$/.exec(route)?.[1];
    const shown = name && (byHash.get(name) ?? (site === undefined && tasks[Number(name)]));
    if (shown) return image(shown);
    if (route !== "POST /start" && route !== "POST /answer") return refusal(404, "There is nothing here.");
    if (!type?.startsWith("application/json") || !(Number(length) <= MOST_BODY_BYTES))
      return refusal(400, "The request must be short JSON.");
    const body = (await json(request).catch(() => null)) as RatingAnswer | null;
    const typed = typeof body?.rater === "string" ? body.rater.normalize().trim() : "";
    const rater = book.nameOf(typed);
    if (!book.raters.includes(rater) && !/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._'-]{0,59}$/u.test(typed))
      return refusal(400, "Give a name of letters and digits.");
    if (sampleChanged())
      return refusal(410, "The sample has changed. Start `evenhand rate` again, and reload this page.");
    if (route === "POST /start") return data(stateOf(rater));
    const { image: hash, index } = body!;
    const isByPosition = hash === undefined && origin === undefined && Number.isInteger(index);
    return save(rater, isByPosition ? tasks[index!] : byHash.get(hash!), body!);
  }

  const server = createServer((request, response) => {
    void answer(request)
      .catch((error: unknown) => refusal(500, messageOf(error)))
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
