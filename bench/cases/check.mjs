import { join } from "node:path";
import { ROOT } from "../inputs.mjs";
import { evenhand, timed } from "../measure.mjs";
import { labelStudy } from "./labels.mjs";

const checking = (what, folderOf) => ({
  async prepare() {
    const folder = await folderOf();
    return {
      work: `\`check\` on ${what}`,
      ours: () => evenhand(["check", folder]),
      peers: [{ name: "`node -e 0`", run: () => timed([process.execPath, "-e", "0"]) }],
    };
  },
});

export const check = checking("the quickstart: 3 tables, 6,200 rows", () =>
  join(ROOT, "examples/quickstart"),
);
export const small = checking("an audit of 100 images: 2 tables, 600 rows", () => labelStudy(100 / 200_000));
