import type { Frame, Previews } from "@evenhand/report";

/** A request to the process that renders saved results. */
export type RenderRequest = { file: string } & ({ as: "panel"; frame: Frame } | { as: "html" | "csv" });

export interface Rendered {
  type: "rendered";
  /** The rendered files' text, by file name. */
  files: Record<string, string>;
  /** The folders that hold the run's images. */
  imageFolders: string[];
  /** The small copies of its images that the run saved. */
  previews?: Previews;
}

/** A message from the results panel to the extension. */
export type PanelMessage =
  | { type: "save"; name: string; text: string }
  | { type: "action"; action: string }
  | { type: "images" }
  | { type: "open"; path: string };

/** The extension's reply to the panel's `images` message. */
export type ImagesReply = { gzip: string; base: string; previews?: Previews } | { error: string };
