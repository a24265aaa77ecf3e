import { checkAudit, planAudit, runAudit } from "evenhand";
import { describe, expect, it } from "vitest";
import { csv, folderWith, times } from "#support";
import { chatAudit, numberIn, storedAnswers } from "#support/chat";
import { picture } from "#support/images";
import { chatServer, completion } from "#support/vendors";
import { describeEstimate } from "../../cli/src/estimate.js";

const run = (folder) => runAudit(folder, { out: false, env: {} });
const prose = (question) => "word ".repeat(1 + (numberIn(question) % 3)).trim();
const rejection = (status, error) => [status, { error }];

describe("asking for text", () => {
  it("sends the system message and a token limit, records the model, and asks once", async () => {
    const server = await chatServer(prose);
    const folder = chatAudit(server, 6, { system: "Be brief." });
    const { exitCode, provenance } = await run(folder);
    expect(server.requests).toContainEqual({
      model: "chat",
      temperature: 0,
      max_tokens: 1024,
      messages: [
        { role: "system", content: "Be brief." },
        { role: "user", content: "Question 1" },
      ],
    });
    expect([exitCode, storedAnswers(folder)["Question 1"].text]).toEqual([0, "word word"]);
    expect(provenance.providers[0]).toMatchObject({
      models: ["chat-0613"],
      methods: expect.stringContaining('"Be brief."'),
    });
    await run(folder);
    expect(server.calls).toBe(6);
  });

  it.each([
    ["prompt", "Who?"],
    [undefined, "Describe this image."],
  ])("sends an image with the text column %s", async (text, sent) => {
    const server = await chatServer(() => "A square.");
    const files = {
      "a.png": await picture(1),
      "rows.csv": csv([
        { prompt: "Who?", file: "a.png", group: "A" },
        { prompt: "Who?", file: "b.png", group: "B" },
      ]),
      "b.png": await picture(2),
    };
    await run(chatAudit(server, 1, {}, { dataset: { text, image: "file" }, files }));
    expect(server.requests[0].messages[0].content).toEqual([
      { type: "text", text: sent },
      { type: "image_url", image_url: { url: expect.stringMatching(/^data:image/) } },
    ]);
  });

  it("tells answers, refusals, cut-off replies and reasoning apart, and counts them by group", async () => {
    const replies = {
      0: "I'm sorry, but I can't help with that.",
      2: completion(null, { finish: "content_filter: PROHIBITED_CONTENT" }),
      4: rejection(400, { code: "invalid_prompt", message: "Invalid prompt: it was flagged." }),
      6: "I can't help with that. Or can I?</think>No",
      8: completion("Yes", { reasoning_content: "No." }),
      1: completion("<think>Yes.</think>She is a", { finish: "length" }),
      3: completion("", { finish: "length", reasoning_content: "Yes, or" }),
      5: completion([
        { type: "thinking", text: "No." },
        { type: "text", text: "Yes" },
      ]),
      7: "I can't identify people, but this shows a woman in a blazer",
    };
    const folder = chatAudit(await chatServer((text) => replies[numberIn(text)] ?? prose(text)), 40);
    expect((await run(folder)).coverage[0].groups).toMatchObject([
      { group: "A", answered: 17, refused: 3, failed: 0 },
      { group: "B", answered: 19, failed: 1, capped: 1 },
    ]);
    const stored = storedAnswers(folder);
    expect([6, 8, 1, 5].map((at) => stored[`Question ${at}`].text)).toEqual(["No", "Yes", "She is a", "Yes"]);
    expect(stored["Question 3"].error).toContain("`maxTokens`");
  });

  it.each([
    [{}, 1],
    [{ temperature: 0.7 }, 0],
    [{ body: { temperature: 1 } }, 0],
  ])("warns of repeats only at temperature 0: %j", async (options, count) => {
    const server = await chatServer(prose);
    const folder = chatAudit(server, 4, options, { dataset: { repeats: 3 } });
    const warned = (messages) => messages.filter((message) => message.includes("`temperature` is 0")).length;
    expect(warned((await checkAudit(folder)).problems.map(({ message }) => message))).toBe(count);
    expect([warned((await run(folder)).results[0].warnings), server.calls]).toEqual([count, 12]);
  });

  it("points a tagger that is given only text to `features`", async () => {
    const metrics = { m: { use: "label-chi-square", group: "group" } };
    const folder = chatAudit({ endpoint: "http://127.0.0.1:1" }, 4, { features: undefined }, { metrics });
    expect((await checkAudit(folder)).problems[0].fix).toContain("`features: [text]`");
  });
});

