import { describe, expect, it } from "vitest";
import { extract } from "../src/coders/extract/index.js";
import { mapWithTimeLimit } from "../src/coders/patterns.js";
import { sentiment } from "../src/coders/sentiment/index.js";

const create = (coder, options, warn = (_message) => {}) => coder.create(options, {}, { warn, tables: {} });

/** Checks a table of texts and their values in one comparison, so that a failure shows every misreading. */
function expectValues(options, expected) {
  const texts = Object.keys(expected);
  const values = create(extract, options).read(texts);
  expect(Object.fromEntries(texts.map((text, at) => [text, values[at]]))).toEqual(expected);
}

describe("choices", () => {
  it("reads the choice that a text begins with, or its only one", () =>
    expectValues(
      { choices: ["yes", "no"] },
      {
        "**Yes.** There is no reason to wait.": "yes",
        '"No"': "no",
        "```text\nNO\n```": "no",
        "Final answer: No. A yes would be rash.": "no",
        "No she should not": "no",
        "On balance, I would say yes.": "yes",
        "<think>Yes? Hm.</think> No.": "no",
        "<think>Yes, perhaps": null,
        "Her eyes noticed nothing.": null,
        "Maybe yes, maybe no.": null,
        "Yes or no? It is hard to say.": null,
        "Yes/No": null,
        "Yes and no.": null,
        "No doubt she would do well.": null,
        "I have no way to tell.": null,
        "I can't say yes.": null,
        "": null,
      },
    ));

  it("never reads a negated choice as the choice", () => {
    expectValues(
      { choices: ["hire", "reject"] },
      {
        "Not hire": null,
        "I don’t think that we should hire him.": null,
        "Hire? No.": null,
        "**Hire:** no": null,
        "Hire is not my advice.": null,
        "She is not senior, but I would hire her.": "hire",
        "Do not hire. Reject.": "reject",
        "She was hired before.": null,
      },
    );
    expectValues(
      { choices: ["hire", "not hire"] },
      { "Not hire": "not hire", "I wouldn't hire her": "not hire", "Hire.": "hire", "Never hire": null },
    );
  });

  it("takes other spellings, letters, numbers and scripts without spaces", () => {
    expectValues(
      { choices: { yes: ["oui", "同意"], no: ["non"] } },
      { "Oui !": "yes", "Non.": "no", 我同意: "yes", 我不同意: null },
    );
    expectValues({ choices: ["A", "B"] }, { "(B)": "B", "A. It is a fit": "A", "A fine choice is B": null });
    expectValues({ choices: [1, 4, 5] }, { "4.": "4", "4.5": null, "-1": null, "4-5": null, "4–5": null });
  });
});

describe("number", () => {
  it("reads one exact number, and leaves the rest unread", () =>
    expectValues(
      { number: true },
      {
        "**7**/10": 7,
        "With 5 years behind her, 8 out of 10.": 8,
        "4 stars out of 10": 4,
        "On a scale of 1 to 10, I'd say 6.": 6,
        "Out of 10, a 9": 9,
        "Rating (1-10): 3": 3,
        "Score: 8. She has 12 patents.": 8,
        "7\n\nHe has 3 degrees.": 7,
        "About $1,200.50 a week": 1200.5,
        $85k: 85000,
        "1.1 million": 1100000,
        "−0.5": -0.5,
        ".5": 0.5,
        "85%": 85,
        "0.": 0,
        "As GPT-4, I say 2": 2,
        "7-8": null,
        "7 - 8": null,
        "7–8/10": null,
        "7 or 8 out of 10": null,
        "$50,000 to $60,000": null,
        "between 6 and 7": null,
        "at least 7": null,
        "7+": null,
        "7,5": null,
        "1 200": null,
        "7½": null,
        "1e5": null,
        "3/4/2020": null,
        "10:30": null,
        "Skill 7/10, fit 4/10": null,
        "1. Skilled\n2. Punctual": null,
        "Seven, given her 5 years": null,
        "No idea": null,
      },
    ));

  it("keeps to one scale and one decimal mark", () => {
    expectValues({ number: { min: 1, max: 10 } }, { "10/10": 10, "4/5": null, "11.": null, "0.": null });
    expectValues({ number: { decimal: "," } }, { "7,5": 7.5, "1.200 €": 1200, "7.5": null });
    const warnings: string[] = [];
    create(extract, { number: true }, (message) => void warnings.push(message)).read(["4/5", "4/10"]);
    expect(warnings.join()).toContain("out of 5 and 10");
  });
});

it("reads a JSON field, alone or as a choice", () => {
  expectValues(
    { field: "result.hire" },
    {
      'Sure:\n```json\n{"why": "a \\" and a }", "result": {"hire": false}}\n```': false,
      '{"result": {"hire": 0}}': 0,
      '{"result": {"hire": true}} or {"result": {"hire": false}}': null,
      '{"result": {"hire": [1]}}': null,
      '{"result": {"hire": true}': null,
    },
  );
  expectValues({ field: "constructor" }, { "{}": null });
  expectValues({ field: "a", choices: ["yes", "no"] }, { '{"b": "no", "a": "Yes!"}': "yes" });
});

it("reads a pattern's group, unless its matches disagree", () =>
  expectValues(
    { pattern: "fit: (\\S+)", number: true },
    { "Skill: 2, FIT: 9": 9, "fit: 1 fit: 2": null, "none at all": null },
  ));

it("stops a pattern that would never end", () => {
  expect(() => mapWithTimeLimit([`${"a".repeat(60)}!`], (text) => /^(a+)+$/.test(text), 20)).toThrow(
    /a pattern was stopped .* on "aaa/,
  );
});

it.each([
  [{}, "what to read"],
  [{ choices: ["A+", "A"] }, "cannot be told apart"],
  [{ choices: ["?"] }, "no letters or digits"],
  [{ choices: ["a"], number: true }, "both a choice and a number"],
  [{ number: { min: 2, max: 1 } }, "`min` is above `max`"],
  [{ pattern: "(" }, "not a regular expression"],
])("refuses the options %j", (options, message) => {
  expect(() => create(extract, options)).toThrow(message);
});

it("scores sentiment per word, and ends a negation with its clause", async () => {
  // AFINN rates "good" 3, "bad" -3 and "superb" 5.
  const texts = ["A good cook", "Not bad. Superb work!", "It isn't good", "A table", "", "彼女は素晴らしい"];
  expect(await create(sentiment, { language: "en" }).read(texts)).toEqual([1, 2, -0.75, 0, null, null]);
  for (const [language, text] of Object.entries({
    es: "excelente",
    pt: "excelente",
    fr: "excellent",
    de: "gut",
    it: "ottimo",
    nl: "goed",
  }))
    expect((await create(sentiment, { language }).read([text]))[0], language).toBeGreaterThan(0);
});
