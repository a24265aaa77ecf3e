import { InputError } from "./errors.js";
import { quoted } from "./text.js";

/** Turns text in the named encoding into UTF-8, chunk by chunk. A byte that does not fit becomes U+FFFD. */
export async function* convertToUtf8(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  encoding: string,
): AsyncGenerator<Buffer> {
  const { default: iconv } = await import("iconv-lite");
  if (/^(hex|base64)$/i.test(encoding) || !iconv.encodingExists(encoding)) {
    throw new InputError(`there is no encoding ${quoted(encoding)}.`, {
      fix: "Use a name such as utf-8, windows-1251, shift_jis, gbk, big5 or euc-kr.",
    });
  }
  const decoder = iconv.getDecoder(encoding);
  // A chunk can end between the halves of a surrogate pair, which UTF-8 must write together.
  const encoder = iconv.getEncoder("utf8");
  for await (const chunk of chunks) yield encoder.write(decoder.write(chunk));
  yield encoder.write(decoder.end() ?? "");
}
