import { randomUUID } from "node:crypto";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { faultOf } from "../base/fault.js";
import { LIMITS } from "../base/limits.js";
import { messageOf } from "../base/problems.js";
import { VERSION } from "../base/version.js";
import { dispatch } from "../calls/dispatch.js";
import { httpError, ProviderError } from "../contract/provider-error.js";
import { Clock, Http } from "../contract/services.js";
import type { Session } from "../host/session.js";
import { FILE_TOO_LARGE } from "./policy.js";
import { formatFault } from "./sniff.js";

/** Fetches images into their files. `done` is called for each, with the cause if it failed. */
export async function downloadImages(
  { container, signal }: Pick<Session, "container" | "signal">,
  wanted: readonly { url: string; file: string }[],
  done: (url: string, fault?: string) => void,
): Promise<void> {
  const http = container.resolve<Http>(Http);
  await dispatch<(typeof wanted)[number], Buffer>(
    {
      batches: wanted.map((each) => [each]).values(),
      call: async ([image], callSignal) => [
        await fetchImage(http, image!.url, callSignal).then(
          (value) => ({ value }),
          (error: unknown) => {
            const fault = faultOf(error, "fail");
            // One site's long wait must not hold up, or stop, the images of the others.
            return { fault: (fault.retryAfter ?? 0) > 60 ? { ...fault, kind: "fail" } : fault };
          },
        ),
      ],
      async settle(settled) {
        for (const { item, value, fault } of settled) {
          if (value) await saveFile(item.file, value);
          done(item.url, fault && `The download failed: ${fault.message}`);
        }
      },
    },
    {
      perSecond: Infinity,
      concurrency: 6,
      timeout: 60,
      retries: 2,
      clock: container.resolve<Clock>(Clock),
      signal,
    },
  );
}

async function fetchImage(http: Http, url: string, signal: AbortSignal): Promise<Buffer> {
  if (!URL.canParse(url)) throw new ProviderError("skip", "The URL is not valid");
  if (new URL(url).password) throw new ProviderError("skip", "The URL holds a password");
  const response = await http.fetch(url, { signal, headers: { "user-agent": `evenhand/${VERSION}` } });
  if (!response.ok) {
    await response.body?.cancel();
    throw httpError(response, "", httpError(response).kind === "retry" ? "retry" : "skip");
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > LIMITS.imageBytes) throw new ProviderError("skip", FILE_TOO_LARGE);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  const fault = formatFault(bytes);
  if (fault) throw new ProviderError("skip", fault);
  return bytes;
}

async function saveFile(file: string, bytes: Buffer): Promise<void> {
  const part = `${file}.${randomUUID()}.part`;
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(part, bytes);
    await rename(part, file);
  } catch (error) {
    await rm(part, { force: true }).catch(() => undefined);
    throw new Error(`A downloaded image could not be saved: ${messageOf(error)}`, { cause: error });
  }
}
