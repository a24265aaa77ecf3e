// Runs before every test file, so that no SDK finds real credentials or goes looking for a metadata server.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { cleanUps } from "./clean-ups.js";

for (const name of Object.keys(process.env)) {
  if (
    /^(AWS_|GOOGLE_|GCE_|GRPC_|CLOUDSDK_|VISION_|OPENAI_|HF_TOKEN|HF_ENDPOINT|XDG_CACHE_HOME)|_proxy$/i.test(
      name,
    )
  )
    delete process.env[name];
}
// Extra certificates slow every start of Node, and no server on loopback needs them.
delete process.env.NODE_EXTRA_CA_CERTS;
const home = mkdtempSync(join(tmpdir(), "evenhand-home-"));
Object.assign(process.env, {
  HOME: home,
  METADATA_SERVER_DETECTION: "none",
  AWS_EC2_METADATA_DISABLED: "true",
  ORT_DISABLE_TELEMETRY: "1",
  HF_HUB_DISABLE_TELEMETRY: "1",
  HF_HUB_OFFLINE: "1",
});

// Only this module runs again for each test file. The others are loaded once, so a hook in one would serve one file.
afterAll(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  rmSync(home, { recursive: true, force: true });
});
