/** `evenhand/plugin`: everything a provider, coder or metric may import. */
export * from "./coder.js";
export * from "./definition.js";
export * from "./errors.js";
export * from "./function-words.js";
export * from "./keys.js";
export * from "./metric.js";
export { convertToUtf8 } from "./encoding.js";
export * from "./options.js";
export * from "./output.js";
export * from "./plugin.js";
export * from "./provider.js";
export * from "./provider-error.js";
export * from "./services.js";
export * from "./table.js";
export * from "./text.js";
export { splitWords } from "./words.js";
export { IdIndex } from "./id-index.js";
export type { Outcome } from "./outcome.js";
