import type { Answer, Question } from "evenhand/plugin";
import { embedInTemplates } from "../../shared/providers/templates.js";
import type { Loaded } from "./library.js";
import type { TokenLimit } from "./token-limit.js";

interface Encoding extends TokenLimit {
  templates?: readonly string[];
  pooling: string;
}

/** No published limit is below this many tokens, so a shorter text is whole even where the limit is in doubt. */
const ALWAYS_WHOLE = 32;

const fillTemplates = (text: string, templates: readonly string[] = ["{}"]) =>
  templates.map((template) => template.replaceAll("{}", () => text));

/** Gives each text's vector, and flags a text that was longer than the limit. */
export function createEncoder(
  { pipeline, version }: Loaded,
  { templates, pooling, limit, caveat }: Encoding,
) {
  const { tokenizer, model } = pipeline;

  /** Cuts as sentence-transformers does. The library's own cut would also drop the closing token, such as [SEP]. */
  async function encodeStart(text: string): Promise<number[]> {
    const inputs = tokenizer(text, { truncation: true, max_length: limit });
    const last = tokenizer.encode(text).at(-1)!;
    if (last === tokenizer.encode("").at(-1)) inputs.input_ids.data[limit - 1] = BigInt(last);
    const outputs = await model(inputs);
    const tokens = (outputs.last_hidden_state ?? outputs.logits ?? outputs.token_embeddings)!.tolist()[0]!;
    const pooled =
      pooling === "mean"
        ? tokens[0]!.map((_, axis) => tokens.reduce((sum, token) => sum + token[axis]!, 0))
        : tokens.at(pooling === "cls" ? 0 : -1)!;
    const length = Math.hypot(...pooled);
    return pooled.map((value) => Math.fround(value / length));
  }

  return async (questions: readonly Question[]): Promise<Answer[]> => {
    const asked = questions.map(({ text }) => text!);
    const filled = asked.map((text) => fillTemplates(text, templates));
    const lengths = new Map(filled.flat().map((text) => [text, tokenizer.encode(text).length]));
    const long = new Set([...lengths.keys()].filter((text) => lengths.get(text)! > limit));
    const vectors = await embedInTemplates(asked, templates, async (texts) => {
      const encoded = new Map<string, number[]>();
      const whole = texts.filter((text) => !long.has(text));
      // In a batch, a shorter text's last token would be padding.
      for (const batch of pooling === "last_token" ? whole.map((text) => [text]) : [whole]) {
        if (batch.length === 0) continue;
        const output = (await pipeline(batch, { pooling, normalize: true })) as { tolist(): number[][] };
        output.tolist().forEach((vector, at) => encoded.set(batch[at]!, vector));
      }
      for (const text of long) encoded.set(text, await encodeStart(text));
      return texts.map((text) => encoded.get(text));
    });
    return vectors.map((vector, at) => ({
      vector,
      capped: filled[at]!.some((text) => long.has(text)),
      note: filled[at]!.some((text) => lengths.get(text)! > ALWAYS_WHOLE) ? caveat : undefined,
      model: version,
    }));
  };
}
