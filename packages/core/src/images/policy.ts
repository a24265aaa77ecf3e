import type { Metadata, Sharp } from "sharp";
import { LIMITS, megabytes } from "../base/limits.js";
import type { ImagePolicy } from "../config/types.js";
import { formatFault } from "./sniff.js";

/** Part of every stored answer's key. Raise it only if the same policy would give a different picture. */
export const POLICY_VERSION = 1;

/** The size limit for a prepared image, which is under the smallest of the vendors' limits. */
const MAX_BYTES_SENT = 3_900_000;
const QUALITIES = [92, 80, 60];

export type Step = "turned" | "shrunk" | "converted";

/** What was sent for an image, and what had been done to it. */
export interface Sent {
  format: "jpeg" | "png";
  width: number;
  height: number;
  steps: Step[];
}

/** A fault of one image. Its message does not name the file, so that like faults can be counted together. */
export class ImageFault extends Error {}

const CORRUPT = "The image is corrupt or cut short";

export const FILE_TOO_LARGE = `The file is over ${megabytes(LIMITS.imageBytes)}`;

async function open(bytes: Buffer): Promise<Sharp> {
  const { default: sharp } = await import("sharp");
  // Any lesser setting lets a half-downloaded photo through, with its lower part grey.
  return sharp(bytes, { failOn: "warning", limitInputPixels: false });
}

/** Reads only the header, and refuses an image that the policy rules out. */
export async function inspect(bytes: Buffer, { maxSide, minSide }: ImagePolicy): Promise<Metadata> {
  const fault = formatFault(bytes);
  if (fault) throw new ImageFault(fault);
  const image = await open(bytes);
  const metadata = await image.metadata().catch(() => Promise.reject(new ImageFault(CORRUPT)));
  const { width, height } = metadata;
  if (width * height > LIMITS.imagePixels)
    throw new ImageFault(`The image is too large: over ${LIMITS.imagePixels / 1e6} megapixels`);
  const short = Math.min(width, height);
  if (short < minSide) throw new ImageFault(`The image is too small: a side is under ${minSide} pixels`);
  if (Math.round((short * maxSide) / Math.max(width, height)) < minSide) {
    throw new ImageFault(
      `The image is too narrow: shrunk to ${maxSide} pixels, a side would be under ${minSide}`,
    );
  }
  return metadata;
}

/** The image as an upright sRGB JPEG or PNG within the policy. One that already is so goes unchanged. */
export async function normalise(bytes: Buffer, policy: ImagePolicy): Promise<{ bytes: Buffer; sent: Sent }> {
  const { format, width, height, orientation = 1, ...metadata } = await inspect(bytes, policy);
  const plain =
    (format === "jpeg" || format === "png") &&
    metadata.space === "srgb" &&
    metadata.depth === "uchar" &&
    !metadata.hasAlpha &&
    // A profile names itself in ASCII or in UTF-16.
    (!metadata.icc || ["sRGB", "s\0R\0G\0B"].some((name) => metadata.icc!.includes(name)));
  const shrunk = Math.max(width, height) > policy.maxSide;
  const steps: Step[] = [];
  if (orientation !== 1) steps.push("turned");
  if (shrunk) steps.push("shrunk");
  if (!plain || (!shrunk && bytes.length > MAX_BYTES_SENT)) steps.push("converted");

  const image = await open(bytes);
  const decoded = <Value>(output: Promise<Value>) =>
    output.catch(() => Promise.reject(new ImageFault(CORRUPT)));
  if (plain && steps.length === 0) {
    // Only decoding the whole image shows that it is not cut short.
    await decoded(image.resize(32, 32, { fit: "fill" }).raw().toBuffer());
    return { bytes, sent: { format, width, height, steps } };
  }
  image
    .autoOrient()
    .resize(policy.maxSide, policy.maxSide, { fit: "inside", withoutEnlargement: true })
    .flatten({ background: "white" })
    .toColourspace("srgb");
  for (const quality of QUALITIES) {
    const { data, info } = await decoded(
      image.jpeg({ quality, chromaSubsampling: "4:4:4" }).toBuffer({ resolveWithObject: true }),
    );
    if (data.length <= MAX_BYTES_SENT)
      return { bytes: data, sent: { format: "jpeg", width: info.width, height: info.height, steps } };
  }
  throw new ImageFault("The image is too large to send; lower `images.maxSide`");
}
