import {
  counted,
  defineProvider,
  Http,
  listed,
  Secrets,
  type Answer,
  type ImageCapability,
} from "evenhand/plugin";
import { checkEndpoint, endpointUrl } from "../../shared/providers/endpoint.js";
import {
  featuresOption,
  IMAGE_CAPABILITIES,
  offeredFeatures,
  keepAskedFeatures,
  type Feature,
} from "../../shared/providers/features.js";
import { readGoogle } from "../../shared/responses/google.js";
import { malformedResponse } from "../../shared/responses/json.js";
import { connect, loadCredentials, loadSdk, type Connection, type ConnectionOptions } from "./client.js";

interface Options extends ConnectionOptions {
  features: Feature[];
  maxResults: number;
  model: string;
}

const TYPES = { labels: "LABEL_DETECTION", objects: "OBJECT_LOCALIZATION", faces: "FACE_DETECTION" } as const;
const PRICES: Record<ImageCapability, number> = { labels: 1.5, objects: 2.25, faces: 1.5 };

export const googleVision = defineProvider({
  id: "google-vision",
  title: "Google Cloud Vision",
  role: "tagger",
  credentials: [{ variable: "GOOGLE_API_KEY" }],
  description: "Google Cloud Vision: labels, objects and faces.",
  capabilities: IMAGE_CAPABILITIES,
  needsImages: true,
  options: {
    type: "object",
    properties: {
      features: featuresOption,
      maxResults: {
        type: "integer",
        minimum: 1,
        default: 100,
        description: "The most entries per feature. Google's own default is 10.",
      },
      model: {
        type: "string",
        default: "builtin/stable",
        description: "The model alias, such as `builtin/latest`.",
      },
      endpoint: { type: "string", description: "The service's address, such as `eu-vision.googleapis.com`." },
      transport: {
        enum: ["rest", "grpc"],
        default: "rest",
        description: "The protocol by which the SDK calls the service.",
      },
      apiKey: {
        type: "string",
        description:
          "The key for Google's API. Default: `GOOGLE_API_KEY`, or else application default credentials.",
        "x-evenhand": { role: "secret" },
      },
      machineCredentials: {
        type: "boolean",
        description: "Use the identity of the Google Cloud machine that this runs on.",
      },
    },
  },
  inject: { http: Http, secrets: Secrets },
  offers: (options: Options) => offeredFeatures(options),
  check: checkEndpoint,
  create(options: Options, { http, secrets }) {
    const { maxResults, model } = options;
    const asked = offeredFeatures(options);
    const url = endpointUrl(options.endpoint ?? "vision.googleapis.com");
    const features = asked.map((feature) => ({ type: TYPES[feature], maxResults, model }));
    let connection: Connection | undefined;
    return {
      // A request may be 10 MB once its images are in base64.
      limits: { batch: 16, batchBytes: 7_000_000, perSecond: 30, concurrency: 8 },
      destination: url.origin,
      price: { perThousand: asked.reduce((sum, feature) => sum + PRICES[feature], 0), asOf: "2026-05" },
      methods: `We asked Google Cloud Vision (v1, model ${model}) for ${listed(asked)}, up to ${maxResults} of each per image.`,
      async check() {
        loadCredentials(options, secrets);
        await loadSdk();
      },
      async ready() {
        connection ??= await connect(url, options, { http, secrets });
      },
      async annotate(images, { signal }) {
        const requests = await Promise.all(
          images.map(async (image) => ({ image: { content: await image.bytes() }, features })),
        );
        const responses = await connection!.annotate(requests, signal);
        // Responses name no image, so a short list would shift labels onto the wrong people.
        if (responses.length !== images.length)
          throw malformedResponse(
            `it has ${counted(responses.length, "answer")} for ${counted(images.length, "image")}`,
          );
        return responses.map((raw, at): Answer => {
          const answer = readGoogle(raw, images[at]);
          if ("error" in answer) return { ...answer, raw };
          return {
            ...keepAskedFeatures(answer, asked),
            capped: asked.some((feature) => answer[feature]!.length >= maxResults),
            raw,
          };
        });
      },
      close: () => connection?.close(),
    };
  },
});
