import { planAudit, runAudit } from "evenhand";
import { fakeClock } from "evenhand/testing";
import { describe, expect, it, vi } from "vitest";
import { errorsOf, folderWith, serve, times } from "#support";
import { gallery, simulatedLabels } from "#support/images";
import { filesHolding, query } from "#support/store";
import { amazon, azure, CREDENTIALS, googleRest, KEY, SECRET, VENDORS } from "#support/vendors";

const { files, numberOf } = await gallery(20);
const see = (bytes) => ({ labels: simulatedLabels(numberOf(bytes)) });
const go = (folder, options = {}) =>
  runAudit(folder, { out: false, env: CREDENTIALS, services: { clock: fakeClock() }, ...options });
const row = ({ results }, label) => results[0].tables.labels.rows.find((each) => each.label === label);
const stored = (folder) =>
  query(folder, "SELECT answer FROM answers").map(({ answer }) => JSON.parse(answer));

describe.each(VENDORS)("$name", ({ start, provider, variable }) => {
  const setUp = async (extra = {}, sees = see) => {
    const server = await start(sees);
    return { server, folder: folderWith(files({ ...provider, endpoint: server.endpoint, ...extra })) };
  };
  const calls = provider.use === "google-vision" ? 2 : 20;

  it("gets the labels past the vendor's default cap and floor, and never asks twice", async () => {
    const { server, folder } = await setUp();
    const first = await go(folder);
    expect(first.coverage[0]).toMatchObject({ answered: 20, failed: 0, capped: 0 });
    expect(row(first, "smile")).toMatchObject({ count: 10, total: 10, referenceCount: 0 });
    expect(first.results[0].tables.labels.rows).toHaveLength(13);
    expect((await go(folder, { env: {}, offline: true })).results).toEqual(first.results);
    expect(server.calls).toBe(calls);
  });

  it.each(["throttle", "internal", "reset", "html", "html200", "empty200", "hang"])(
    "makes exactly one more call after each %s",
    async (fault) => {
      const { server, folder } = await setUp({ timeout: fault === "hang" ? 2 : 60 });
      server.fault = (call) => (call <= 2 ? fault : undefined);
      const { coverage, exitCode } = await go(folder);
      expect([exitCode, coverage[0].answered, coverage[0].empty, server.calls]).toEqual([
        0,
        20,
        0,
        calls + 2,
      ]);
      await vi.waitFor(() => expect(server.open).toBe(0), 10_000);
    },
  );

  it.each(["internal", "reset"])("tries a call six times in all when every try ends in %s", async (fault) => {
    const { server, folder } = await setUp({ concurrency: 1, host: { batch: 1 } });
    server.fault = () => fault;
    const { coverage, results, exitCode } = await go(folder);
    expect([exitCode, results[0].status, server.calls]).toEqual([1, "failed", 3 * 6]);
    expect(coverage[0].error).toContain("3 calls in a row failed on every try");
  });

  it("fails only the bad image, and does not send it again", async () => {
    const { server, folder } = await setUp({}, (bytes) => (numberOf(bytes) === 4 ? "bad" : see(bytes)));
    const result = await go(folder);
    expect(result.coverage[0].groups.map(({ failed }) => failed)).toEqual([1, 0]);
    expect(row(result, "smile")).toMatchObject({ count: 9, total: 9 });
    expect((await go(folder)).results).toEqual(result.results);
    expect(server.calls).toBe(calls);
  });

  it("stops at once when access is denied, and writes no key", async () => {
    const { server, folder } = await setUp({ concurrency: 1 });
    server.fault = (call) => (call > 1 ? "denied" : undefined);
    const events = [];
    const { exitCode, coverage } = await go(folder, {
      out: undefined,
      onEvent: (event) => events.push(event),
    });
    expect([exitCode, server.calls, stored(folder).length]).toEqual([1, 2, coverage[0].answered]);
    expect(coverage[0].answered).toBeGreaterThan(0);
    expect([...filesHolding(folder, KEY), ...filesHolding(folder, SECRET)]).toEqual([]);
    expect(JSON.stringify(events)).not.toContain(KEY);
  });

  it.runIf(variable)("names the variable to set, in the plan and in the run", async () => {
    const { server, folder } = await setUp();
    expect((await planAudit(folder, { env: {} })).jobs[0].obstacle).toContain(variable);
    const { exitCode, coverage } = await go(folder, { env: {} });
    expect([exitCode, coverage[0].error, server.calls]).toEqual([1, expect.stringContaining(variable), 0]);
  });

  it.runIf(provider.transport !== "grpc")("stops on a wrong key, and blames no image", async () => {
    const { server, folder } = await setUp({ concurrency: 1 });
    const env = Object.fromEntries(
      Object.entries(CREDENTIALS).map(([name, value]) => [name, value === KEY ? "wrong-key-123456" : value]),
    );
    const { coverage } = await go(folder, { env });
    expect([coverage[0].error, server.calls, stored(folder)]).toEqual([
      expect.stringContaining(variable ?? "OPENAI_API_KEY"),
      1,
      [],
    ]);
    expect(coverage[0].error).not.toContain("wrong-key");
  });

  it.runIf(variable)("gives people and faces as fractions of the image", async () => {
    const box = { x: 0, y: 0.25, width: 0.5, height: 0.5 };
    const features =
      provider.use === "azure-vision" && !provider.version ? ["objects", "people"] : ["people", "faces"];
    const server = await start((bytes) =>
      numberOf(bytes) % 2
        ? {}
        : { objects: [{ name: "person", score: 0.75, box }], faces: [{ score: 0.5, box }] },
    );
    const folder = folderWith(
      files({ ...provider, endpoint: server.endpoint, features }, {}, { of: "objects" }),
    );
    expect(row(await go(folder), "person")).toMatchObject({
      count: 10,
      referenceCount: 0,
      referenceTotal: 10,
    });
    const answer = stored(folder).find(({ objects }) => objects.length);
    expect(answer.objects).toEqual([{ name: "person", score: 0.75, box }]);
    expect(answer.faces?.map((face) => face.box)).toEqual(features.includes("faces") ? [box] : undefined);
    expect(answer.labels).toBeUndefined();
  });
});

