declare const serviceType: unique symbol;

/** A service's name, carrying its type. At run time it is the plain string. */
export type Token<Service> = string & { readonly [serviceType]?: Service };

export type Injection = Readonly<Record<string, Token<unknown>>>;

export type Injected<Inject extends Injection> = {
  [Name in keyof Inject]: Inject[Name] extends Token<infer Service> ? Service : never;
};

/** Progress notes for the person watching. They are not saved; use a warning for what readers need. */
export interface Logger {
  debug(message: string): void;
  info(message: string): void;
}
export const Logger: Token<Logger> = "logger";

export interface PostRequest {
  /** By their names in lower case. */
  headers: Record<string, string>;
  body: string;
  signal: AbortSignal;
}

export type PostResponse = Pick<Response, "ok" | "status" | "text"> & { headers: Pick<Headers, "get"> };

/** `fetch`, except that it goes through the environment's proxy, and refuses in an offline run. */
export interface Http {
  fetch(url: string | URL, init?: RequestInit): Promise<Response>;
  /**
   * A POST that follows no redirect and reads the whole response. It takes half the CPU time of `fetch`, which counts
   * at hundreds of calls a second. A replacement for this service may lack it.
   */
  post?(url: string | URL, request: PostRequest): Promise<PostResponse>;
  /** The proxy for an address, with its credentials, for an SDK that makes its own connections. */
  proxyFor?(url: string | URL): URL | undefined;
}
export const Http: Token<Http> = "http";

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
}
export const Clock: Token<Clock> = "clock";

/** Seeded from the audit's `seed` and the entry's name, so that other entries cannot disturb it. */
export interface Random {
  /** Uniform on [0, 1). */
  next(): number;
  /** Uniform on 0 to `bound` - 1. */
  integer(bound: number): number;
  /** An independent stream, the same for the same label however much of this one has been used. */
  fork(label: string): Random;
}
export const Random: Token<Random> = "random";

/** Paths are relative to the audit file. Every file read is recorded among the run's inputs. */
export interface Files {
  resolve(path: string): string;
  bytes(path: string): Promise<Uint8Array>;
  /** The file's text, with any line ends. Without `encoding`, it may be UTF-8, UTF-16 or Latin-1. */
  text(path: string, encoding?: string): Promise<string>;
  /** Checks and records a file that the plugin will read for itself, and gives its absolute path. */
  register(path: string): Promise<string>;
  /** The SHA-256 of a file, or of all that a folder holds; undefined if there is nothing at the path. */
  checksum(path: string): Promise<string | undefined>;
  /**
   * The text files that a path, folder or glob stands for, in order of name. From a folder, only those
   * with one of these extensions. Read to the end, they are recorded as one input.
   */
  each(pattern: string, extensions: readonly string[]): AsyncIterable<FoundFile>;
}

export interface FoundFile {
  /** Relative to the audit file, with forward slashes. */
  path: string;
  text: (encoding?: string) => Promise<string>;
}
export const Files: Token<Files> = "files";

/** Environment variables. A value read here is masked in everything that the host prints or saves. */
export interface Secrets {
  get(name: string): string | undefined;
  /** Throws an error that names the variable to set. */
  require(name: string): string;
  /** A variable that is no secret, such as a region. It is not masked. */
  setting(name: string): string | undefined;
}
export const Secrets: Token<Secrets> = "secrets";
