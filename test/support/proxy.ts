import { createServer, request as forward } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { cleanUps } from "./clean-ups.js";

export const PROXY_PASSWORD = "p@ss-4c1d77";
const AUTHORIZATION = `Basic ${Buffer.from(`alice:${PROXY_PASSWORD}`).toString("base64")}`;

/** A proxy on loopback that wants a password, and reaches only loopback. `seen` lists the addresses that it let through. */
export async function startProxy() {
  const seen = [];
  const refusal = ({ headers }, { hostname }) =>
    headers["proxy-authorization"] !== AUTHORIZATION
      ? 407
      : !["127.0.0.1", "localhost"].includes(hostname) && 403;
  const server = createServer((request, response) => {
    const status = refusal(request, new URL(request.url));
    if (status) return response.writeHead(status).end();
    seen.push(request.url);
    const { "proxy-authorization": _, ...headers } = request.headers;
    const onward = forward(request.url, { method: request.method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    pipeline(request, onward, (error) => error && response.destroy());
  });
  server.on("connect", (request, socket) => {
    const target = new URL(`http://${request.url}`);
    const status = refusal(request, target);
    if (status) return socket.on("error", () => {}).end(`HTTP/1.1 ${status} No\r\n\r\n`);
    seen.push(target.href);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(Number(target.port), "127.0.0.1"), socket, () => {});
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  cleanUps.push(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { seen, host, url: `http://alice:${encodeURIComponent(PROXY_PASSWORD)}@${host}` };
}
