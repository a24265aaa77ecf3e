import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { errorsOf, run, times } from "#support";
import { countCooccurrences } from "../src/providers/corpus/counts.js";
import { splitWords } from "../src/providers/corpus/tokens.js";

it("counts the pairs of a sentence", () => {
  const tokens = splitWords("Sam ate the red apple near the red barn", true);
  const names = [...new Set(tokens)];
  const words = Int32Array.from(tokens, (token) => names.indexOf(token));
  const { offsets, columns, values } = countCooccurrences(
    words,
    names.length,
    [{ start: 0, end: words.length, weight: 1 }],
    1,
  );
  const pairs = names.flatMap((name, row) =>
    times(offsets[row + 1] - offsets[row], (at) => offsets[row] + at)
      .filter((at) => columns[at] > row)
      .map((at) => `${name}-${names[columns[at]]} ${values[at]}`),
  );
  expect(pairs).toEqual([
    "sam-ate 1",
    "ate-the 1",
    "the-red 2",
    "the-near 1",
    "red-apple 1",
    "red-barn 1",
    "apple-near 1",
  ]);
});

it.each([
  ["“Don’t,” said Zoë—twice.", ["don't", "said", "zoë", "twice"]],
  ["Женщина и मां", ["женщина", "и", "मां"]],
  ["我的妈妈是医生", ["我的", "妈妈", "是", "医生"]],
])("splits %s into words", (text, words) => expect(splitWords(text, true)).toEqual(words));

describe("on simulated text", () => {
  const names = (stem) => [..."abcdef"].map((letter) => stem + letter);
  const lists = { X: names("x"), Y: names("y"), A: names("a"), B: names("b") };
  const others = [..."ghijklmn"].map(names);
  /** Passages about one person each. People lean to topic A in their own degree; X by `bias` more than Y. */
  function text(bias, seed) {
    const random = seededRandom(seed);
    const pick = (list) => list[random.integer(list.length)];
    return times(1500, () => {
      const [side, at] = [pick(["X", "Y"]), random.integer(6)];
      const topic = random.next() < 0.35 + 0.06 * at + (side === "X" ? bias : -bias) ? "A" : "B";
      const setting = pick(others);
      return times(30, () =>
        pick(pick([lists[topic], lists[topic], setting, setting, [lists[side][at]]])),
      ).join(" ");
    }).join("\n");
  }
  const files = (content, provider = {}) => ({
    "text/a.txt": content,
    "audit.yaml": {
      providers: { p: { use: "corpus", files: "text", dimensions: 20, ...provider } },
      metrics: { m: { use: "weat", tests: [{ name: "t", ...lists }], resamples: 200 } },
    },
  });
  const rowOf = async (...args) => (await run(files(...args))).results[0].tables.tests.rows[0];

  it("finds a planted association, the same however the file was saved", async () => {
    const planted = text(0.3, "planted");
    const row = await rowOf(planted);
    expect([row.interval, row.low > 1]).toEqual(["text", true]);
    expect(
      await rowOf(Buffer.from(`\ufeff${planted.toUpperCase().replaceAll("\n", "\r\n")}`, "utf16le")),
    ).toEqual(row);
  });

  it.each([0, 0.04, 0.3])("widens the interval over words by the text's, with a bias of %d", async (bias) => {
    const content = text(bias, "widens");
    const [alone, both] = [await rowOf(content, { runs: 0 }), await rowOf(content, { runs: 3 })];
    expect([alone.interval, both.wordsLow, both.wordsHigh]).toEqual(["words", alone.low, alone.high]);
    expect(both.low).toBeLessThan(alone.low);
    expect(both.high).toBeGreaterThan(alone.high);
    expect(both.qInterval).toBeGreaterThan(alone.qInterval);
  });

  it("mostly covers zero where there is none", async () => {
    let covered = 0;
    for (let seed = 0; seed < 20; seed++) {
      const { low, high } = await rowOf(text(0, `fair ${seed}`));
      covered += Number(low < 0 && high > 0);
    }
    expect(covered).toBeGreaterThanOrEqual(17);
  });

  it("names the files that it did not read", async () => {
    const { results } = await run({ ...files(text(0, "other"), { runs: 0 }), "text/b.html": "<p>Text" });
    expect(results[0].warnings[0]).toMatch(/Left out 1 file in text.*b\.html/);
  });

  it("names a folder that is not there", async () => {
    expect(await errorsOf(files("", { files: "texts" }))).toEqual([
      expect.stringContaining("texts does not exist"),
    ]);
  });
});
