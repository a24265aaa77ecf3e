import { InputError } from "../contract/errors.js";
import type { Secrets } from "../contract/services.js";

/** No credential is shorter, and masking "1" or "true" wherever it occurs would wreck the results. */
const SHORTEST_SECRET = 6;

/** A variable with such a name holds a credential, and not a setting. */
export const CREDENTIAL_NAME = /^[A-Z\d_]*(TOKEN|KEY|SECRET|PASSWORD)(_[A-Z\d]+)*$/;

/** Hands out environment variables, and remembers them so that they can be kept out of all output. */
export class SecretMasker implements Secrets {
  private readonly hidden = new Map<string, string>();
  private readonly credentials = new Set<string>();

  constructor(private readonly environment: Readonly<Record<string, string | undefined>>) {}

  get(name: string): string | undefined {
    const value = this.environment[name] || undefined;
    if (value !== undefined) this.hide(value.trim(), `\${env:${name}}`, CREDENTIAL_NAME.test(name));
    return value;
  }

  require(name: string): string {
    const value = this.get(name);
    if (value !== undefined) return value;
    throw new InputError(`the environment variable ${name} is not set.`, { fix: "Set it, and run again." });
  }

  setting(name: string): string | undefined {
    return this.environment[name] || undefined;
  }

  hide(value: string, standIn: string, isCredential = true): void {
    if (value.length < SHORTEST_SECRET) return;
    if (isCredential) this.credentials.add(value);
    for (const form of [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)]) {
      if (!this.hidden.has(form)) this.hidden.set(form, standIn);
    }
  }

  /** For text that must stay as it is, such as an id, even where it holds some other variable's value. */
  readonly maskCredentials = (text: string): string =>
    [...this.credentials].reduce((masked, value) => masked.replaceAll(value, "[secret]"), text);

  readonly mask = (text: string): string =>
    [...this.hidden]
      .sort(([a], [b]) => b.length - a.length)
      .reduce((masked, [value, standIn]) => masked.replaceAll(value, () => standIn), text);
}
