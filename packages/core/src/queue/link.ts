import { isIP } from "node:net";
import type * as BullMQ from "bullmq";
import type { Redis } from "ioredis";
import { sentence } from "../base/fault.js";
import { messageOf } from "../base/problems.js";
import type { Session } from "../host/session.js";
import { addressOf, type Address } from "./address.js";
import { PREFIX } from "./keys.js";
import { SCRIPTS, type Script } from "./scripts.js";
import { unlessAborted } from "./waiting.js";

const CONNECT_MS = 8000;
const RECONNECT_MS = 250;

/** A process's connections to Redis. The first must succeed; after that, they wait for Redis to come back. */
export class Link {
  /** How often a connection has been lost. After that, Redis may hold older data, or none. */
  drops = 0;
  readonly redis: Redis;
  /** For subscriptions, which end with the connection. */
  readonly listener: Redis;
  private established = false;

  private constructor(
    readonly address: Address,
    readonly bull: typeof BullMQ,
    Client: typeof Redis,
  ) {
    const { host, port, db, username, password, tls } = address;
    this.redis = new Client({
      ...{ host, port, db, username, password },
      tls: tls ? { servername: isIP(host) ? undefined : host } : undefined,
      protocol: 2,
      lazyConnect: true,
      keepAlive: 10_000,
      autoResubscribe: false,
      maxRetriesPerRequest: null,
      retryStrategy: () => (this.established ? RECONNECT_MS : null),
    });
    this.listener = this.redis.duplicate();
    for (const client of [this.redis, this.listener]) client.on("error", () => muffle(client));
    // Every BullMQ queue and worker listens to the shared connection. It adds to this limit, so 0 would not do.
    this.redis.setMaxListeners(1000);
    for (const { name, lua } of SCRIPTS) this.redis.defineCommand(`${PREFIX}:${name}`, { lua });
  }

  static async open(session: Session, url: string): Promise<Link> {
    const address = addressOf(session, url);
    const [bull, { Redis: Client }] = await libraries();
    const link = new Link(address, bull, Client);
    try {
      await unlessAborted(session.signal, link.connect());
    } catch (error) {
      link.close();
      session.signal.throwIfAborted();
      throw link.refusal(error);
    }
    link.watch((message) => session.emit({ type: "log", level: "info", source: "queue", message }));
    return link;
  }

  get isUp(): boolean {
    return this.redis.status === "ready" && this.listener.status === "ready";
  }

  /** What every BullMQ queue and worker is made with. Its check of the server would print to the console. */
  get bullOptions(): BullMQ.QueueBaseOptions & { prefix: string } {
    return { connection: this.redis, prefix: `${PREFIX}:jobs`, skipVersionCheck: true };
  }

  run<Result>(script: Script, keys: string[], ...values: (string | number)[]): Promise<Result> {
    const commands = this.redis as unknown as Record<string, (...values: unknown[]) => Promise<Result>>;
    return commands[`${PREFIX}:${script}`]!(keys.length, ...keys, ...values);
  }

  /** An error of Redis's, without the command that it carries, which may be the one with the password. */
  failure(error: unknown): Error {
    return new Error(`The queue at ${this.address.shown} failed: ${this.quote(error)}`);
  }

  close(): void {
    this.established = false;
    for (const client of [this.redis, this.listener]) {
      muffle(client);
      client.disconnect();
    }
  }

  private async connect(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    // `connect` says only that the connection closed. The reason comes as an event.
    const failed = new Promise<never>((_, reject) => {
      for (const client of [this.redis, this.listener]) client.on("error", reject);
      timer = setTimeout(() => reject(new Error(`no answer came within ${CONNECT_MS / 1000} s`)), CONNECT_MS);
    });
    const connected = Promise.all([this.redis.connect(), this.listener.connect()]);
    await Promise.race([failed, connected]).finally(() => clearTimeout(timer));
    this.established = true;
  }

  private watch(say: (message: string) => void): void {
    let away = false;
    for (const client of [this.redis, this.listener]) {
      client.on("close", () => {
        this.drops++;
        if (this.established && !away) say(`Lost the connection to ${this.address.shown}. Waiting for it.`);
        away = true;
      });
      client.on("ready", () => {
        if (!away || !this.isUp) return;
        away = false;
        say("Connected again.");
      });
    }
  }

  private refusal(error: unknown): Error {
    const { shown, password, tls } = this.address;
    if (/^(WRONGPASS|NOAUTH|ERR invalid password)/.test(messageOf(error))) {
      return new Error(
        password === undefined
          ? `The queue at ${shown} needs a password. Give it as redis://:password@host.`
          : `The queue at ${shown} refused the user name or password.`,
      );
    }
    const fix = /certificate/i.test(messageOf(error))
      ? "To trust a private authority, name its certificate in NODE_EXTRA_CA_CERTS."
      : `Check that Redis or Valkey is running there, ${tls ? "with" : "without"} TLS.`;
    return new Error(`Cannot connect to the queue at ${shown}: ${this.quote(error)} ${fix}`);
  }

  private quote(error: unknown): string {
    const { password } = this.address;
    const text = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    return sentence(password ? text.replaceAll(password, "[secret]") : text);
  }
}

/** ioredis handles a socket's first error only. A TLS handshake that is cut short can raise a second, which would end the process. */
function muffle({ stream }: Partial<Pick<Redis, "stream">>): void {
  stream?.on("error", () => undefined);
}

async function libraries() {
  try {
    return await Promise.all([import("bullmq"), import("ioredis")]);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new Error(
      "This copy of evenhand cannot use a queue: the editor's built-in engine comes without BullMQ. Install evenhand with npm, and run that.",
      { cause: error },
    );
  }
}
