import { existsSync, readdirSync } from "node:fs";
import { open, readFile, stat } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { InputError } from "../contract/errors.js";
import { quoted } from "../contract/text.js";
import { megabytes, pastLimit } from "./limits.js";
import { nearest } from "./suggest.js";

export async function headOf(file: string, length: number): Promise<Buffer> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

export async function readLimited(file: string, name: string, limit: number): Promise<Buffer> {
  const size = await sizeOf(file, name);
  if (size > limit) throw pastLimit(`the file is ${megabytes(size)}`, megabytes(limit), { file: name });
  return readFile(file).catch((error: unknown) => Promise.reject(unreadable(error, file, name)));
}

export async function sizeOf(file: string, name: string): Promise<number> {
  const stats = await stat(file).catch((error: unknown) => Promise.reject(unreadable(error, file, name)));
  if (stats.isFile()) return stats.size;
  throw new InputError(
    `${name || "."} is ${stats.isDirectory() ? "a folder" : "a device or pipe"}, not a file.`,
  );
}

/** Whether an error is what Windows gives for a file that another program has open. */
export function isFileLocked(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === "EBUSY" || (code === "EPERM" && process.platform === "win32");
}

export function unreadable(error: unknown, file: string, name: string): InputError {
  const { code } = error as NodeJS.ErrnoException;
  if (isFileLocked(error))
    return new InputError(
      `${name} cannot be read (${code}): another program, such as Excel, may have it open.`,
      { fix: "Close it, and try again." },
    );
  if (code !== "ENOENT" && code !== "ENOTDIR") {
    return new InputError(`${name} cannot be read (${code === "EACCES" ? "permission denied" : code}).`);
  }
  const beside = code === "ENOENT" && existsSync(dirname(file)) ? readdirSync(dirname(file)) : [];
  const near = nearest(basename(file), beside);
  return new InputError(`the file ${name} does not exist.`, {
    fix: near ? `Did you mean ${quoted(near)}?` : "Paths are relative to the audit file.",
  });
}
