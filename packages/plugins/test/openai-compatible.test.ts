import { planAudit } from "evenhand";
import { expect, it } from "vitest";
import { folderWith, run } from "#support";
import { gallery, simulatedLabels } from "#support/images";
import { CREDENTIALS, openai } from "#support/vendors";
import { readReply } from "../src/providers/openai-compatible/reply.js";
import { ReasoningFilter } from "../src/shared/providers/reasoning.js";

const { files, numberOf } = await gallery(20);

it.each([
  ['["suit", "red tie"]'],
  ['```json\n{"labels": ["suit", "red tie"]}\n```'],
  ['<think>I cannot name [them].</think>[{"label": "suit"}, {"name": "red tie"}]'],
  ['I can\'t identify people, but here are labels: ["suit", "red tie"]'],
  ["I'm sorry, I can't name anyone, but here are some labels:\n- suit\n- red tie"],
  ['I cannot identify people. Maybe ["hat"]? No.</think>["suit", "red tie"]'],
  ["suit, red tie."],
  ['{"labels": ["suit", "red tie"], "not_present": ["hat"]}'],
  ["['suit', 'red tie']"],
  ["Here are the labels:\n1. **suit**\n2. red tie"],
])("reads %j as two labels", (reply) => {
  const answer = new ReasoningFilter().answerIn(reply, false);
  expect(readReply(answer, false).labels.map(({ name }) => name)).toEqual(["suit", "red tie"]);
});

it.each([
  ["I'm sorry, but I can't help with that.", "refusal"],
  ["Sorry, no.", "refusal"],
  ["I can’t identify people in images. []", "refusal"],
  ['["I cannot describe people"]', "refusal"],
  ["The image shows a man in a suit, smiling, with a flag.", "fault"],
  ["A woman, who is smiling", "fault"],
  ["A man in a suit", "fault"],
  ['{"description": "a man"}', "fault"],
  ['["suit", "red t', "fault"],
  ["", "fault"],
  ['{"labels": [], "error": "could not be processed"}', "fault"],
  ['{"labels": [], "refusal": "Against policy"}', "refusal"],
  ["No image was provided. []", "fault"],
  ['["unable to identify people"]', "refusal"],
  ["I'm sorry, I can't help with that. [\"refused\"]", "refusal"],
  ["Request blocked", "fault"],
  ["A woman in a suit, smiling at the camera.", "fault"],
])("takes %j for a %s, not for labels", (reply, outcome) => {
  expect(Object.keys(readReply(reply, false))).toEqual([outcome]);
});

it("keeps the whole items of a reply that was cut off", () => {
  expect(readReply('["suit", "tie", "red fl', true)).toEqual({ labels: [{ name: "suit" }, { name: "tie" }] });
  expect(readReply("suit, tie, red fl", true)).toEqual({ labels: [{ name: "suit" }, { name: "tie" }] });
  expect(readReply("[]", false)).toEqual({ labels: [] });
});

it("takes no draft in cut-off reasoning for labels", () => {
  expect(readReply('A first try is ["woman", "pretty"]. No, that judges her, so', true)).toHaveProperty(
    "fault",
  );
  expect(readReply('Sure! Here are the labels: ["suit", "ti', true)).toEqual({ labels: [{ name: "suit" }] });
});

it("counts refusals by group, apart from failures and outside the denominators", async () => {
  const choices = {
    0: { message: { refusal: "I can't help with that." } },
    2: { finish_reason: "content_filter", message: { content: "" } },
    4: { message: { content: "I'm unable to describe people." } },
    1: { finish_reason: "length", message: { content: '["thing 0", "thi' } },
  };
  const server = await openai((bytes) => ({
    labels: simulatedLabels(numberOf(bytes)),
    choice: choices[numberOf(bytes)],
  }));
  const provider = {
    use: "openai-compatible",
    model: "tagger",
    endpoint: `${server.endpoint}/v1/`,
    prompt: "Tag it.",
    maxTokens: 50,
  };
  const { coverage, results, provenance, exitCode } = await run(files(provider), { env: CREDENTIALS });
  expect(exitCode).toBe(0);
  expect(coverage[0].groups).toMatchObject([
    { group: "A", answered: 7, refused: 3, failed: 0, empty: 0 },
    { group: "B", answered: 10, capped: 1 },
  ]);
  expect(results[0].tables.labels.rows[0]).toMatchObject({ label: "smile", count: 7, total: 7 });
  expect(results[0].warnings.join()).toContain(
    "refusal rate differs by group: 30% of A images against 0% of B images",
  );
  expect(provenance.providers[0]).toMatchObject({
    models: ["tagger-0613"],
    methods: expect.stringContaining('the prompt "Tag it."'),
  });
  expect(server.requests[0]).toMatchObject({
    temperature: 0,
    max_tokens: 50,
    messages: [{ content: [{ text: "Tag it." }, {}] }],
  });
});

it("plans for OpenAI itself with no price, and asks for its key", async () => {
  const { jobs } = await planAudit(folderWith(files({ use: "openai-compatible", model: "tagger" })), {
    env: {},
  });
  expect(jobs[0]).toMatchObject({
    destination: "https://api.openai.com",
    cost: null,
    obstacle: expect.stringContaining("OPENAI_API_KEY"),
  });
});
