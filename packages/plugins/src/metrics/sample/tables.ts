import type { Column } from "evenhand/plugin";
import { PERCENT } from "../../shared/images/gaps.js";
import { integer, number, text } from "../../shared/results/columns.js";

export interface Options {
  size: number;
  floor: number;
  shown: number;
  always: string[];
  shows: string[];
  taskSize: number;
}

export const COLUMNS = {
  groups: [
    text("group", "The group."),
    integer("images", "The number of images in the group."),
    integer("sampled", "The number of the group's images that were drawn."),
    number("share", "The share of the group's images that were drawn.", PERCENT),
  ],
  key: [
    integer("task", "The task."),
    text("id", "The image."),
    text("label", "A label shown with the image, in the order shown."),
    text("kind", "`real`, `decoy`, or `asked`: one of `always` that is not real."),
    number("score", "The system's score, if it gave the label."),
    number("weight", "How many of the dataset's images this one stands for."),
    number(
      "labelWeight",
      "For a real label, how many of the system's labels it stands for; otherwise, weight.",
    ),
  ],
} satisfies Record<string, Column[]>;
