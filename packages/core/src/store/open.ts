import { basename } from "node:path";
import { counted } from "../contract/text.js";
import type { Session } from "../host/session.js";
import { StoreError } from "./errors.js";
import { StoreFile } from "./file.js";
import { repairStore } from "./repair.js";
import { Store } from "./store.js";

/** Opens an audit's store: after a repair if the user asked for one, and over an empty file only if the user agrees. */
export async function openStore(
  { files, options, emit }: Pick<Session, "files" | "options" | "emit">,
  collecting: boolean,
): Promise<Store> {
  const file = await StoreFile.in(files.folder);
  try {
    const repair = options.repairStore ? repairStore(file) : undefined;
    if (repair) {
      const message = `Repaired the store, keeping ${counted(repair.kept, "answer")}. A run asks again for any that were lost. The damaged file is beside it, as ${basename(repair.copy)}.`;
      emit({ type: "log", level: "info", source: "store", message });
    }
    return Store.open(file, collecting || repair !== undefined);
  } catch (error) {
    const isEmpty = error instanceof StoreError && error.fault === "empty";
    if (!isEmpty || !collecting || !(await options.confirmNewStore?.(file.path))) throw error;
    file.create({ overEmpty: true });
    return Store.open(file, true);
  }
}
