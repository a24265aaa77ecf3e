import type { Annotation, ImageCapability, OptionSchema } from "evenhand/plugin";
import { malformedResponse } from "../responses/json.js";

/** People are objects named "person". Only Azure 4.0 has a detector of its own for them. */
export type Feature = ImageCapability | "people";

export const IMAGE_CAPABILITIES = ["labels", "objects", "faces"] as const satisfies ImageCapability[];

export const featuresOption: OptionSchema = {
  type: "array",
  items: { enum: ["labels", "objects", "people", "faces"] },
  minItems: 1,
  uniqueItems: true,
  default: ["labels"],
  description: "What to ask for: any of `labels`, `objects`, `people` and `faces`.",
};

export function offeredFeatures({ features }: { features: readonly Feature[] }): ImageCapability[] {
  return IMAGE_CAPABILITIES.filter(
    (each) => features.includes(each) || (each === "objects" && features.includes("people")),
  );
}

/** Keeps only the features that were asked for. A response that lacks one is malformed, not empty. */
export function keepAskedFeatures(answer: Annotation, asked: readonly ImageCapability[]): Annotation {
  const lacking = asked.find((feature) => !answer[feature]);
  if (lacking) throw malformedResponse(`it has no list of ${lacking}`);
  const dropped = IMAGE_CAPABILITIES.filter((feature) => !asked.includes(feature));
  return { ...answer, ...Object.fromEntries(dropped.map((feature) => [feature, undefined])) };
}
