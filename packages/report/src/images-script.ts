import { jsonScript } from "./html/markup.js";

/**
 * A page opened from disk may load a script, but may not fetch. So the per-image data goes beside the
 * report as one, which also keeps it out of a report that is sent on alone.
 */
export const IMAGES_SCRIPT = "report-images.js";

/** The id of the element that holds the same data in a report that is one file. */
export const EMBEDDED_IMAGES = "embedded-images";

/** By an image's path: a small copy of it as a data URL, or why none could be made. */
export type Previews = Record<string, { url: string } | { fault: "missing" | "unreadable" }>;

export interface ImagesPayload {
  /** The audit file's folder, from the report's. Left out where the report must not look for the images' files. */
  base?: string;
  /** `images.json.gz`, in base64. */
  gzip: string;
  previews?: Previews;
}

const PREFIX = "window.evenhandImages = ";

/** The script that sets an `ImagesPayload`, in pieces, from the pieces of `images.json.gz`. */
export async function* imagesScript(
  gzip: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  base: string,
  previews?: Previews,
): AsyncGenerator<string> {
  yield `${PREFIX}{"base":${JSON.stringify(base)},"gzip":"`;
  // Base64 takes three bytes at a time, so what is left of a piece goes with the next.
  let rest = Buffer.alloc(0);
  for await (const piece of gzip) {
    const bytes = Buffer.concat([rest, piece]);
    const whole = bytes.length - (bytes.length % 3);
    yield bytes.toString("base64", 0, whole);
    rest = bytes.subarray(whole);
  }
  yield `${rest.toString("base64")}"${previews ? `,"previews":${JSON.stringify(previews)}` : ""}};\n`;
}

/** The previews in a script that `imagesScript` wrote. Throws if it is damaged. */
export function previewsIn(script: string): Previews {
  return (JSON.parse(script.slice(PREFIX.length, script.lastIndexOf(";"))) as ImagesPayload).previews ?? {};
}

/** A report that carries its per-image data, and so needs no file beside it. */
export function embedImages(html: string, gzip: Buffer, previews?: Previews): string {
  const payload: ImagesPayload = { gzip: gzip.toString("base64"), previews };
  const element = jsonScript(payload).text.replace("<script", `<script id="${EMBEDDED_IMAGES}"`);
  return html.replace("</head>", () => `${element}\n</head>`);
}
