import { inspect, isDeepStrictEqual } from "node:util";
import { messageOf } from "../base/problems.js";
import { quoted } from "../contract/text.js";
import type { CheckName, Conformance } from "./types.js";

/** A definition breaks the contract. */
export class ConformanceError extends Error {
  override readonly name = "ConformanceError";

  constructor(
    subject: string,
    readonly faults: readonly { check: CheckName; message: string }[],
  ) {
    const lines = faults.map(({ check, message }) => `  ${check}: ${message}`);
    super([`The ${subject} breaks the contract.`, ...lines].join("\n"));
  }
}

/** Gathers the outcomes of checks, so that an author sees every fault at once. */
export class Checks {
  private readonly outcome: Conformance = { passed: [], skipped: {} };
  private readonly faults: { check: CheckName; message: string }[] = [];

  constructor(
    private readonly kind: string,
    private readonly id: string,
  ) {}

  /** `body` throws to fail, and returns a reason to skip. False if it failed. */
  async run(check: CheckName, body: () => Promise<string | void> | string | void): Promise<boolean> {
    try {
      const reason = await body();
      if (reason) this.outcome.skipped[check] = reason;
      else if (!this.outcome.passed.includes(check)) this.outcome.passed.push(check);
      return true;
    } catch (error) {
      this.faults.push({ check, message: messageOf(error) });
      return false;
    }
  }

  finish(): Conformance {
    if (this.faults.length) throw new ConformanceError(`${this.kind} ${quoted(this.id)}`, this.faults);
    return this.outcome;
  }
}

/** Throws `message`, with the first place where the two differ. */
export function expectSame(before: unknown, after: unknown, message: string, path: string[] = []): void {
  if (isDeepStrictEqual(before, after)) return;
  if (before && after && typeof before === "object" && typeof after === "object") {
    for (const key of new Set([...Object.keys(before), ...Object.keys(after)]))
      expectSame(Reflect.get(before, key), Reflect.get(after, key), message, [...path, key]);
  }
  const show = (value: unknown) => inspect(value, { breakLength: Infinity, maxArrayLength: 5 });
  throw new Error(`${message} At ${path.join(".") || "the top"}, ${show(before)} became ${show(after)}.`);
}
