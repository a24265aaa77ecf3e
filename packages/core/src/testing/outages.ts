import { setTimeout } from "node:timers/promises";
import { faultOf, type Fault } from "../base/fault.js";
import type { ErrorKind } from "../contract/provider-error.js";
import type { Http } from "../contract/services.js";
import { createHttp } from "../host/http.js";
import type { Checks } from "./checks.js";
import type { Outage, ProviderTrial } from "./types.js";

const REFUSALS = {
  throttled: { status: 429, kind: "retry" },
  unavailable: { status: 503, kind: "retry" },
  denied: { status: 401, kind: "stop" },
} satisfies Partial<Record<Outage, { status: number; kind: ErrorKind }>>;

/** An `Http` that can be made to fail. */
export class FlakyHttp implements Http {
  calls = 0;
  outage: Outage | null = null;

  constructor(private readonly inner: Http = createHttp(process.env)) {}

  readonly fetch: Http["fetch"] = async (url, init) => {
    this.calls++;
    if (this.outage === null) return this.inner.fetch(url, init);
    if (this.outage !== "hang")
      return Response.json(
        { error: { message: "A simulated outage." } },
        { status: REFUSALS[this.outage].status },
      );
    const signal = init?.signal;
    signal?.throwIfAborted();
    return new Promise((_, reject) =>
      signal?.addEventListener("abort", () => reject(signal.reason as Error)),
    );
  };
}

/**
 * Checks error kinds and cancellation.
 * @param call Asks about one item, and gives the fault in its answer, if any.
 */
export async function checkOutages(
  checks: Checks,
  { outage, cancelWithin = 2000 }: ProviderTrial,
  http: FlakyHttp,
  call: (signal: AbortSignal) => Promise<Fault | undefined>,
): Promise<void> {
  const cause = outage ?? (http.calls ? (next: Outage | null) => void (http.outage = next) : undefined);
  const attempt = (signal: AbortSignal) => call(signal).catch((error: unknown) => faultOf(error, "stop"));

  await checks.run("errors", async () => {
    if (!cause) return "It made no call through `Http`, and the trial has no `outage`.";
    for (const [name, { status, kind }] of Object.entries(REFUSALS)) {
      cause(name as Outage);
      const fault = await attempt(new AbortController().signal).finally(() => cause(null));
      if (fault?.kind === kind) continue;
      const got = fault ? `an error that the host takes as "${fault.kind}"` : "an answer";
      throw new Error(
        `HTTP ${status} must give an error of the kind "${kind}", but gave ${got}. Throw \`httpError(response)\`.`,
      );
    }
    return undefined;
  });

  await checks.run("cancellation", async () => {
    const [caller, timer] = [new AbortController(), new AbortController()];
    cause?.("hang");
    try {
      const ended = attempt(caller.signal).then(() => true);
      const endsIn = (time: number) =>
        Promise.race([ended, setTimeout(time, false, { signal: timer.signal })]);
      const early = await endsIn(cause ? 100 : 0);
      caller.abort();
      if (!(await endsIn(cancelWithin)))
        throw new Error(
          `A call went on for ${cancelWithin} ms after it was cancelled. Pass \`signal\` to whatever it waits for.`,
        );
      return early ? "The call ended before it could be cancelled." : undefined;
    } finally {
      timer.abort();
      cause?.(null);
    }
  });
}