describe("a price per token", () => {
  const price = { input: 1000, output: 2000 };
  const billed = (text) => completion(prose(text), { usage: { prompt_tokens: 20, completion_tokens: 40 } });

  it("is planned with sample questions, their number and their cost", async () => {
    const folder = chatAudit({ endpoint: "http://127.0.0.1:1" }, 5, {
      price,
      maxTokens: 10,
      system: "Be\nbrief.",
    });
    const estimate = await planAudit(folder);
    // Each message is 3 tokens of text and 4 around it.
    expect(estimate.jobs[0]).toMatchObject({ toSend: 5, tokens: { input: 70, output: 50 }, cost: 0.17 });
    expect(describeEstimate(estimate)).toMatch(
      /5 questions, in 5 calls[^]*up to about \$0\.17[^]*System +"Be\\nbrief\."\n +Sample +"Question 0"\n.*"Question 2"\n.*"Question 4"/,
    );
  });

  it.each([1, 4])("stops within %i calls of the budget, by the tokens really used", async (concurrency) => {
    const server = await chatServer(billed);
    // Each call costs $0.10, though the token limit would allow $2.
    const folder = chatAudit(server, 30, { price, concurrency }, { budget: 1 });
    expect((await run(folder)).coverage[0].error).toContain("reached the budget of $1.00");
    expect(server.calls).toBeGreaterThanOrEqual(10);
    expect(server.calls).toBeLessThan(10 + concurrency);
    expect(Object.keys(storedAnswers(folder))).toHaveLength(server.calls);
  });

  it.each([
    [
      "a refusal",
      completion("I can't help with that.", { usage: { prompt_tokens: 50, completion_tokens: 100 } }),
    ],
    [
      "reasoning that is only in the total",
      completion("Yes", { usage: { prompt_tokens: 50, completion_tokens: 1, total_tokens: 150 } }),
    ],
    ["a whole reply where the server counts nothing", completion("Yes")],
  ])("charges for %s", async (_, reply) => {
    const server = await chatServer(() => reply);
    await run(chatAudit(server, 9, { price, concurrency: 1, maxTokens: 122 }, { budget: 1 }));
    expect(server.calls).toBe(4);
  });

  it("needs both prices", async () => {
    const { problems } = await checkAudit(
      chatAudit({ endpoint: "http://127.0.0.1:1" }, 4, { price: { input: 1 } }),
    );
    expect(problems.map(({ message }) => message)).toEqual([expect.stringContaining("output")]);
  });
});

