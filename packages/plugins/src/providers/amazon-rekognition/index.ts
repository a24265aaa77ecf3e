import { defineProvider, Http, listed, Secrets, type Annotation, type Image } from "evenhand/plugin";
import { checkEndpoint, endpointUrl } from "../../shared/providers/endpoint.js";
import {
  featuresOption,
  IMAGE_CAPABILITIES,
  offeredFeatures,
  keepAskedFeatures,
  type Feature,
} from "../../shared/providers/features.js";
import { readAmazon } from "../../shared/responses/amazon.js";
import {
  connect,
  findRegion,
  loadCredentials,
  loadSdk,
  type Connection,
  type ConnectionOptions,
} from "./client.js";

interface Options extends ConnectionOptions {
  features: Feature[];
  floor: number;
  maxLabels: number;
}

const MOST_FACES = 100;
const LARGE_REGIONS = ["us-east-1", "us-west-2", "eu-west-1"];

export const amazonRekognition = defineProvider({
  id: "amazon-rekognition",
  title: "Amazon Rekognition",
  role: "tagger",
  credentials: [
    { variable: "AWS_ACCESS_KEY_ID" },
    { variable: "AWS_SECRET_ACCESS_KEY" },
    { variable: "AWS_REGION", secret: false },
  ],
  description: "Amazon Rekognition: labels, objects and faces.",
  capabilities: IMAGE_CAPABILITIES,
  needsImages: true,
  options: {
    type: "object",
    properties: {
      features: featuresOption,
      floor: {
        type: "number",
        minimum: 0,
        maximum: 1,
        default: 0.5,
        description: "The lowest score to ask for, from 0 to 1. Amazon's own default is 0.55.",
      },
      maxLabels: {
        type: "integer",
        minimum: 1,
        maximum: 1000,
        default: 1000,
        description: "The most labels per image.",
      },
      region: {
        type: "string",
        pattern: "^[a-z0-9-]+$",
        description:
          "The AWS region to send images to. Default: `AWS_REGION`, or else that of your AWS profile.",
      },
      endpoint: { type: "string", description: "The service's address, in place of the region's own." },
      machineCredentials: {
        type: "boolean",
        description: "Use the role of the EC2 machine that this runs on.",
      },
    },
  },
  inject: { http: Http, secrets: Secrets },
  offers: (options: Options) => offeredFeatures(options),
  check: checkEndpoint,
  async create(options: Options, { http, secrets }) {
    const asked = offeredFeatures(options);
    const region = options.region ?? (await findRegion(secrets));
    const diverted = options.endpoint
      ? undefined
      : (secrets.setting("AWS_ENDPOINT_URL_REKOGNITION") ?? secrets.setting("AWS_ENDPOINT_URL"));
    const endpoint = (options.endpoint ?? diverted) && endpointUrl(options.endpoint ?? diverted!).origin;
    const wantsLabels = asked.some((feature) => feature !== "faces");
    const wantsFaces = asked.includes("faces");
    const MinConfidence = Number((options.floor * 100).toFixed(6));
    // Labels and faces are two calls. When the second must be tried again, the first is not paid for twice.
    const labelled = new WeakMap<Image, object>();
    let connection: Connection | undefined;

    async function annotate(image: Image, signal: AbortSignal): Promise<Annotation> {
      const Image = { Bytes: await image.bytes() };
      if (wantsLabels && !labelled.has(image)) {
        const response = await connection!.labels(
          { Image, MinConfidence, MaxLabels: options.maxLabels, Features: ["GENERAL_LABELS"] },
          signal,
        );
        keepAskedFeatures(readAmazon(response), ["labels"]);
        labelled.set(image, response);
      }
      const raw = {
        ...labelled.get(image),
        ...(wantsFaces && (await connection!.faces({ Image, Attributes: ["ALL"] }, signal))),
      };
      const answer = readAmazon(raw);
      const capped =
        (answer.labels?.length ?? 0) >= options.maxLabels || (answer.faces?.length ?? 0) >= MOST_FACES;
      return { ...keepAskedFeatures(answer, asked), capped, raw };
    }

    return {
      limits: { batch: 1, perSecond: LARGE_REGIONS.includes(region ?? "") ? 50 : 5 },
      destination: endpoint || `https://rekognition.${region ?? "(no region set)"}.amazonaws.com`,
      price: { perThousand: Number(wantsLabels) + Number(wantsFaces), asOf: "2026-10" },
      methods:
        `We asked Amazon Rekognition for ${listed(asked)}` +
        (wantsLabels
          ? `, with a minimum confidence of ${MinConfidence}% and up to ${options.maxLabels} labels per image.`
          : "."),
      // An emulator's answers must not be taken for Amazon's once the variable is unset.
      fingerprint: diverted ? () => endpoint! : undefined,
      async check() {
        const lacking =
          !region && "There is no AWS region. Set AWS_REGION, or `region` here or in your AWS profile.";
        try {
          loadCredentials(options, secrets);
        } catch (error) {
          throw new Error([(error as Error).message, lacking].filter(Boolean).join(" "), { cause: error });
        }
        if (lacking) throw new Error(lacking);
        await loadSdk();
      },
      async ready() {
        connection ??= await connect({ ...options, region, endpoint }, { http, secrets });
      },
      annotate: (images, { signal }) => Promise.all(images.map((image) => annotate(image, signal))),
      close: () => connection?.close(),
    };
  },
});
