import { runAudit } from "evenhand";
import { fakeClock } from "evenhand/testing";
import { expect, it } from "vitest";
import { folderWith, serve } from "#support";
import { gallery, simulatedLabels } from "#support/images";
import { CREDENTIALS, VENDORS } from "#support/vendors";

const { files, numberOf } = await gallery(12);
const go = (provider, clock) =>
  runAudit(folderWith(files(provider)), { out: false, env: CREDENTIALS, services: { clock } });

it.each(VENDORS.filter(({ name }) => /Google|OpenAI/.test(name)))(
  "$name loses no image to a quota that resets each minute",
  async ({ start, provider }) => {
    const [server, clock, used] = [
      await start((bytes) => ({ labels: simulatedLabels(numberOf(bytes)) })),
      fakeClock(),
      [],
    ];
    server.fault = () => {
      const minute = Math.floor(clock.now() / 60_000);
      return (used[minute] = (used[minute] ?? 0) + 1) > 5 ? "throttle" : undefined;
    };
    const { coverage } = await go(
      { ...provider, endpoint: server.endpoint, concurrency: 1, host: { batch: 1 } },
      clock,
    );
    expect([coverage[0].answered, used.length]).toEqual([12, 3]);
  },
);

const retryInfo = { code: 429, message: "Quota exceeded.", details: [{ retryDelay: "37s" }] };

it.each([
  [{ use: "openai-compatible", model: "m" }, { error: { message: "Please try again in 1m3.5s." } }, 63_500],
  [{ use: "openai-compatible", model: "m" }, [{ error: retryInfo }], 37_000],
  [{ use: "google-vision" }, { error: retryInfo }, 37_000],
  [{ use: "azure-vision" }, { error: { message: "Please retry after 26 seconds. To increase it" } }, 26_000],
])("%o waits as long as the body %j says", async (provider, body, wait) => {
  const [clock, times] = [fakeClock(), []];
  const endpoint = await serve((request, response) => {
    const status = times.push(clock.now()) === 1 ? 429 : 403;
    request.resume().on("end", () => response.writeHead(status).end(JSON.stringify(body)));
  });
  await go({ ...provider, endpoint, concurrency: 1 }, clock);
  expect(times).toEqual([0, wait]);
});
