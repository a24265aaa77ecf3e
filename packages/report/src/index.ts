export { csvFileNames, csvPieces, failuresCsv, safeFileName, toCsv } from "./csv.js";
export type { Host } from "./browser/host.js";
export { csvFilesNamedIn, renderHtml, type Frame, type PageOptions } from "./html/page.js";
export { embedImages, IMAGES_SCRIPT, imagesScript, previewsIn, type Previews } from "./images-script.js";
export { renderJunit } from "./junit.js";
export { renderMarkdown } from "./markdown.js";
export { parseResults } from "./parse.js";
export { markImageDetails } from "./privacy.js";
export { renderRatingPage } from "./rating/page.js";
export {
  isSameAnswer,
  type Answer,
  type KnownRater,
  type RatingAnswer,
  type RatingState,
} from "./rating/protocol.js";
export { plainText, renderSummary } from "./terminal.js";
