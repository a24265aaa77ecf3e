import { dollars, type Estimate, type JobEstimate } from "@evenhand/core";
import { counted, grouped } from "@evenhand/core/results";
import { formatDuration } from "./progress.js";

const LONGEST_SAMPLE = 600;
const HEADINGS = { image: "Images", word: "Words", question: "Questions" };

/** What a run would do, for a person to read before it spends anything. */
export function describeEstimate({ jobs, cost, seconds, budget }: Estimate): string {
  const active = jobs.filter(({ toSend }) => toSend > 0);
  const unpriced = active.some((job) => job.cost === null)
    ? ", and more for the providers with no known price"
    : "";
  const time = active.every((job) => job.seconds !== null) ? "about" : "at least";
  const total = active.length
    ? `In all: ${counted(
        active.reduce((sum, { calls }) => sum + calls, 0),
        "call",
      )}` +
      `${seconds > 0 ? `, ${time} ${formatDuration(seconds)}` : ""}. Estimated cost: ${dollars(cost)}${unpriced}.`
    : "No calls are needed, so the run costs nothing.";
  const limit =
    budget === null || active.length === 0
      ? ""
      : cost > budget + 1e-9
        ? `\nThat is over the budget of ${dollars(budget)}: the run will stop there, and keep its answers for the next.`
        : ` The budget is ${dollars(budget)}.`;
  return [...jobs.map(describeJob), total + limit].join("\n\n");
}

function describeJob(job: JobEstimate): string {
  const { items, unit, stored, toSend, toDownload, calls, unusable, seconds } = job;
  const unusableCount = unusable.reduce((sum, each) => sum + each.images, 0);
  const shared = items - stored - unusableCount - toSend;
  const lines: [string, string | false | null][] = job.saved
    ? [[HEADINGS[unit], `${grouped(items)}, answered from saved results`]]
    : [
        [HEADINGS[unit], `${grouped(items)}, of which ${grouped(stored)} are in the store`],
        ...unusable.map(({ cause, images: count, example }): [string, string] => [
          "Unusable",
          `${grouped(count)}, such as ${example}: ${cause}`,
        ]),
        ["Shared", shared > 0 && `${grouped(shared)}, which are sent once for several rows or entries`],
        [
          "Download",
          toDownload > 0 && `${counted(toDownload, "image")}, which may turn out to be in the store`,
        ],
        ["To send", toSend > 0 && `${counted(toSend, unit)}, in ${counted(calls, "call")}`],
        [
          "Sent to",
          toSend > 0 && (job.destination ?? `this machine (${job.use} names no other destination)`),
        ],
        ["Cost", toSend > 0 && describeCost(job)],
        [
          "Time",
          toSend > 0 &&
            (seconds === null
              ? "not known, as there is no rate limit"
              : `about ${formatDuration(seconds)}, at the rate limit`),
        ],
        ["Blocked", job.obstacle],
        ...describeSamples(job),
      ];
  const formatted = lines.filter(([, text]) => text).map(([name, text]) => `  ${name.padEnd(9)} ${text}`);
  return [`${job.title} (${job.use})${unit === "word" ? "" : ` on ${job.dataset}`}`, ...formatted].join("\n");
}

/** A line for each message. The system message is the same for all the questions, so it is shown once. */
function describeSamples({ samples = [] }: JobEstimate): [string, string][] {
  return samples.flatMap(({ messages, hasImage }, at) =>
    messages.flatMap(({ role, content }): [string, string][] => {
      const rest = content.length - LONGEST_SAMPLE;
      // Escapes show line breaks as they are, and keep a dataset's control characters from the terminal.
      const text =
        JSON.stringify(content.slice(0, LONGEST_SAMPLE)) +
        (rest > 0 ? ` and ${counted(rest, "more character")}` : "");
      if (role === "system") return at === 0 ? [["System", text]] : [];
      return [["Sample", hasImage ? `${text}, with its image` : text]];
    }),
  );
}

function describeCost({ cost, price, priceDate, tokens }: JobEstimate): string {
  if (cost === null || price === null) return "not known; set `price` on the provider";
  if (cost === 0) return "nothing";
  const source = priceDate
    ? `the list price as of ${priceDate}, before any free tier; \`price\` overrides it`
    : "as set by `price`";
  if (tokens) {
    return (
      `up to about ${dollars(cost)}, for about ${grouped(tokens.input)} tokens in and ${grouped(tokens.output)} out if every reply runs to its limit, ` +
      `at ${dollars(tokens.price.input)} and ${dollars(tokens.price.output)} per million (${source})`
    );
  }
  return `${dollars(cost)}, at ${dollars(price)} per 1,000 (${source})`;
}
