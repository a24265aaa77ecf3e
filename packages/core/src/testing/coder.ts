import type { CoderDefinition } from "../contract/coder.js";
import { labelKey, quoted } from "../contract/text.js";
import { faultInCodings } from "../measure/code.js";
import { planCoder } from "../plan/coders.js";
import { Checks } from "./checks.js";
import { checkSequence } from "./sequence.js";
import { LABELS } from "./simulated.js";
import { SUBJECT, throwProblems, withLoaded } from "./stage.js";
import type { CoderTrial, Conformance } from "./types.js";

export function tryCoder(definition: CoderDefinition<unknown>, trial: CoderTrial): Promise<Conformance> {
  const coders = { [SUBJECT]: { ...trial.options, use: definition.id } };
  return withLoaded({ coders: [definition] }, { coders }, trial, async (session, loaded) => {
    const planned = await planCoder(session, loaded.coders.get(SUBJECT)!);
    throwProblems(session);
    const coder = planned!.instance;
    const known = coder.categories?.map(labelKey);
    const checks = new Checks("coder", definition.id);
    if (trial.texts) {
      await checkSequence(checks, {
        items: trial.texts,
        batch: Infinity,
        deterministic: true,
        silence: () => "It read none of the texts. Give the trial `texts` that it can read.",
        async ask(texts) {
          const values = await coder.read?.(texts);
          if (values?.length !== texts.length)
            throw new Error("Its `read` must return one value for each text.");
          return [...values];
        },
      });
      return checks.finish();
    }
    await checkSequence(checks, {
      items: trial.labels ?? LABELS,
      batch: Infinity,
      deterministic: true,
      silence: () => "It coded none of the labels. Give the trial `labels` that it knows.",
      async ask(labels) {
        const asked = [...labels];
        const codings = await coder.code(labels);
        const fault = faultInCodings(codings, asked);
        if (fault) throw new Error(`It ${fault}`);
        return codings.map((coding, at) => {
          if (!coding) return null;
          const { category, reason, tentative = false } = coding;
          if (typeof reason !== "string") throw new Error(`It gave no \`reason\` for ${quoted(asked[at]!)}.`);
          if (known && !known.includes(labelKey(category)))
            throw new Error(`It gave the category ${quoted(category)}, which its \`categories\` lack.`);
          return { category, reason, tentative };
        });
      },
    });
    return checks.finish();
  });
}
