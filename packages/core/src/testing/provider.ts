import { faultInAnswers } from "../answers/check.js";
import { isFailure } from "../answers/collection.js";
import { faultOf } from "../base/fault.js";
import { messageOf } from "../base/problems.js";
import { callProvider } from "../collect/respond.js";
import type { Answer, Image, Provider, ProviderDefinition, Question } from "../contract/provider.js";
import { quoted } from "../contract/text.js";
import { intact } from "../plan/load.js";
import { ProviderPool } from "../plan/provider-pool.js";
import { planProvider, type PlannedProvider } from "../plan/providers.js";
import { Checks } from "./checks.js";
import { checkOutages, FlakyHttp } from "./outages.js";
import { checkSequence } from "./sequence.js";
import { simulatedImages, TEXTS, WORDS } from "./simulated.js";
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
    const pool = new ProviderPool(session);
    try {
      const planned = await planProvider(
        session,
        pool,
        loaded.providers.get(SUBJECT)!,
        intact(loaded.datasets),
      );
      throwProblems(session);
      const offered = planned.capabilities;
      // One that offers vectors and more is asked for vectors only if the trial has words.
      const ofWords = offered.includes("vectors") && (offered.length === 1 || trial.words !== undefined);
      const { instance } = await pool.open(
        planned,
        offered.filter((capability) => (capability === "vectors") === ofWords),
      );
      await instance.check?.();
      await instance.ready?.({ signal: uncancelled() });

      const checks = new Checks("provider", definition.id);
      const questions = ofWords
        ? trialWords(trial, instance)
        : await trialRows(trial, planned, instance, pictures);
      await checkAnswers(checks, instance, questions, trial, http, pictures);
      return checks.finish();
    } finally {
      await pool.close();
    }
  });
}

function trialWords(
  { words = WORDS, language = "en" }: ProviderTrial,
  { embed, respond }: Provider,
): Question[] {
  if (!embed && !respond) throw new Error("It offers vectors, but has neither `respond` nor `embed`.");
  return words.map((word) => ({ id: word, text: word, repeat: 0, language, replicate: 0 }));
}

/** Images, texts, or images with the first text as their prompt. Saved results are asked by id alone. */
async function trialRows(
  trial: ProviderTrial,
  { definition, capabilities }: PlannedProvider,
  instance: Provider,
  pictures: Readonly<Record<string, Uint8Array>>,
): Promise<Question[]> {
  if (definition.saved) return Object.keys(pictures).map((id) => ({ id, repeat: 0 }));
  const writes = instance.respond && (capabilities.includes("text") || capabilities.includes("values"));
  const texts = trial.texts ?? (writes ? TEXTS : undefined);
  if (texts && !trial.images && !definition.needsImages)
    return texts.map((text, at) => ({ id: `text-${at + 1}`, text, repeat: 0 }));
  return Promise.all(
    Object.entries(pictures).map(async ([id, bytes]) => ({
      id,
      text: texts?.[0],
      image: await readImage(id, bytes),
      repeat: 0,
    })),
  );
}

async function readImage(id: string, original: Uint8Array): Promise<Image> {
  const { default: sharp } = await import("sharp");
  const { format, width, height } = await sharp(original).metadata();
  if (format !== "jpeg" && format !== "png")
    throw new Error(`The trial's image ${quoted(id)} must be a JPEG or a PNG.`);
  const bytes = Buffer.from(original);
  return { id, format, width, height, bytes: () => Promise.resolve(bytes) };
}

async function checkAnswers(
  checks: Checks,
  instance: Provider,
  questions: readonly Question[],
  trial: ProviderTrial,
  http: FlakyHttp,
  pictures: Readonly<Record<string, Uint8Array>>,
): Promise<void> {
  const ofWords = questions[0]?.language !== undefined;
  const call = async (asked: Question[], signal: AbortSignal): Promise<readonly Answer[]> => {
    if (!ofWords && !instance.respond && !instance.annotate)
      throw new Error("It has neither `respond` nor `annotate`.");
    const before = [...asked];
    const answers = await callProvider(instance, asked, signal);
    const fault = faultInAnswers(answers, before);
    if (fault) throw new Error(`It ${fault}`);
    return answers!;
  };
  const sizes = new Set<number>();
  let silence = "It knows none of the words. Give the trial `words` that it does.";
  // `raw` is left out, since it may hold a request id or a time.
  const toComparable = (answer: Answer) => {
    if (isFailure(answer)) {
      const { kind } = Object(answer.error) as { kind?: unknown };
      if (kind !== undefined && faultOf(answer.error, "fail").kind === "fail")
        throw new Error(
          `It gave an error of the kind ${JSON.stringify(kind)}. The kinds are retry, skip and stop.`,
        );
      silence = `Every ${questions[0]!.text === undefined ? "image" : "question"} failed: ${messageOf(answer.error)}`;
      return null;
    }
    const { labels, objects, faces, text, values, vector } = answer;
    if (!ofWords) return { labels, objects, faces, text, values };
    if (vector && sizes.add(vector.length).size > 1) throw new Error("It gave vectors of different sizes.");
    return vector ? Array.from(vector) : null;
  };
  const answered = await checkSequence(checks, {
    items: questions,
    batch: instance.limits?.batch ?? (ofWords ? Infinity : 1),
    deterministic: trial.deterministic ?? true,
    silence: () => silence,
    copy: copyQuestion,
    ask: async (asked) => (await call(asked, uncancelled())).map(toComparable),
  });
  if (!answered) return;
  await checks.run("mutation", async () => {
    for (const { id, image } of questions) {
      if (image && Buffer.compare(await image.bytes(), pictures[id]!))
        throw new Error(
          `It changed the image ${quoted(id)}, which a retry would send again. Work on a copy.`,
        );
    }
  });
  await checkOutages(checks, trial, http, async (signal) => {
    const answer = (await call([copyQuestion(questions[0]!)], signal))[0]!;
    return isFailure(answer) ? faultOf(answer.error, "fail") : undefined;
  });
}

/** A provider may remember an image object from one attempt to the next, so each call gets new ones. */
function copyQuestion(question: Question): Question {
  return question.image ? { ...question, image: { ...question.image } } : { ...question };
}
