import { defineMetric } from "evenhand/plugin";
import { COLUMNS, OPTIONS, type Options } from "./options.js";

export const iat = defineMetric({
  id: "iat",
  description: "People's Implicit Association Test scores, by country and by language.",
  options: OPTIONS,
  tables: COLUMNS,
  needs: () => ({}),
  async check(options: Options, { tables }) {
    (await import("./people.js")).buildSample(options, tables);
  },
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => run(options, input) };
  },
});
