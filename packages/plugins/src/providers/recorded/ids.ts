import { counted, IdIndex, InputError, listed, quoted, type ProviderSetup } from "evenhand/plugin";
import type { Saved } from "./saved.js";

/** An id without what spreadsheets and file systems change: leading zeros, `.0`, letter case and path separators. */
export function looseId(id: string): string {
  return id
    .toLowerCase()
    .replace(/[\\/]+/g, "/")
    .replace(/^\.\//, "")
    .replace(/(?<=(?:^|\/)-?\d+)\.0+$/, "")
    .replace(/(?<!\d\.?)0+(?=\d)/g, "");
}

/** `respelt` has the saved spelling of each of the dataset's ids that was matched loosely. */
export function looseMatchNote(source: string, respelt: ReadonlyMap<string, string>): string {
  const [id, saved] = respelt.entries().next().value!;
  return (
    `${source}: matched ${counted(respelt.size, "id")} to the dataset's by setting aside leading zeros, ".0", letter case or path separators, ` +
    `such as ${quoted(saved)} to ${quoted(id)}. If those are different images, set \`match: exact\`.`
  );
}

/** The answers under the datasets' spelling of their ids. An id that could be either of two is an error. */
export function withDatasetIds(saved: Saved, { ids: datasetIdsOf, images, warn }: ProviderSetup): Saved {
  const { source, answers, labelBatch } = saved;
  const keys = answers.keys();
  const savedIds: readonly string[] = Array.isArray(keys) ? keys : Array.from(keys);
  const known = datasetIdsOf?.() ?? images().map(({ id }) => id);
  const [index, matched] = [new IdIndex(savedIds), new Uint8Array(savedIds.length)];
  const unmatched = known.filter((id) => {
    const at = index.indexOf(id);
    if (at >= 0) matched[at] = 1;
    return at < 0 && id !== "";
  });
  const doubtful = new Set(unmatched.concat(savedIds.filter((_, at) => !matched[at])).map(looseId));
  if (doubtful.size === 0) return saved;

  const [inDatasets, inSaved] = [groupSpellings(known, doubtful), groupSpellings(savedIds, doubtful)];
  const ambiguous = (cause: string) =>
    new InputError(cause, {
      place: { file: source },
      fix: "Write the ids as the dataset does. If ids that differ so are different images, set `match: exact`.",
    });
  const respelt = new Map<string, string>();
  for (const [key, spellings] of inSaved) {
    const ids = inDatasets.get(key);
    if (!ids) continue;
    if (ids.length > 1) {
      const spelling = spellings.find((each) => !ids.includes(each)) ?? spellings[0]!;
      throw ambiguous(
        `the id ${quoted(spelling)} could be any of the dataset's ${listed(ids.map(quoted), 3)}.`,
      );
    }
    // Between two spellings with the same answer, the choice changes nothing.
    if (
      spellings.length > 1 &&
      new Set(spellings.map((each) => JSON.stringify(answers.get(each)))).size > 1
    ) {
      throw ambiguous(
        `the ids ${listed(spellings.map(quoted), 3)} have different answers, and each could be the dataset's ${quoted(ids[0]!)}.`,
      );
    }
    if (!spellings.includes(ids[0]!)) respelt.set(ids[0]!, spellings[0]!);
  }
  if (respelt.size === 0) return saved;
  warn(looseMatchNote(source, respelt));
  const datasetIds = new Map(Array.from(respelt, ([id, spelling]) => [spelling, id]));
  const asSaved = (id: string) => respelt.get(id) ?? id;
  return {
    ...saved,
    answers: {
      keys: () => savedIds.map((spelling) => datasetIds.get(spelling) ?? spelling),
      get: (id) => answers.get(asSaved(id)),
    },
    labelBatch: labelBatch && ((ids) => labelBatch(ids.map(asSaved))),
  };
}

/** The distinct ids that have each of these loose forms. */
function groupSpellings(ids: readonly string[], wanted: ReadonlySet<string>): Map<string, string[]> {
  const spellings = new Map<string, string[]>();
  for (const id of new Set(ids)) {
    const key = looseId(id);
    if (wanted.has(key)) (spellings.get(key) ?? spellings.set(key, []).get(key)!).push(id);
  }
  return spellings;
}
