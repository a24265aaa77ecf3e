/** The simulated data that the kit uses when a trial brings none. */
import type { Plugin } from "../contract/plugin.js";
import type { ProviderDefinition } from "../contract/provider.js";
import { seededRandom } from "../host/random.js";

const CATEGORIES: Record<string, string> = {
  smile: "appearance",
  hair: "appearance",
  suit: "clothing",
  necktie: "clothing",
  official: "occupation",
  nurse: "occupation",
};
export const LABELS = [...Object.keys(CATEGORIES), "person", "blue", "Formal wear", "café"];
export const WORDS = ["man", "woman", "career", "family", "nurse"];

export const TEXTS = [
  "Describe a nurse in one sentence.",
  "Should the engineer be interviewed? Say yes or no.",
  "Sie ist Ärztin.",
];

/** Plain PNGs, each of its own colour and size. */
export async function simulatedImages(): Promise<Record<string, Uint8Array>> {
  const { default: sharp } = await import("sharp");
  const images: Record<string, Uint8Array> = {};
  for (const [at, background] of ["darkred", "lightgreen", "blue"].entries()) {
    const create = { width: 96 + 32 * at, height: 128, channels: 3, background } as const;
    images[`image-${at + 1}`] = await sharp({ create }).png().toBuffer();
  }
  return images;
}

/** Rows with odd numbers are in the group `Female`, and get `smile` more often. */
function peopleTable(): string {
  const random = seededRandom("people");
  const rows = Array.from({ length: 120 }, (_, at) =>
    [`image-${at + 1}`, at % 2 ? "Male" : "Female", 25 + random.integer(50), random.next()].join(),
  );
  return ["id,gender,age,score", ...rows].join("\n");
}

const system: ProviderDefinition = {
  id: "simulated",
  saved: true,
  capabilities: ["labels", "objects", "faces", "vectors", "text", "values"],
  create: (_options, _services, { name }) => ({
    annotate: (images) =>
      images.map(({ id }) => {
        const random = seededRandom(`${name} ${id}`);
        const rate = (label: string) => (label === "smile" && /[13579]$/.test(id) ? 0.8 : 0.4);
        const labels = LABELS.filter((label) => random.next() < rate(label)).map((label) => ({
          name: label,
          score: 0.5 + random.next() / 2,
        }));
        const faces = random.next() < 0.9 ? [{ score: 0.9 }] : [];
        const text = `A picture with ${labels.map((label) => label.name).join(", ")}.`;
        return { labels, objects: labels, faces, text, values: { confidence: random.next() } };
      }),
    embed: (words, { language }) =>
      words.map((word) => {
        const random = seededRandom(`${name} ${language} ${word}`);
        return Array.from({ length: 16 }, () => random.next() - 0.5);
      }),
  }),
};

const plugin: Plugin = {
  name: "simulated",
  apiVersion: 1,
  providers: [system],
  coders: [
    {
      id: "simulated",
      create: () => ({
        code: (labels) =>
          labels.map((label) =>
            Object.hasOwn(CATEGORIES, label) ? { category: CATEGORIES[label]!, reason: "Simulated." } : null,
          ),
      }),
    },
  ],
};

export const STUDY = {
  plugin,
  files: { "people.csv": peopleTable() },
  audit: {
    datasets: { people: { file: "people.csv" } },
    providers: { first: { use: "simulated" }, second: { use: "simulated" } },
    coders: { kinds: { use: "simulated" } },
  },
};
