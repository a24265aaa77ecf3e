import { unescape } from "node:querystring";

/** A shorter secret would also match ordinary words and numbers. */
const SHORTEST_SECRET = 6;

/** Makes a function that hides the stored keys, and the credentials of the proxies in `env`, in a line of text. */
export function createMask(keys: readonly string[], env: NodeJS.ProcessEnv): (text: string) => string {
  const credentials = Object.entries(env).flatMap(([name, address = ""]) =>
    /^https?_proxy$/i.test(name) ? (/^(?:\w+:\/\/)?(.+)@/.exec(address)?.[1] ?? []) : [],
  );
  const spellings = credentials.flatMap((written) => {
    const password = written.slice(written.indexOf(":") + 1);
    return [password, unescape(password), Buffer.from(unescape(written)).toString("base64")];
  });
  const secrets = [...keys, ...spellings].filter(({ length }) => length >= SHORTEST_SECRET);
  return (text) =>
    secrets.reduce(
      (masked, secret) => masked.replaceAll(secret, "[secret]"),
      credentials.reduce((masked, written) => masked.replaceAll(`${written}@`, "[secret]@"), text),
    );
}
