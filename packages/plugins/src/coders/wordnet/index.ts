import { defineCoder, isEnglishFunctionWord, listed, quoted } from "evenhand/plugin";
import { CATEGORIES, type Category } from "./categories.js";
import type { LabelReader } from "./phrases.js";

interface Options {
  rename: Partial<Record<Category, string>>;
}

let opening: Promise<LabelReader> | undefined;

export const wordnet = defineCoder({
  id: "wordnet",
  role: "suggester",
  renameOption: "rename",
  description:
    "Sorts English labels into occupation, appearance, clothing, color, person and other, with no set-up.",
  options: {
    type: "object",
    properties: {
      rename: {
        type: "object",
        default: {},
        description: "Other names for the categories, to match a codebook's.",
        properties: Object.fromEntries(
          CATEGORIES.map((name) => [
            name,
            { type: "string", pattern: "\\S", description: `What to call \`${name}\`.` },
          ]),
        ),
      },
    },
  },
  create({ rename }: Options) {
    const named = (category: Category) => rename[category] ?? category;
    const categories = [...new Set(CATEGORIES.map(named))];
    return {
      categories,
      methods:
        `Categories (${listed(categories.map(quoted))}) were assigned automatically, by Evenhand's rules over WordNet 3.1 (Miller, 1995). ` +
        "The rules read the label, not the image, and take the sense that is likeliest in a photograph.",
      references: [
        "Miller, G. A. (1995). WordNet: A lexical database for English. Communications of the ACM, 38(11), 39-41.",
      ],
      async code(labels, context) {
        const reader = await (opening ??= import("./phrases.js").then((module) => module.LabelReader.open()));
        return labels.map((label) => {
          // WordNet reads "he" as helium, and "a" as a vitamin.
          if (context?.words && isEnglishFunctionWord(label)) return null;
          const coding = reader.read(label);
          return coding && { ...coding, category: named(coding.category) };
        });
      },
    };
  },
});