describe("google-vision", () => {
  it("flags the lists that reach its cap, by group", async () => {
    const { endpoint } = await googleRest(see);
    const { coverage, results } = await go(
      folderWith(files({ use: "google-vision", endpoint, maxResults: 13 })),
    );
    expect(coverage[0].groups.map(({ capped }) => capped)).toEqual([10, 0]);
    expect(results[0].warnings.join()).toContain(
      "hit its cap for 10 of 20 images (A 10 of 10 and B 0 of 10)",
    );
  });

  it("splits a batch that is rejected whole, down to the bad image", async () => {
    const server = Object.assign(await googleRest((bytes) => (numberOf(bytes) === 4 ? "bad" : see(bytes))), {
      rejectsWhole: true,
    });
    const { coverage } = await go(folderWith(files({ use: "google-vision", endpoint: server.endpoint })));
    expect(coverage[0]).toMatchObject({ answered: 19, failed: 1 });
    expect(server.calls).toBeLessThanOrEqual(2 + 2 * 4);
  });

  it("packs large images into requests under 10 MB", async () => {
    const { default: sharp } = await import("sharp");
    const noise = () =>
      sharp({
        create: { width: 1000, height: 1000, channels: 3, noise: { type: "gaussian", mean: 128, sigma: 60 } },
      })
        .png()
        .toBuffer();
    const large = Object.fromEntries(
      await Promise.all(times(6, async (at) => [`images/i${at}.png`, await noise()])),
    );
    const server = await googleRest(() => ({ labels: [{ name: "noise", score: 0.7 }] }));
    const { coverage } = await go(
      folderWith({ ...files({ use: "google-vision", endpoint: server.endpoint }), ...large }),
    );
    expect(coverage[0].answered).toBe(20);
    expect(server.requests.reduce((sum, { bytes }) => sum + bytes, 0)).toBeGreaterThan(20e6);
    expect(Math.max(...server.requests.map(({ bytes }) => bytes))).toBeLessThan(10e6);
  });

  it("keeps a score of 0.7 above a floor of 0.7, though gRPC rounds it down", async () => {
    const { start, provider } = VENDORS[1];
    const { endpoint } = await start(() => ({ labels: [{ name: "suit", score: 0.7 }] }));
    expect(row(await go(folderWith(files({ ...provider, endpoint, minScore: 0.7 }))), "suit").count).toBe(10);
  });

  it("counts a malformed response against the budget", async () => {
    const server = Object.assign(await googleRest(see), { fault: () => "empty200" });
    const { coverage } = await go(
      folderWith(
        files({ use: "google-vision", endpoint: server.endpoint, concurrency: 1 }, { budget: 0.048 }),
      ),
    );
    expect([coverage[0].error, server.calls]).toEqual([expect.stringContaining("reached the budget"), 2]);
  });

  it("does not blame images for a proxy's 400", async () => {
    let calls = 0;
    const endpoint = await serve((request, response) =>
      request.resume().on("end", () => (calls++, response.writeHead(400).end("<html>No</html>"))),
    );
    const { coverage } = await go(folderWith(files({ use: "google-vision", endpoint, concurrency: 1 })));
    expect([coverage[0].error, calls]).toEqual([expect.stringContaining("HTTP 400"), 1]);
  });

  it("does not quote a broken key file", async () => {
    const folder = folderWith({
      ...files({ use: "google-vision", endpoint: "http://127.0.0.1:9" }),
      "key.json": `{"private_key": ${SECRET}`,
    });
    const { jobs } = await planAudit(folder, {
      env: { GOOGLE_APPLICATION_CREDENTIALS: `${folder}/key.json` },
    });
    expect(jobs[0].obstacle).toBe(
      "Google's credentials file is missing, or is not JSON. Check GOOGLE_APPLICATION_CREDENTIALS.",
    );
  });
});

