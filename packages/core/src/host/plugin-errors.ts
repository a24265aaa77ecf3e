import { faultOf, sentence } from "../base/fault.js";
import { inputErrorsIn } from "../base/problems.js";
import type { Definition } from "../contract/definition.js";
import { quoted } from "../contract/text.js";
import type { Registry } from "./registry.js";

/** Calls a provider. An error of no known kind names the plugin, unless the plugin `explainsErrors`. */
export async function withPluginErrors<Value>(
  registry: Registry,
  definition: Definition,
  signal: AbortSignal,
  call: () => Value | Promise<Value>,
): Promise<Value> {
  try {
    return await call();
  } catch (error) {
    const plugin = registry.pluginOf(definition);
    const explained = registry.plugins.some(({ name, explainsErrors }) => name === plugin && explainsErrors);
    const { kind, message } = faultOf(error, "fail");
    if (explained || kind !== "fail" || signal.aborted || inputErrorsIn(error).length) throw error;
    throw new Error(
      `The plugin ${quoted(plugin)} failed: ${sentence(message)} Correct or update the plugin.`,
      { cause: error },
    );
  }
}