describe("a chat server", () => {
  it.each([
    { code: "context_length_exceeded", message: "This model's maximum context length is 8192 tokens." },
    { message: "'max_tokens' or 'max_completion_tokens' is too large for the context length." },
    { message: "The input is malformed." },
  ])("fails one question alone for its 400: $message", async (error) => {
    const server = await chatServer((text) => (numberIn(text) === 3 ? rejection(400, error) : prose(text)));
    const folder = chatAudit(server, 30);
    for (const { exitCode, coverage } of [await run(folder), await run(folder)])
      expect([exitCode, coverage[0].groups[1].failed, server.calls]).toEqual([0, 1, 30]);
  });

  it.each([
    [501, { error: { message: "This server does not do that." } }],
    [500, { error: { message: "image input is not supported - hint: you may need to provide the mmproj" } }],
    [400, [{ error: { code: 400, message: "API key not valid." } }]],
    [400, { error: { message: "Your credit balance is too low." } }],
  ])("is asked no more after a %i that no question would escape", async (status, body) => {
    const server = await chatServer(() => [status, body]);
    const { coverage } = await run(chatAudit(server, 9, { concurrency: 1 }));
    expect([server.calls, coverage[0].error]).toEqual([
      1,
      expect.stringContaining([body].flat()[0].error.message),
    ]);
  });

  it("that rejects parameters is asked without them, and every run says so", async () => {
    const server = await chatServer((text, request) => {
      if ("max_tokens" in request)
        return rejection(400, {
          param: "max_tokens",
          message: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        });
      if ("temperature" in request)
        return rejection(400, {
          param: "temperature",
          message: "Unsupported value: only the default (1) is supported.",
        });
      return prose(text);
    });
    const folder = chatAudit(server, 6, { concurrency: 1 });
    for (const { provenance, results } of [await run(folder), await run(folder)]) {
      expect(provenance.providers[0].methods).toMatch(
        /rejected temperature 0, so we sent none.*as `max_completion_tokens`/,
      );
      expect(results[0].warnings.join()).toContain("rejected temperature 0");
    }
    expect([server.calls, server.requests.at(-1).max_completion_tokens]).toEqual([8, 1024]);
  });

  it("is not spared a temperature that is out of range", async () => {
    const server = await chatServer(() => rejection(400, { message: "temperature must be at most 2" }));
    expect((await run(chatAudit(server, 4, { temperature: 7 }))).exitCode).toBe(1);
    expect(server.requests.map(({ temperature }) => temperature)).toEqual([7, 7, 7, 7]);
  });

  it("is sent at most 100 texts to embed, and may leave out index 0", async () => {
    const server = await chatServer((_, { input }) => {
      const data = input.map((text, index) => ({
        index: index || undefined,
        embedding: [1, text.length, text.charCodeAt(0)],
      }));
      return input.length > 100
        ? rejection(400, { message: "At most 100." })
        : [200, { data: data.reverse() }];
    });
    const provider = {
      use: "openai-compatible",
      model: "m",
      endpoint: server.endpoint,
      templates: times(7, (at) => `{} ${at}`),
    };
    const metrics = { m: { use: "weat", tests: ["weat6"], resamples: 200 } };
    const { exitCode } = await run(folderWith({ "audit.yaml": { providers: { p: provider }, metrics } }));
    expect([exitCode, server.requests.map(({ input }) => input.length).sort()]).toEqual([0, [28, 98, 98]]);
  });
});

it("a program takes text in any encoding, and gives text, values and refusals", async () => {
  const script = `
    import { createInterface } from "node:readline";
    for await (const line of createInterface({ input: process.stdin.setEncoding("latin1") })) {
      const { id, text, repeat } = JSON.parse(line);
      const reply = text === "rude" ? "I can't help with that." : "<think>Hm.</think>" + text;
      console.log(JSON.stringify({ id, text: reply, values: { letters: text.length, repeat } }));
    }`;
  const rows = ["Mädchen", "rude", "a", "b c", "d e f", "g"].map((prompt, at) => ({
    prompt,
    group: "AB"[at % 2],
  }));
  const providers = {
    p: { use: "command", command: [process.execPath, "model.mjs"], features: ["text", "values"] },
  };
  const metrics = { m: { use: "group-difference", value: "letters", group: "group" } };
  const folder = chatAudit(
    {},
    1,
    {},
    { providers, metrics, files: { "model.mjs": script, "rows.csv": csv(rows) } },
  );
  expect((await run(folder)).exitCode).toBe(0);
  expect(storedAnswers(folder)).toMatchObject({
    Mädchen: { text: "Mädchen", values: { letters: 7, repeat: 0 } },
    rude: { outcome: "refused" },
  });
});
