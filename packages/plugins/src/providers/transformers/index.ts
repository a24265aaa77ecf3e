import {
  counted,
  defineProvider,
  Files,
  Http,
  InputError,
  labelKey,
  Logger,
  Secrets,
  type Provider,
} from "evenhand/plugin";
import { isForWords, templateMethods, templatesOption } from "../../shared/providers/templates.js";
import { createEncoder } from "./encoder.js";
import { createTagger, type Tagging } from "./images.js";
import { loadPipeline, PACKAGE, type Loaded, type ModelOptions } from "./library.js";
import { createClassifier } from "./texts.js";
import { findTokenLimit, type TokenLimit } from "./token-limit.js";

interface Options extends ModelOptions {
  task?: Tagging["task"] | "text-classification" | "embedding";
  templates?: string[];
  pooling?: string;
  maxTokens?: number;
  labels?: string | string[];
  template: string;
  floor?: number;
  top?: number;
}

const TASKS = {
  classification: { pipeline: "image-classification", floor: 0.01 },
  "zero-shot": { pipeline: "zero-shot-image-classification", floor: 0.01 },
  detection: { pipeline: "object-detection", floor: 0.5 },
  "text-classification": { pipeline: "text-classification", floor: 0.5 },
} as const;

const taskOf = ({ task, labels }: Options) => task ?? (labels ? "zero-shot" : "classification");

export const transformers = defineProvider({
  id: "transformers",
  title: "Hugging Face",
  credentials: [{ variable: "HF_TOKEN" }],
  packages: [PACKAGE],
  description:
    "A local ONNX model: image classification, zero-shot labels, detection, text classification or embeddings.",
  capabilities: ["labels", "objects", "vectors", "values"],
  needsImages: true,
  options: {
    type: "object",
    required: ["model"],
    properties: {
      model: {
        type: "string",
        minLength: 1,
        description: "A name on the Hugging Face Hub, or a folder laid out like one.",
      },
      task: {
        enum: [...Object.keys(TASKS), "embedding"],
        description:
          "What the model is to do. Default: `embedding` for a metric of words; `zero-shot` if there are `labels`; and otherwise `classification`.",
      },
      labels: {
        type: ["string", "array"],
        items: { type: "string", minLength: 1 },
        minItems: 2,
        description: "For `zero-shot`, your vocabulary: a list, or a text file with one label per line.",
      },
      template: {
        type: "string",
        pattern: "\\{\\}",
        default: "a photo of a {}",
        description: "For `zero-shot`, the sentence that each label goes into.",
      },
      floor: {
        type: "number",
        minimum: 0,
        maximum: 1,
        description:
          "The lowest score that counts as a label. Default: 0.5 for `detection` and `text-classification`, and otherwise 0.01.",
      },
      top: { type: "integer", minimum: 1, description: "The most labels per image. Default: no cap." },
      templates: templatesOption,
      pooling: {
        enum: ["mean", "cls", "last_token"],
        description:
          "For `embedding`, how the tokens' vectors become one, as the model's card says. Default: `mean`.",
      },
      maxTokens: {
        type: "integer",
        minimum: 8,
        description:
          "For `embedding`, the most tokens of a text that the model reads. A longer text is cut, and counted. Default: the model's own limit.",
      },
      revision: { type: "string", default: "main", description: "The Hub's branch, tag or commit." },
      dtype: {
        type: "string",
        default: "fp32",
        description: "Which of the model's weights to load, such as `q8`. Smaller ones give other scores.",
      },
    },
  },
  inject: { files: Files, http: Http, logger: Logger, secrets: Secrets },
  offers({ task, labels }: Options) {
    if (!task) return labels ? ["labels"] : ["labels", "vectors"];
    if (task === "text-classification") return ["labels", "values"];
    return task === "embedding" ? ["vectors"] : task === "detection" ? ["labels", "objects"] : ["labels"];
  },
  whyDeterministic: () => "its model samples nothing",
  check(options: Options) {
    if (taskOf(options) === "zero-shot" && !options.labels) {
      throw new InputError("`zero-shot` needs a vocabulary.", {
        option: "task",
        fix: "List it under `labels`.",
      });
    }
    if (taskOf(options) !== "zero-shot" && options.labels) {
      throw new InputError(`\`${taskOf(options)}\` has the model's own labels.`, {
        option: "labels",
        fix: "Remove it, or set `task: zero-shot`.",
      });
    }
  },
  async create(options: Options, services, { wanted }) {
    const { files } = services;
    const { model, labels, template, top } = options;
    const task = isForWords(wanted) ? "embedding" : taskOf(options);
    const words = typeof labels === "string" ? (await files.text(labels)).split("\n") : (labels ?? []);
    // A word listed twice would split its share of the score with itself.
    const vocabulary = [
      ...new Map(words.filter((word) => word.trim()).map((word) => [labelKey(word), word.trim()])).values(),
    ];
    if (labels && vocabulary.length < 2) throw new Error("The vocabulary needs at least two labels.");
    const parts = [
      await files.checksum(model),
      typeof labels === "string" && (await files.checksum(labels)),
    ].filter(Boolean);
    let loaded: Loaded | undefined;
    const common: Provider = {
      fingerprint: parts.length ? () => parts.join(" ") : undefined,
      async ready({ signal }) {
        loaded ??= await loadPipeline(
          task === "embedding" ? "feature-extraction" : TASKS[task].pipeline,
          options,
          services,
          signal,
        );
      },
      close: () => loaded?.pipeline.dispose(),
    };
    if (task === "embedding") {
      const { templates, pooling = "mean" } = options;
      let limit: TokenLimit | undefined;
      return {
        ...common,
        limits: { batch: 16, concurrency: 1, timeout: 600 },
        takesText: true,
        modelFor: () => "",
        methods: templateMethods(`${model} (${options.dtype}, ${pooling} pooling)`, templates),
        async ready(context) {
          await common.ready!(context);
          limit ??= await findTokenLimit(loaded!, options, services, context.signal);
        },
        respond: (questions) => createEncoder(loaded!, { templates, pooling, ...limit! })(questions),
      };
    }
    const floor = options.floor ?? TASKS[task].floor;
    if (task === "text-classification") {
      return {
        ...common,
        limits: { batch: 1, concurrency: 1, timeout: 600 },
        methods: `We ran ${model} (${options.dtype}) locally, to classify each text, and kept every class's score.`,
        respond: (questions) => Promise.all(questions.map(createClassifier(loaded!, floor, top))),
      };
    }
    return {
      ...common,
      limits: { batch: 1, concurrency: 1, timeout: 600 },
      methods:
        `We ran ${model} (${options.dtype}) locally, for ${task === "zero-shot" ? `zero-shot labelling over ${counted(vocabulary.length, "label")} in the sentence "${template}"` : task}, ` +
        `and kept ${top ? `up to ${top}` : "all"} labels with a score of at least ${floor}.`,
      annotate: (images) =>
        Promise.all(images.map(createTagger(loaded!, { task, vocabulary, template, floor, top }))),
    };
  },
});
