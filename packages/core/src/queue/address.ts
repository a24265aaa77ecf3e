import { AuditError } from "../base/problems.js";
import type { Session } from "../host/session.js";

export interface Address {
  host: string;
  port: number;
  db: number;
  tls: boolean;
  username?: string;
  password?: string;
  /** The URL to show in messages, without its user name or password. */
  shown: string;
}

const FORM =
  "Give it as redis://[user:password@]host[:port][/database], or with rediss:// for TLS, and percent-encode any / ? # or % in the password.";

/** Reads a queue's URL. No error quotes it, since a URL that is wrong may have its password anywhere. */
export function parseAddress(
  { source, secrets }: Pick<Session, "source" | "secrets">,
  text: string,
): Address {
  const wrong = (fault: string) =>
    new AuditError([
      { severity: "error", file: source.file, message: `the queue's address ${fault}.`, fix: FORM },
    ]);
  if (text === "") throw wrong("is missing: neither --queue nor EVENHAND_QUEUE gives one");
  if (!/^rediss?:\/\//i.test(text.trim())) throw wrong("does not start with redis:// or rediss://");
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname) throw wrong("is not a valid URL");
  if (!/^(\/\d{0,5})?$/.test(url.pathname) || url.search || url.hash)
    throw wrong("has more than a database's number after its host");
  const decoded = (part: string) => {
    try {
      return decodeURIComponent(part) || undefined;
    } catch {
      throw wrong("has a stray % in its user name or password");
    }
  };
  // A provider's program inherits the environment, and may quote it. The password alone could be any word.
  if (url.password) secrets.hide(text.trim(), "[queue]", false);
  const port = Number(url.port || 6379);
  return {
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port,
    db: Number(url.pathname.slice(1)),
    tls: url.protocol === "rediss:",
    username: decoded(url.username),
    password: decoded(url.password),
    shown: `${url.protocol}//${url.hostname}:${port}${url.pathname.replace(/^\/$/, "")}`,
  };
}
