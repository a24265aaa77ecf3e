import { isIP } from "node:net";
import type * as BullMQ from "bullmq";
import type { Redis } from "ioredis";
import { sentence } from "../base/fault.js";
import { messageOf } from "../base/problems.js";
import type { Session } from "../host/session.js";
import { parseAddress, type Address } from "./address.js";
import { PREFIX } from "./keys.js";
import { SCRIPTS, type Script } from "./scripts.js";
import { unlessAborted } from "./waiting.js";

const CONNECT_MS = 8000;
const RECONNECT_MS = 250;
/** The errors that show a cluster. A hosted one may pass for a single server until a script names two keys. */
const CLUSTER = /\b(CROSSSLOT|CLUSTERDOWN|MOVED \d+)\b|in cluster mode/;

/** A process's connections to Redis. The first must succeed; after that, they wait for Redis to come back. */
export class RedisConnection {
  /** How often a connection has been lost. After that, Redis may hold older data, or none. */
  disconnects = 0;
  readonly redis: Redis;
  /** The client for subscriptions, which end when its connection does. */
  readonly listener: Redis;
  private established = false;
  /** What the server said of itself when it was first reached. Empty if this user may not ask. */
  private info = "";

  private constructor(
    readonly address: Address,
    readonly bullmq: typeof BullMQ,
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
    for (const client of [this.redis, this.listener]) client.on("error", () => ignoreSocketErrors(client));
    // Every BullMQ queue and worker listens to the shared connection. It adds to this limit, so 0 would not do.
    this.redis.setMaxListeners(1000);
    for (const { name, lua } of SCRIPTS) this.redis.defineCommand(`${PREFIX}:${name}`, { lua });
  }

  static async open(
    session: Pick<Session, "source" | "secrets" | "signal" | "emit">,
    url: string,
  ): Promise<RedisConnection> {
    const address = parseAddress(session, url);
    const [bullmq, { Redis: Client }] = await importLibraries();
    const connection = new RedisConnection(address, bullmq, Client);
    try {
      await unlessAborted(session.signal, connection.connect());
    } catch (error) {
      connection.close();
      session.signal.throwIfAborted();
      throw connection.connectError(error);
    }
    const log = (message: string) => session.emit({ type: "log", level: "info", source: "queue", message });
    connection.reportOutages(log);
    if (connection.mayEvict)
      log(
        `Redis at ${address.shown} may evict keys when its memory is full, which would lose jobs and paid answers. Set its maxmemory-policy to noeviction.`,
      );
    return connection;
  }

  get isUp(): boolean {
    return this.redis.status === "ready" && this.listener.status === "ready";
  }

  private get mayEvict(): boolean {
    return /^maxmemory_policy:(?!noeviction)/m.test(this.info);
  }

  /** The options of every BullMQ queue and worker. The version check is skipped because it prints to the console. */
  get bullOptions(): BullMQ.QueueBaseOptions & { prefix: string } {
    return { connection: this.redis, prefix: `${PREFIX}:jobs`, skipVersionCheck: true };
  }

  run<Result>(script: Script, keys: string[], ...values: (string | number)[]): Promise<Result> {
    const commands = this.redis as unknown as Record<string, (...values: unknown[]) => Promise<Result>>;
    return commands[`${PREFIX}:${script}`]!(keys.length, ...keys, ...values);
  }

  /** Rewraps a Redis error without the command attached to it, which may hold the password. */
  wrapError(error: unknown): Error {
    if (CLUSTER.test(messageOf(error)))
      return new Error(
        `The queue at ${this.address.shown} is a cluster, which evenhand cannot use. Give it a single Redis or Valkey server, with cluster mode off.`,
      );
    return new Error(`The queue at ${this.address.shown} failed: ${this.describeError(error)}`);
  }

  close(): void {
    this.established = false;
    for (const client of [this.redis, this.listener]) {
      ignoreSocketErrors(client);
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
    const connected = Promise.all([this.redis.connect(), this.listener.connect()]).then(async () => {
      this.info = await this.redis.info().catch(() => "");
    });
    await Promise.race([failed, connected]).finally(() => clearTimeout(timer));
    if (/^cluster_enabled:1/m.test(this.info)) throw new Error("The server is in cluster mode");
    this.established = true;
  }

  private reportOutages(log: (message: string) => void): void {
    let isDown = false;
    for (const client of [this.redis, this.listener]) {
      client.on("close", () => {
        this.disconnects++;
        if (this.established && !isDown) log(`Lost the connection to ${this.address.shown}. Waiting for it.`);
        isDown = true;
      });
      client.on("ready", () => {
        if (!isDown || !this.isUp) return;
        isDown = false;
        log("Connected again.");
      });
    }
  }

  private connectError(error: unknown): Error {
    const { shown, password, tls } = this.address;
    if (/^(WRONGPASS|NOAUTH|ERR invalid password)/.test(messageOf(error))) {
      return new Error(
        password === undefined
          ? `The queue at ${shown} needs a password. Give it as redis://:password@host.`
          : `The queue at ${shown} refused the user name or password.`,
      );
    }
    if (CLUSTER.test(messageOf(error))) return this.wrapError(error);
    const fix = /certificate/i.test(messageOf(error))
      ? "To trust a private authority, name its certificate in NODE_EXTRA_CA_CERTS."
      : `Check that Redis or Valkey is running there, ${tls ? "with" : "without"} TLS.`;
    return new Error(`Cannot connect to the queue at ${shown}: ${this.describeError(error)} ${fix}`);
  }

  private describeError(error: unknown): string {
    const { password } = this.address;
    const text = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    return sentence(password ? text.replaceAll(password, "[secret]") : text);
  }
}

/** ioredis handles a socket's first error only. A TLS handshake that is cut short can raise a second, which would end the process. */
function ignoreSocketErrors({ stream }: Partial<Pick<Redis, "stream">>): void {
  stream?.on("error", () => undefined);
}

async function importLibraries() {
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
