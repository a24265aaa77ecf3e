import type { Readable } from "node:stream";
import { decompress } from "./decompress.js";

export interface ResponseHead {
  url: string;
  status: number;
  statusText: string;
  headers: Headers;
}

/** A body that has yet to be read. */
interface Unread {
  chunks: AsyncGenerator<Buffer, void>;
  cancel(): void;
}

const NO_BODY = [204, 205, 304];
const UTF8 = new TextDecoder();

export function toResponse(head: ResponseHead, received: Readable, signal?: AbortSignal | null): Response {
  if (NO_BODY.includes(head.status)) {
    received.resume();
    return new LazyResponse(head, new Response());
  }
  const plain = decompress(received, head.headers.get("content-encoding"));
  return new LazyResponse(head, { chunks: withFetchErrors(plain, signal), cancel: () => received.destroy() });
}

async function* withFetchErrors(chunks: AsyncIterable<Buffer>, signal?: AbortSignal | null) {
  try {
    yield* chunks;
  } catch (cause) {
    if (!signal?.aborted) throw new TypeError("terminated", { cause });
  }
  signal?.throwIfAborted();
}

/** A `Response` that makes no web stream unless one is needed. */
class LazyResponse extends Response {
  override readonly type = "basic";
  override readonly url: string;
  override readonly status: number;
  override readonly statusText: string;
  override readonly ok: boolean;
  override readonly headers: Headers;
  /** Undefined once the body has been read without a web stream. */
  #body: Unread | Response | undefined;

  constructor({ url, status, statusText, headers }: ResponseHead, body: Unread | Response) {
    super();
    this.url = url;
    this.status = status;
    this.statusText = statusText;
    this.ok = status < 300;
    this.headers = headers;
    this.#body = body;
  }

  override async text(): Promise<string> {
    return UTF8.decode(await this.#read());
  }

  override async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  override async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    return new Uint8Array(await this.#read());
  }

  override async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.bytes()).buffer;
  }

  override get body(): Response["body"] {
    return this.#standard().body;
  }

  override get bodyUsed(): boolean {
    return this.#body instanceof Response ? this.#body.bodyUsed : !this.#body;
  }

  override blob(): Promise<Blob> {
    return this.#standard().blob();
  }

  override formData(): Promise<FormData> {
    return this.#standard().formData();
  }

  override clone(): Response {
    return new LazyResponse(this, this.#standard().clone());
  }

  async #read(): Promise<Buffer> {
    const body = this.#body;
    if (!body || body instanceof Response) return Buffer.from(await this.#standard().arrayBuffer());
    this.#body = undefined;
    const chunks: Buffer[] = [];
    for await (const chunk of body.chunks) chunks.push(chunk);
    return Buffer.concat(chunks);
  }

  /** Hands the body over to one of Node's own responses. */
  #standard(): Response {
    const body = this.#body;
    if (body instanceof Response) return body;
    this.#body = new Response(body ? toWebStream(body) : "", { headers: this.headers });
    if (!body) void this.#body.arrayBuffer();
    return this.#body;
  }
}

function toWebStream(body: Unread): ReadableStream<Uint8Array> {
  return new ReadableStream({
    type: "bytes",
    async pull(controller) {
      const { value } = await body.chunks.next();
      // The stream takes a chunk's memory for its own, and a Buffer may share that with others.
      if (value) return controller.enqueue(new Uint8Array(value));
      controller.close();
      controller.byobRequest?.respond(0);
    },
    cancel: () => body.cancel(),
  });
}
