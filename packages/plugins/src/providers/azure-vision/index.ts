import {
  defineProvider,
  Http,
  httpError,
  InputError,
  listed,
  Secrets,
  type Answer,
  type Image,
  type ProviderError,
} from "evenhand/plugin";
import { checkEndpoint, endpointUrl, headerSafe } from "../../shared/providers/endpoint.js";
import {
  featuresOption,
  IMAGE_CAPABILITIES,
  offeredFeatures,
  keepAskedFeatures,
  type Feature,
} from "../../shared/providers/features.js";
import { PEOPLE_FLOOR, readAzure } from "../../shared/responses/azure.js";
import { field, readJsonBody, malformedResponse, textAt } from "../../shared/responses/json.js";

interface Options {
  features: Feature[];
  version: "4.0" | "3.2";
  model: string;
  peopleFloor: number;
  endpoint?: string;
  apiKey?: string;
}

const APIS = {
  "4.0": {
    path: "computervision/imageanalysis:analyze?api-version=2023-10-01&features=",
    names: { labels: "tags", objects: "objects", people: "people", faces: "" },
    price: 1,
  },
  "3.2": {
    path: "vision/v3.2/analyze?visualFeatures=",
    names: { labels: "Tags", objects: "Objects", people: "Objects", faces: "Faces" },
    price: 1.5,
  },
} as const;

export const azureVision = defineProvider({
  id: "azure-vision",
  title: "Azure AI Vision",
  role: "tagger",
  credentials: [{ variable: "VISION_KEY" }, { variable: "VISION_ENDPOINT", secret: false }],
  description: "Azure AI Vision: labels, objects and people, and with version 3.2, faces.",
  capabilities: IMAGE_CAPABILITIES,
  needsImages: true,
  options: {
    type: "object",
    properties: {
      features: featuresOption,
      version: {
        type: "string",
        enum: ["4.0", "3.2"],
        default: "4.0",
        description: "The version of the API.",
      },
      model: { type: "string", default: "latest", description: "The model version to ask for." },
      peopleFloor: {
        type: "number",
        minimum: 0,
        maximum: 1,
        default: PEOPLE_FLOOR,
        description: "The lowest score at which a box from 4.0's people detector counts.",
      },
      endpoint: { type: "string", description: "Your resource's address. Default: `VISION_ENDPOINT`." },
      apiKey: {
        type: "string",
        description: "The key of your Azure resource. Default: `VISION_KEY`.",
        "x-evenhand": { role: "secret" },
      },
    },
  },
  inject: { http: Http, secrets: Secrets },
  offers: (options: Options) => offeredFeatures(options),
  check(options: Options) {
    checkEndpoint(options);
    if (options.version !== "4.0" || !options.features.includes("faces")) return;
    throw new InputError("version 4.0 finds no faces.", {
      option: "features",
      fix: 'Ask for `people` instead, or set `version: "3.2"`.',
    });
  },
  create(options: Options, { http, secrets }) {
    const { version, model, peopleFloor } = options;
    const api = APIS[version];
    const names = [...new Set(options.features.map((feature) => api.names[feature]))].sort();
    const endpoint = options.endpoint ?? secrets.setting("VISION_ENDPOINT");
    const key = options.apiKey ?? secrets.get("VISION_KEY");
    const base = endpoint === undefined ? undefined : endpointUrl(endpoint);
    const url = `${base?.origin}${base?.pathname.replace(/\/*$/, "/")}${api.path}${names.join(",")}&model-version=${encodeURIComponent(model)}`;
    const people = version === "4.0" && options.features.includes("people");

    async function annotate(image: Image, signal: AbortSignal): Promise<Answer> {
      const response = await http.fetch(url, {
        method: "POST",
        headers: { "content-type": "application/octet-stream", "ocp-apim-subscription-key": key!.trim() },
        body: (await image.bytes()) as Uint8Array<ArrayBuffer>,
        // A redirect would take the key, and the image, somewhere that the plan did not show.
        redirect: "manual",
        signal,
      });
      const { body: raw, text } = await readJsonBody(response);
      if (!response.ok) return { error: toProviderError(response, raw, text), raw };
      if (version === "4.0" && !names.every((name) => field(raw, `${name}Result`)))
        throw malformedResponse("it lacks a feature that was asked for");
      return { ...keepAskedFeatures(readAzure(raw, peopleFloor), offeredFeatures(options)), raw };
    }

    return {
      limits: { batch: 1, perSecond: 20 },
      destination: base?.origin ?? "Azure (no endpoint set)",
      price: { perThousand: names.length * api.price, asOf: "2026-12" },
      methods:
        `We asked Azure AI Vision ${version} (model ${model}) for ${listed(options.features)}; it has no setting for a cap or a score floor.` +
        (people ? ` We counted a person where its confidence was at least ${peopleFloor}.` : ""),
      // Every Azure resource has the same models. A stand-in's answers must not be taken for theirs.
      fingerprint:
        base && !options.endpoint && !/\.(azure|microsoft)\.(com|cn|us)$/.test(base.hostname)
          ? () => base.origin
          : undefined,
      check() {
        const unset = [!key && "VISION_KEY", !base && "VISION_ENDPOINT"].filter((name) => name !== false);
        if (unset.length)
          throw new Error(`Azure needs your resource's key and address. Set ${listed(unset)}.`);
        headerSafe(key!, "VISION_KEY");
      },
      annotate: (images, { signal }) => Promise.all(images.map((image) => annotate(image, signal))),
    };
  },
});

function toProviderError(response: Response, body: unknown, text: string): ProviderError {
  const error = field(body, "error") ?? body;
  const code = textAt(field(error, "innererror"), "code") ?? textAt(error, "code") ?? "";
  const message = textAt(error, "message") ?? text;
  const aboutImage =
    /^(InvalidImage(Format|Size|Dimension)|NotSupportedImage)$/.test(code) ||
    (code === "InvalidRequest" && /image.*(size|dimension|format|too (large|small))/i.test(message));
  const hint = [401, 404].includes(response.status) ? " Check VISION_KEY and VISION_ENDPOINT." : "";
  return httpError(response, message + hint, response.status === 400 && aboutImage ? "skip" : undefined);
}
