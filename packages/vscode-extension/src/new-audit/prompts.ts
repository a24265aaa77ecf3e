/** What New Audit needs of the editor and the engine. With these passed in, its routes run without either. */
import type { ColumnOutline, Inspection } from "@evenhand/cli/protocol";
import type { Available } from "./compose.js";

export interface Choice {
  label: string;
  description?: string;
  detail?: string;
}

export interface TextQuestion {
  prompt: string;
  /** The text that the box starts with. */
  value?: string;
  /** Says what is wrong with an answer, if anything. */
  validate: (text: string) => string | undefined;
}

/** Each question rejects if the user cancels it. Paths are absolute. */
export interface Prompts {
  pick<Item extends Choice>(items: readonly Item[], question: string): Promise<Item>;
  enter(question: TextQuestion): Promise<string>;
  pickFile(endings: string, question: string): Promise<string>;
  pickImageFolder(question: string): Promise<string>;
  /** The folder in which to write an audit of this folder of images. */
  folderBeside(images: string): string;
  /** Checks this text as if it were an audit file in the folder. */
  inspect(folder: string, text: string): Promise<Pick<Inspection, "problems" | "tables">>;
  loadAvailable(folder: string): Promise<Available>;
}

export type Columns = readonly ColumnOutline[];