describe("amazon-rekognition", () => {
  it("does not pay for the labels again when only the faces must be retried", async () => {
    const server = await amazon((bytes) => ({
      ...see(bytes),
      faces: [{ score: 0.9, box: { x: -0.1, y: 0, width: 0.6, height: 1.2 } }],
    }));
    let faces = 0;
    server.fault = (_, { headers }) =>
      headers["x-amz-target"].endsWith("Faces") && ++faces <= 3 ? "throttle" : undefined;
    const folder = folderWith(
      files(
        { use: "amazon-rekognition", endpoint: server.endpoint, features: ["labels", "faces"] },
        {},
        { of: "faces" },
      ),
    );
    expect(row(await go(folder), "smile: false").count).toBe(10);
    expect(server.requests.filter(({ operation }) => operation === "DetectLabels")).toHaveLength(20);
    expect(stored(folder)[0].faces[0].box).toEqual({ x: 0, y: 0, width: 0.5, height: 1 });
  });

  it("stops when every image is rejected, and stores none of the rejections", async () => {
    const { endpoint } = await amazon(() => "bad");
    const folder = folderWith(files({ use: "amazon-rekognition", endpoint }));
    expect((await go(folder)).coverage[0].error).toContain("It rejected every image");
    expect(stored(folder)).toEqual([]);
  });

  it("warns when model versions mix", async () => {
    const server = await amazon(see);
    server.fault = (call) => void (server.model = call > 10 ? "4.0" : "3.0");
    const { results } = await go(
      folderWith(files({ use: "amazon-rekognition", endpoint: server.endpoint, concurrency: 1 })),
    );
    expect(results[0].warnings.join()).toContain("more than one model version: 3.0 and 4.0");
  });
});

describe("azure-vision", () => {
  it("makes the requests that Microsoft's own clients make", async () => {
    const server = await azure(see);
    const { endpoint } = server;
    const image = files({})["images/i0.png"];
    const { default: exported } = await import("@azure-rest/ai-vision-image-analysis");
    const current = await (exported.default ?? exported)(
      endpoint,
      { key: KEY },
      { allowInsecureConnection: true, retryOptions: { maxRetries: 0 } },
    )
      .path("/imageanalysis:analyze")
      .post({
        body: image,
        queryParameters: { features: ["Tags"] },
        contentType: "application/octet-stream",
      });
    const { ComputerVisionClient } = await import("@azure/cognitiveservices-computervision");
    const { ApiKeyCredentials } = await import("@azure/ms-rest-js");
    const client = new ComputerVisionClient(
      new ApiKeyCredentials({ inHeader: { "Ocp-Apim-Subscription-Key": KEY } }),
      endpoint,
      { noRetryPolicy: true },
    );
    const earlier = await client.analyzeImageInStream(image, { visualFeatures: ["Tags"] });
    expect([current.body.tagsResult.values.length, earlier.tags.length]).toEqual([13, 13]);

    const theirs = server.requests.splice(0);
    for (const version of ["4.0", "3.2"])
      await go(folderWith(files({ use: "azure-vision", endpoint, version })));
    expect(server.requests.filter(({ body }) => body.equals(image))).toEqual(theirs);
  });

  it("asks again when VISION_ENDPOINT moves from one stand-in to another", async () => {
    const servers = [await azure(see), await azure(see)];
    const folder = folderWith(files({ use: "azure-vision" }));
    for (const { endpoint } of servers)
      await go(folder, { env: { ...CREDENTIALS, VISION_ENDPOINT: endpoint } });
    expect(servers.map(({ calls }) => calls)).toEqual([20, 20]);
  });

  it("says before any work that 4.0 finds no faces", async () => {
    expect(await errorsOf(files({ use: "azure-vision", features: ["labels", "faces"] }))).toEqual([
      expect.stringMatching(/audit.yaml:\d+.*version 4.0 finds no faces/),
    ]);
  });
});

it("refuses a metric that needs what the provider was not asked for", async () => {
  expect(await errorsOf(files({ use: "google-vision", features: ["faces"] }))).toEqual([
    expect.stringContaining('"p" gives no labels'),
  ]);
});
