import type { OptionSchema } from "evenhand/plugin";
import { columnOption, tableOption } from "../results/columns.js";

export interface RatingOptions {
  ratings?: string;
  sample?: string;
  columns: Partial<Record<"rater" | "id" | "label" | "ticked" | "shows", string>>;
}

const column = (description: string) => columnOption("ratings", undefined, description);

export const ratingOptions = {
  ratings: tableOption("People's answers, from `evenhand rate` or a crowd platform."),
  sample: tableOption("The `key.csv` that `evenhand sample` wrote, for its weights."),
  columns: {
    type: "object",
    default: {},
    description: "The ratings' column names.",
    properties: {
      rater: column("Who answered. Default: `rater`, `WorkerId` or `_worker_id`."),
      id: column("The image's id. Default: `id`."),
      label: column("The label that was shown. Default: `label`."),
      ticked: column("Whether the label was ticked. Default: `ticked`."),
      shows: column("Whom the image shows, with `|` between. Default: `shows`."),
    },
  },
} as const satisfies Record<string, OptionSchema>;
