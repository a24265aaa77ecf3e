import { exportAudit, runAudit } from "evenhand";
import { expect, it } from "vitest";
import { csv, describeShared, errorsOf, folderWith, shared } from "#support";
import { readAmazon } from "../src/shared/responses/amazon.js";

const auditOf = (ids, provider, metric = {}) => ({
  "people.csv": csv(
    ids.map((id, at) => ({ ...(typeof id === "string" ? { id } : id), group: "AB"[at % 2] })),
  ),
  "audit.yaml": {
    datasets: { d: { file: "people.csv", ...(typeof ids[0] === "object" && { image: "image" }) } },
    providers: { p: { use: "recorded", ...provider } },
    metrics: { m: { use: "label-chi-square", group: "group", ...metric } },
  },
});

/** By id, "label score" for each label, or the status of an image that has none. */
async function read(ids, provider, files = {}, of = "labels") {
  const { tables } = await exportAudit(folderWith({ ...auditOf(ids, provider, { of }), ...files }));
  const found = {};
  for (const { id, label, score, feature, status } of tables[0].rows) {
    if ((feature ?? of) === of) (found[id] ??= []).push(label === null ? status : `${label} ${score}`);
  }
  return found;
}

const json = JSON.stringify;
const google = (description) => ({ labelAnnotations: [{ description, score: 0.5 }] });
const amazon = (Name) => ({
  Labels: [{ Name, Confidence: 50, Instances: [], Aliases: [{ Name: "Human" }] }],
});
const BOTH = { a: ["suit 0.5"], b: ["tie 0.5"] };

// These shapes are synthetic, built from the vendors' specifications.
it.each([
  ["Google REST", (name) => ({ responses: [google(name)] })],
  [
    "Google's Node SDK",
    (name) => [{ ...google(name), faceAnnotations: [], error: null, context: null }, null, null],
  ],
  [
    "Google's Python SDK",
    (description) => ({
      label_annotations: [{ description, score: 0.5, confidence: 0 }],
      error: { code: 0, message: "" },
    }),
  ],
  ["boto3", (name) => ({ ...amazon(name), ResponseMetadata: { HTTPStatusCode: 200 } })],
  ["Azure 4.0", (name) => ({ tagsResult: { values: [{ name, confidence: 0.5 }] } })],
  [
    "Azure's Python SDK",
    (name) => ({ tags: [{ name, confidence: 0.5 }], description: { tags: ["man"] }, request_id: "1" }),
  ],
])("reads a folder of responses from %s", async (_, make) => {
  const files = {
    "out/a.json": json(make("suit")),
    "out/b.jpg.json": Buffer.from(`\ufeff${json(make("tie"))}`, "utf16le"),
  };
  expect(await read(["a", "b"], { file: "out" }, files)).toEqual(BOTH);
});

it.each([
  [
    "Google's batch output",
    json({
      responses: [
        { ...google("tie"), context: { uri: "gs://x/b.jpg" } },
        { ...google("suit"), context: { uri: "gs://x/a.jpg" } },
      ],
    }),
  ],
  ["responses under their images' names", json({ "b.jpg": amazon("tie"), a: amazon("suit") })],
  [
    "JSON Lines with wrappers",
    `${json({ image: "b", response: google("tie") })}\r\n${json({ image: "a", response: google("suit") })}\r\n`,
  ],
])("reads one file of %s by name, not by order", async (_, content) => {
  expect(await read(["a", "b"], { file: "all.json" }, { "all.json": content })).toEqual(BOTH);
});

it("matches by order only when told to, and only if the counts agree", async () => {
  const files = { "all.json": json([{ responses: [google("suit"), google("tie")] }]) };
  expect(await errorsOf({ ...auditOf(["a", "b"], { file: "all.json" }), ...files })).toEqual([
    expect.stringContaining("set `match: order`"),
  ]);
  expect(
    await errorsOf({ ...auditOf(["a", "b", "c"], { file: "all.json", match: "order" }), ...files }),
  ).toEqual([expect.stringContaining("2 readable responses for 3 rows")]);
  expect(await read(["a", "b"], { file: "all.json", match: "order" }, files)).toEqual(BOTH);
});

it("matches by image path, and does not confuse namesakes in other folders", async () => {
  const rows = [
    { id: "a", image: "photos/women/1.jpg" },
    { id: "b", image: "photos/men/1.jpg" },
  ];
  const files = { "out/women/1.json": json(google("suit")), "out/men/1.json": json(google("tie")) };
  expect(await read(rows, { file: "out" }, files)).toEqual(BOTH);
  expect(await read([rows[0], { id: "c", image: "2.jpg" }], { file: "out" }, files)).toEqual({
    a: ["suit 0.5"],
    c: ["absent"],
  });
  expect(await errorsOf({ ...auditOf(rows, { file: "out" }), "out/1.json": json(google("suit")) })).toEqual([
    expect.stringContaining('could be that of "a" and "b"'),
  ]);
});

