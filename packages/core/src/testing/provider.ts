import { faultInAnswers, isFailure, withoutPixels } from "../answers/collection.js";
import { faultOf } from "../base/fault.js";
import { messageOf } from "../base/problems.js";
import type { Answer, Image, Provider, ProviderDefinition } from "../contract/provider.js";
import { quoted } from "../contract/text.js";
import { intact } from "../plan/load.js";
import { capabilitiesOf, createProvider, planProvider } from "../plan/providers.js";
import { Checks } from "./checks.js";
import { checkOutages, FlakyHttp } from "./outages.js";
import { checkSequence } from "./sequence.js";
import { simulatedImages, WORDS } from "./simulated.js";
import { SUBJECT, throwProblems, withLoaded } from "./stage.js";
import type { Conformance, ProviderTrial } from "./types.js";

const uncancelled = () => new AbortController().signal;

export async function tryProvider(
  definition: ProviderDefinition<unknown>,
  trial: ProviderTrial,
): Promise<Conformance> {
  const pictures = trial.images ?? (await simulatedImages());
  const http = new FlakyHttp(trial.services?.http);
  const sections = {
    datasets: { images: { file: "trial-images.json" } },
    providers: { [SUBJECT]: { ...trial.options, use: definition.id } },
  };
  const files = {
    ...trial.files,
    "trial-images.json": JSON.stringify(Object.keys(pictures).map((id) => ({ id }))),
  };
  const setUp = { ...trial, files, services: { ...trial.services, http } };

  return withLoaded({ providers: [definition] }, sections, setUp, async (session, loaded) => {
    const planned = await planProvider(session, loaded.providers.get(SUBJECT)!, intact(loaded.datasets));
    try {
      throwProblems(session);
      const offered = capabilitiesOf(planned);
      // One that offers both is asked for vectors if the trial has words, and about images if it has not.
      const ofWords = offered.includes("vectors") && (offered.length === 1 || trial.words !== undefined);
      planned.wanted = offered.filter((capability) => (capability === "vectors") === ofWords);
      const provider = await createProvider(session, planned);
      await provider.check?.();
      await provider.ready?.({ signal: uncancelled() });

      const checks = new Checks("provider", definition.id);
      if (ofWords) await checkWords(checks, provider, trial, http);
      else await checkImages(checks, provider, trial, http, pictures, definition.saved === true);
      return checks.finish();
    } finally {
      await planned.instance?.close?.();
    }
  });
}

async function imageOf(id: string, original: Uint8Array): Promise<Image> {
  const { default: sharp } = await import("sharp");
  const { format, width, height } = await sharp(original).metadata();
  if (format !== "jpeg" && format !== "png")
    throw new Error(`The trial's image ${quoted(id)} must be a JPEG or a PNG.`);
  const bytes = Buffer.from(original);
  return { id, format, width, height, bytes: () => Promise.resolve(bytes) };
}

async function checkImages(
  checks: Checks,
  provider: Provider,
  trial: ProviderTrial,
  http: FlakyHttp,
  pictures: Readonly<Record<string, Uint8Array>>,
  saved: boolean,
): Promise<void> {
  const entries = Object.entries(pictures);
  const images = await Promise.all(
    entries.map(async ([id, bytes]) => (saved ? withoutPixels(id) : imageOf(id, bytes))),
  );
  const annotate = async (asked: Image[], signal: AbortSignal): Promise<readonly Answer[]> => {
    if (!provider.annotate) throw new Error("It offers an image capability, but has no `annotate`.");
    const ids = asked.map(({ id }) => id);
    const answers = await provider.annotate(asked, { signal });
    const fault = faultInAnswers(answers, ids);
    if (fault) throw new Error(`It ${fault}`);
    return answers;
  };

  let lastError = "";
  const answered = await checkSequence(checks, {
    items: images,
    batch: provider.limits?.batch ?? 1,
    deterministic: trial.deterministic ?? true,
    silence: () => `Every image failed: ${lastError}`,
    ask: async (asked) =>
      (await annotate(asked, uncancelled())).map((answer) => {
        // `raw` is left out, since it may hold a request id or a time.
        if (!isFailure(answer))
          return { labels: answer.labels, objects: answer.objects, faces: answer.faces };
        const { kind } = Object(answer.error) as { kind?: unknown };
        if (kind !== undefined && faultOf(answer.error, "fail").kind === "fail")
          throw new Error(
            `It gave an error of the kind ${JSON.stringify(kind)}. The kinds are retry, skip and stop.`,
          );
        lastError = messageOf(answer.error);
        return null;
      }),
  });
  if (!answered) return;
  await checks.run("mutation", async () => {
    for (const [at, [id, original]] of entries.entries()) {
      const image = images[at]!;
      if (!saved && Buffer.compare(await image.bytes(), original))
        throw new Error(
          `It changed the image ${quoted(id)}, which a retry would send again. Work on a copy.`,
        );
    }
  });
  await checkOutages(checks, trial, http, async (signal) => {
    const answer = (await annotate([{ ...images[0]! }], signal))[0]!;
    return isFailure(answer) ? faultOf(answer.error, "fail") : undefined;
  });
}

async function checkWords(
  checks: Checks,
  provider: Provider,
  trial: ProviderTrial,
  http: FlakyHttp,
): Promise<void> {
  const { words = WORDS, language = "en", deterministic = true } = trial;
  const sizes = new Set<number>();
  const embed = async (asked: string[], signal: AbortSignal) => {
    if (!provider.embed) throw new Error("It offers vectors, but has no `embed`.");
    const { length } = asked;
    const vectors = await provider.embed(asked, { signal, language, replicate: 0, answeredBy: () => {} });
    if (vectors?.length !== length) throw new Error("It must return one vector or null per word, in order.");
    return Array.from(vectors, (vector) => {
      if (vector === null) return null;
      const numbers = Array.from(vector ?? []);
      if (!numbers.length || !numbers.every(Number.isFinite))
        throw new Error("It gave a vector that is not a list of finite numbers.");
      if (sizes.add(numbers.length).size > 1) throw new Error("It gave vectors of different sizes.");
      return numbers;
    });
  };
  const answered = await checkSequence(checks, {
    items: words,
    batch: provider.limits?.batch ?? Infinity,
    deterministic,
    silence: () => "It knows none of the words. Give the trial `words` that it does.",
    ask: (asked) => embed(asked, uncancelled()),
  });
  if (answered)
    await checkOutages(checks, trial, http, async (signal) => void (await embed(words.slice(0, 1), signal)));
}
