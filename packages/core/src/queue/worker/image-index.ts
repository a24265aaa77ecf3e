import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { sha256 } from "../../base/checksum.js";
import { LIMITS } from "../../base/limits.js";
import { inputErrorsIn } from "../../base/problems.js";
import { toLoaded, type LoadedQuestion } from "../../collect/questions.js";
import type { ImagePolicy } from "../../config/types.js";
import type { LoadedDataset } from "../../datasets/dataset.js";
import { toQuestionSet } from "../../datasets/question-set.js";
import type { Session } from "../../host/session.js";
import { downloadImages } from "../../images/download.js";
import { fileOfImage, isUrl } from "../../images/locate.js";
import { ImageFault, normalise } from "../../images/policy.js";
import { aliasOf } from "../identity.js";
import type { JobQuestion, Reply } from "../messages.js";

export type MissingItem = Reply["lacking"][number];

interface Index {
  rows: Map<string, number>;
  ids: readonly string[];
  places: readonly (string | null)[];
}

const DIFFERS = "Its file differs from the run's";

/** The images of a worker's own datasets. A job can name no other file. */
export class ImageIndex {
  private readonly indexes = new Map<LoadedDataset, Index | undefined>();

  constructor(
    private readonly session: Pick<Session, "files" | "options" | "container" | "signal">,
    private readonly policy: ImagePolicy,
  ) {}

  /** False if the dataset names no images. */
  add(dataset: LoadedDataset): boolean {
    if (!this.indexes.has(dataset)) this.indexes.set(dataset, this.indexOf(dataset));
    return this.indexes.get(dataset) !== undefined;
  }

  /** A question as it is to be sent, with its image from whichever dataset has that id with that content. */
  async load(question: JobQuestion): Promise<LoadedQuestion | MissingItem> {
    if (!("alias" in question)) return toLoaded(question);
    const { alias, sha256: checksum, item = checksum, text, repeat = 0 } = question;
    let cause = "Its datasets have no such image";
    for (const index of this.indexes.values()) {
      const row = index?.rows.get(alias);
      const place = row === undefined ? undefined : index!.places[row];
      if (!place) continue;
      try {
        const image = await normalise(await this.read(place, checksum), this.policy);
        return toLoaded({ id: index!.ids[row!]!, item, text, repeat }, image);
      } catch (error) {
        cause = causeOf(error);
      }
    }
    return { item, cause };
  }

  private async read(place: string, checksum: string): Promise<Buffer> {
    const { session } = this;
    const file = fileOfImage(place, session.files);
    if (isUrl(place) && !existsSync(file)) {
      let fault = session.options.offline ? "It is offline, and has not downloaded the image" : undefined;
      if (!fault) await downloadImages(session, [{ url: place, file }], (_, cause) => (fault = cause));
      if (fault) throw new ImageFault(fault);
    }
    const stats = await stat(file);
    if (!stats.isFile() || stats.size > LIMITS.imageBytes) throw new ImageFault(DIFFERS);
    const bytes = await readFile(file);
    if (sha256(bytes) !== checksum) throw new ImageFault(DIFFERS);
    return bytes;
  }

  private indexOf(dataset: LoadedDataset): Index | undefined {
    try {
      const set = dataset.config.image === undefined ? undefined : toQuestionSet(dataset, this.session.files);
      if (!set?.images) return undefined;
      const rows = new Map<string, number>();
      set.ids.forEach((id, row) => rows.set(aliasOf(id), row));
      return { rows, ids: set.ids, places: set.images };
    } catch (error) {
      // Planning has passed, so a table that lacks one row per image is not one that a provider is asked about.
      if (inputErrorsIn(error).length) return undefined;
      throw error;
    }
  }
}

/** Why an image could not be loaded. The text goes through Redis, so it names no path. */
function causeOf(error: unknown): string {
  if (error instanceof ImageFault) return error.message;
  const { code } = error as NodeJS.ErrnoException;
  return code === "ENOENT" ? "The file does not exist" : `The file cannot be read${code ? ` (${code})` : ""}`;
}
