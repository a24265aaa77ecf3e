import type { Annotation, Image } from "evenhand/plugin";
import { boxOf, FRACTIONS } from "../../shared/responses/json.js";
import type { Loaded } from "./library.js";

export interface Tagging {
  task: "classification" | "zero-shot" | "detection";
  vocabulary: readonly string[];
  template: string;
  floor: number;
  top?: number;
}

interface Guess {
  label: string;
  score: number;
  box?: { xmin: number; ymin: number; xmax: number; ymax: number };
}

export function createTagger(
  { library, pipeline, version }: Loaded,
  { task, vocabulary, template, floor, top = Infinity }: Tagging,
) {
  // The library's defaults would keep five labels, or boxes above 0.9, without saying so.
  const settings = {
    classification: [{ top_k: null }],
    "zero-shot": [vocabulary, { hypothesis_template: template }],
    detection: [{ threshold: floor, percentage: true }],
  }[task];
  return async (image: Image): Promise<Annotation> => {
    const pixels = await library.RawImage.fromBlob(
      new Blob([(await image.bytes()) as Uint8Array<ArrayBuffer>]),
    );
    const guesses = (await pipeline(pixels, ...settings)) as Guess[];
    if (guesses.some(({ score }) => !Number.isFinite(score)))
      throw new Error("The model gave a score that is not a number. Try `dtype: fp32`.");
    const passing = guesses.filter(({ score }) => score >= floor).sort((a, b) => b.score - a.score);
    const raw = passing.slice(0, top);
    const best = raw.filter(({ label }, at) => raw.findIndex((other) => other.label === label) === at);
    return {
      labels: best.map(({ label, score }) => ({ name: label, score })),
      objects:
        task === "detection"
          ? raw.map(({ label, score, box }) => ({
              name: label,
              score,
              box: boxOf([box!.xmin, box!.ymin, box!.xmax - box!.xmin, box!.ymax - box!.ymin], FRACTIONS),
            }))
          : undefined,
      capped: passing.length > top,
      model: version,
      raw,
    };
  };
}
