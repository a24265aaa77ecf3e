import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { expect, it } from "vitest";
import { cleanUps, cli, describeIf, folderWith, readJson } from "#support";
import { gallery, simulatedLabels } from "#support/images";
import { startProxy } from "#support/proxy";
import { CREDENTIALS, VENDORS } from "#support/vendors";

const { files, numberOf } = await gallery(4);
const NEW_CERTIFICATE =
  "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost -addext subjectAltName=DNS:localhost";

/** Puts TLS in front of a server, and gives the new address. */
async function secured(endpoint, folder, protocol) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(folder, name)));
  const server = createServer({ key, cert, ALPNProtocols: [protocol] }, (socket) =>
    pipeline(socket, connect(Number(new URL(endpoint).port), "127.0.0.1"), socket, () => {}),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  cleanUps.push(() => void server.close());
  return `https://localhost:${server.address().port}`;
}

describeIf(spawnSync("openssl", ["version"]).status === 0, "openssl is not on PATH.", "HTTPS_PROXY", () => {
  it("carries every vendor's TLS, with a private authority", async () => {
    const [keys, proxy] = [folderWith(), await startProxy()];
    execFileSync("openssl", NEW_CERTIFICATE.split(" "), { cwd: keys, stdio: "ignore" });
    const providers = {};
    for (const [at, { start, provider }] of VENDORS.entries()) {
      const { endpoint } = await start((bytes) => ({ labels: simulatedLabels(numberOf(bytes)) }));
      const protocol = provider.transport === "grpc" ? "h2" : "http/1.1";
      providers[`p${at}`] = { ...provider, endpoint: await secured(endpoint, keys, protocol) };
    }
    const cwd = folderWith(files({}, { providers }));
    const env = { ...CREDENTIALS, HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: join(keys, "cert.pem") };
    const { code, stderr } = await cli(["run", "--out", "out"], { cwd, env });
    expect(code, stderr).toBe(0);
    expect(readJson(join(cwd, "out/results.json")).coverage.map(({ answered }) => answered)).toEqual(
      VENDORS.map(() => 4),
    );
    expect(new Set(proxy.seen).size).toBe(VENDORS.length);
  });
});