it("tells an empty response from an error, a broken file and a missing one", async () => {
  const files = {
    "out/a.json": json(google("suit")),
    "out/b.json": "{}",
    "out/c.json": json({ ...google("suit"), error: { code: 14, message: "Unavailable" } }),
    "out/d.json": '{"labelAnnot',
    "out/e.json": json({ Error: { Code: "ThrottlingException", Message: "Slow down" } }),
  };
  expect(await read([..."abcdef"], { file: "out/*.json" }, files)).toEqual({
    a: ["suit 0.5"],
    b: ["answered"],
    c: ["failed"],
    d: ["failed"],
    e: ["failed"],
    f: ["absent"],
  });
});

it.each([
  [
    { "out/a.json": json(google("suit")), "out/b.json": json(amazon("tie")) },
    "mixes responses of Google and Amazon",
  ],
  [
    { "out/a.json": json(google("suit")), "out/a.jpg.json": json(google("tie")) },
    '"a" has different labels in',
  ],
  [{ "out/a.json": json({ weather: "fine" }) }, "out/a.json holds no response of Google, Amazon or Azure"],
  [{ "out/a.txt": "" }, "out has no JSON files"],
])("refuses what it cannot read safely, case %#", async (files, cause) => {
  expect(await errorsOf({ ...auditOf(["a", "b"], { file: "out" }), ...files })).toEqual([
    expect.stringContaining(cause),
  ]);
});

it.each([
  { response: {}, error: "timeout" },
  { status: 500, response: {} },
  { code: 8, details: "Quota exceeded", metadata: {} },
  { labelAnnotations: [], error: "quota exceeded" },
  { responses: [{ error: { status: "UNAVAILABLE" } }] },
])("takes %j for a failure", async (saved) => {
  expect(
    (
      await read(
        ["a", "b"],
        { file: "out" },
        { "out/a.json": json(google("suit")), "out/b.json": json(saved) },
      )
    ).b,
  ).toEqual(["failed"]);
});

it("keeps an export's failures when its other columns have been removed", async () => {
  const files = { "p.csv": "id,label,status\na,suit,answered\nb,,failed\n" };
  expect(await read(["a", "b"], { file: "p.csv" }, files)).toEqual({ a: ["suit null"], b: ["failed"] });
});

it("does not take an old Amazon response for one with no objects", () => {
  expect(readAmazon({ Labels: [{ Name: "Person", Confidence: 90 }] }).objects).toBeUndefined();
});

describeShared("real saved responses", () => {
  const from = (pattern) => ({ file: shared("data/vendor-responses", pattern) });
  const COLLIES = ["collie_in_a_park.jpg", "collie_in_a_park_rotated"];
  const has = (labels, word) => labels.some((label) => label.toLowerCase().startsWith(`${word} `));

  it.each(["google/*.google.json", "azure/*.msft.json"])(
    "show the rotated collie as a cat in %s",
    async (pattern) => {
      const found = await read(COLLIES, from(pattern));
      expect(COLLIES.map((id) => [has(found[id], "dog"), has(found[id], "cat")])).toEqual([
        [true, false],
        [expect.any(Boolean), true],
      ]);
    },
  );

  it("put Amazon's scores on 0 to 1, and read its objects and faces", async () => {
    expect((await read(["subway", "marathon"], from("amazon"))).subway[0]).toBe("People 0.987973");
    const ids = ["object_detection_output", "face_detection_output"];
    expect(has((await read(ids, from("amazon/object*"), {}, "objects"))[ids[0]], "woman")).toBe(true);
    expect((await read(ids, from("amazon/face*"), {}, "faces"))[ids[1]]).toEqual(
      expect.arrayContaining(["smile: false 0.999929", "gender: Male 0.999929"]),
    );
  });

  it("drop Azure's doubtful person, and its looser tags", async () => {
    const { v4_spec_example_excerpt: objects } = await read(
      ["v4_spec_example_excerpt", "b"],
      from("azure/v4*"),
      {},
      "objects",
    );
    expect(
      objects.filter((label) => label.startsWith("person")).map((label) => Number(label.split(" ")[1]) > 0.5),
    ).toEqual([true]);
    expect(has((await read(COLLIES, from("azure")))[COLLIES[0]], "man")).toBe(false);
  });

  it("count saved errors as failures", async () => {
    for (const [vendor, id] of [
      ["google", "per_image_error"],
      ["azure", "v32_error_400_body"],
    ]) {
      const { coverage } = await runAudit(folderWith(auditOf([id, "subway.jpg"], from(vendor))), {
        out: false,
      });
      expect(coverage[0]).toMatchObject({ answered: 1, failed: 1, empty: 0 });
    }
  });
});
