import type { FailOnOptions, Metadata, Sharp } from "sharp";
import { LIMITS, megabytes } from "../base/limits.js";
import type { ImagePolicy } from "../config/types.js";
import { repairJpeg } from "./jpeg.js";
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
const ONLY_PADDING = /^(.*extraneous bytes before marker 0xd9\s*)+$/;

class DecodingFault extends ImageFault {
  /** @param complaint The decoder's own words. */
  constructor(readonly complaint: string) {
    super(CORRUPT);
  }
}

export const FILE_TOO_LARGE = `The file is over ${megabytes(LIMITS.imageBytes)}`;

const UNKNOWN_RANGE = "so it is not clear what value is white; save it with 8 bits a channel";

async function open(bytes: Buffer, failOn: FailOnOptions): Promise<Sharp> {
  const { default: sharp } = await import("sharp");
  return sharp(bytes, { failOn, limitInputPixels: false });
}

/** Reads only the header, and refuses an image that the policy rules out. */
export async function inspect(bytes: Buffer, { maxSide, minSide }: ImagePolicy): Promise<Metadata> {
  const fault = formatFault(bytes);
  if (fault) throw new ImageFault(fault);
  const image = await open(bytes, "error");
  const metadata = await image.metadata().catch(() => Promise.reject(new ImageFault(CORRUPT)));
  const { width, height } = metadata;
  if (width * height > LIMITS.imagePixels)
    throw new ImageFault(`The image is too large: over ${LIMITS.imagePixels / 1e6} megapixels`);
  if (metadata.depth !== "uchar" && metadata.depth !== "ushort")
    throw new ImageFault(`The image has floating-point, signed or 32-bit values, ${UNKNOWN_RANGE}`);
  const short = Math.min(width, height);
  if (short < minSide) throw new ImageFault(`The image is too small: a side is under ${minSide} pixels`);
  if (Math.round((short * maxSide) / Math.max(width, height)) < minSide) {
    throw new ImageFault(
      `The image is too narrow: shrunk to ${maxSide} pixels, a side would be under ${minSide}`,
    );
  }
  return metadata;
}

type Prepared = { bytes: Buffer; sent: Sent };

/** The image as an upright sRGB JPEG or PNG within the policy. One that already is so goes unchanged. */
export async function normalise(bytes: Buffer, policy: ImagePolicy): Promise<Prepared> {
  const header = await inspect(bytes, policy);
  try {
    // Any lesser setting lets a damaged photo through, with its lower part grey.
    return await prepare(await open(bytes, "warning"), header, policy, bytes);
  } catch (error) {
    const repaired = header.format === "jpeg" && error instanceof DecodingFault && repairJpeg(bytes);
    if (!repaired) throw error;
    return prepareRepaired(repaired, header, policy);
  }
}

/** The decoder reports only its first complaint, so one about padding at the very end shows that the picture is whole. */
async function prepareRepaired(bytes: Buffer, header: Metadata, policy: ImagePolicy): Promise<Prepared> {
  try {
    return await prepare(await open(bytes, "warning"), header, policy);
  } catch (error) {
    if (!(error instanceof DecodingFault) || !ONLY_PADDING.test(error.complaint)) throw error;
    return prepare(await open(bytes, "error"), header, policy);
  }
}

/** @param original The file, if it is sound and so may be sent as it is. */
async function prepare(
  image: Sharp,
  header: Metadata,
  policy: ImagePolicy,
  original?: Buffer,
): Promise<Prepared> {
  const { format, width, height, orientation = 1, ...metadata } = header;
  const plain =
    original !== undefined &&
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
  if (!plain || (!shrunk && original.length > MAX_BYTES_SENT)) steps.push("converted");

  const decoded = <Value>(output: Promise<Value>) =>
    output.catch((error: Error) => Promise.reject(new DecodingFault(error.message)));
  if (metadata.depth === "ushort") {
    const { channels } = await decoded(image.stats());
    const brightest = Math.max(
      ...channels.slice(0, metadata.hasAlpha ? -1 : undefined).map(({ max }) => max),
    );
    // Such an image would be sent as black.
    if (brightest > 0 && brightest < 2 ** 12)
      throw new ImageFault(`The image uses no more than 12 of its 16 bits, ${UNKNOWN_RANGE}`);
  }
  if (plain && steps.length === 0) {
    // Only decoding the whole image shows that it is not cut short.
    await decoded(image.resize(32, 32, { fit: "fill" }).raw().toBuffer());
    return { bytes: original, sent: { format, width, height, steps } };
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
