import { createHash } from "node:crypto";
import { join } from "node:path";
import { planAudit } from "evenhand";
import { fakeClock } from "evenhand/testing";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { folderWith, readJson, ROOT, run, serve } from "#support";
import { gallery, simulatedLabels } from "#support/images";
import { startProxy } from "#support/proxy";
import { amazon, CREDENTIALS, googleRest, KEY, SECRET } from "#support/vendors";

const { files, numberOf } = await gallery(4);
const see = (bytes) => ({ labels: simulatedLabels(numberOf(bytes)) });
const go = (provider, env) => run(files(provider), { env, services: { clock: fakeClock() } });
const json = (response, status, body, headers = {}) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

describe("amazon-rekognition", () => {
  const use = "amazon-rekognition";
  const HOME = folderWith({
    ".aws/config": "[default]\nregion = eu-west-2\n[profile lab]\nregion=ap-south-1\n",
  });

  it.each([
    [{}, "eu-west-2"],
    [{ AWS_PROFILE: "lab" }, "ap-south-1"],
    [{ AWS_PROFILE: "lab", AWS_REGION: "us-west-2" }, "us-west-2"],
  ])("with %o plans for %s", async (env, region) => {
    const { jobs } = await planAudit(folderWith(files({ use })), { env: { HOME, ...env } });
    expect(jobs[0]).toMatchObject({
      destination: `https://rekognition.${region}.amazonaws.com`,
      obstacle: null,
    });
  });

  it.each([
    ["Signature expired: it is now earlier than the server's time.", 4],
    ["The request signature we calculated does not match.", 0],
  ])("on a slow clock, after %j, gets %i answers", async (Message, answered) => {
    const endpoint = await serve((request, response) => {
      const now = new Date(Date.now() + 3_600_000);
      const signed = Date.parse(
        request.headers["x-amz-date"].replace(/(....)(..)(..T..)(..)/, "$1-$2-$3:$4:"),
      );
      const isAccepted = answered && Math.abs(now - signed) < 300_000;
      const body = isAccepted ? { Labels: [] } : { __type: "InvalidSignatureException", Message };
      request
        .resume()
        .on("end", () => json(response, isAccepted ? 200 : 400, body, { date: now.toUTCString() }));
    });
    const [coverage] = (await go({ use, endpoint }, CREDENTIALS)).coverage;
    expect([coverage.answered, /AWS_ACCESS_KEY_ID/.test(coverage.error)]).toEqual([answered, !answered]);
  });

  it("signs on through the proxy, with the profile's region", async () => {
    const [server, proxy] = [await amazon(see), await startProxy()];
    const roleCredentials = {
      accessKeyId: KEY,
      secretAccessKey: SECRET,
      sessionToken: "t",
      expiration: 4e12,
    };
    const portal = await serve((_, response) => json(response, 200, { roleCredentials }));
    const home = folderWith({
      ".aws/config": `[profile sso]\nregion=eu-west-2\nsso_start_url=${portal}\nsso_region=eu-west-2\nsso_account_id=1\nsso_role_name=a b\n`,
      [`.aws/sso/cache/${createHash("sha1").update(portal).digest("hex")}.json`]: JSON.stringify({
        accessToken: "t",
        expiresAt: new Date(4e12),
      }),
    });
    const env = { HOME: home, AWS_PROFILE: "sso", AWS_ENDPOINT_URL: portal, HTTP_PROXY: proxy.url };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await go({ use, endpoint: server.endpoint })).coverage[0]).toMatchObject({ answered: 4 });
    expect(proxy.seen[0]).toMatch(new RegExp(`^${portal}/federation/credentials\\?.*role_name=a%20b`));
  });

  it("is held to releases that run on Node 20", () => {
    const { optionalDependencies } = readJson(join(ROOT, "package.json"));
    const names = Object.keys(optionalDependencies).filter((name) => /^@(aws-sdk|smithy)/.test(name));
    expect(names).toContain("@aws-sdk/client-rekognition");
    for (const name of names) {
      const { engines } = readJson(join(ROOT, "node_modules", name, "package.json"));
      expect([optionalDependencies[name][0], engines.node]).toEqual([
        "~",
        expect.stringMatching(/^>=(18|20)\./),
      ]);
    }
  });
});

describe("google-vision", () => {
  it.each([
    [{ GOOGLE_CLOUD_QUOTA_PROJECT: "from-variable" }, "from-variable"],
    [{}, "from-file"],
  ])("with a key file and %o bills %s, and gets its token through the proxy", async (env, project) => {
    const [server, proxy, billed] = [await googleRest(see), await startProxy(), []];
    server.fault = (_, { headers }) =>
      void billed.push([headers["x-goog-user-project"], headers.authorization]);
    const token_url = await serve((_, response) =>
      json(response, 200, { access_token: "granted", expires_in: 3600 }),
    );
    const key = {
      type: "external_account_authorized_user",
      client_id: "a",
      client_secret: "b",
      refresh_token: "c",
      token_url,
      quota_project_id: "from-file",
    };
    const GOOGLE_APPLICATION_CREDENTIALS = join(folderWith({ key: JSON.stringify(key) }), "key");
    const { coverage } = await go(
      { use: "google-vision", endpoint: server.endpoint },
      { ...env, GOOGLE_APPLICATION_CREDENTIALS, HTTP_PROXY: proxy.url },
    );
    expect([coverage[0].error, billed, proxy.seen[0]]).toEqual([
      undefined,
      [[project, "Bearer granted"]],
      `${token_url}/`,
    ]);
  });
});
