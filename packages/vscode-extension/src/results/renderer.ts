import { basename } from "node:path";
import type * as vscode from "vscode";
import type { Engines } from "../engine/engines.js";
import { startEngine } from "../engine/process.js";
import type { Rendered, RenderRequest } from "./messages.js";

const TIMEOUT_MS = 120_000;

export async function render(
  engines: Engines,
  request: RenderRequest,
  token?: vscode.CancellationToken,
): Promise<Rendered> {
  let rendered: Rendered | undefined;
  const child = startEngine(
    engines.bundled("render"),
    [],
    (event: Rendered) => (rendered = event),
    JSON.stringify(request),
  );
  const timer = setTimeout(() => child.kill(), TIMEOUT_MS);
  const listener = token?.onCancellationRequested(() => child.kill());
  const { error } = await child.done.finally(() => {
    clearTimeout(timer);
    listener?.dispose();
  });
  if (!rendered) throw new Error(`${basename(request.file)} cannot be shown: ${error}`);
  return rendered;
}
