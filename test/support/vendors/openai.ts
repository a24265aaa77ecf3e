import { KEY, look, serveVendor, vendorState } from "./common.js";

const error = (status, code, message, headers) => [status, { error: { code, message } }, headers];

/** A reply in the form that `chatServer` takes. `message` adds to the message's fields. */
export const completion = (content, { finish = "stop", usage = undefined, ...message } = {}) => [
  200,
  { model: "chat-0613", choices: [{ finish_reason: finish, message: { content, ...message } }], usage },
];

/** A chat server whose `reply(question, request)` gives a text, or `[status, body]`. */
export function chatServer(reply) {
  const state = vendorState();
  return serveVendor(state, (_, body) => {
    const request = JSON.parse(body);
    state.requests.push(request);
    const content = request.messages?.at(-1).content;
    const given = reply(Array.isArray(content) ? content[0].text : content, request);
    return typeof given === "string" ? completion(given) : given;
  });
}

/** `see` may also give a `choice`, to stand for the model's reply. */
export function openai(see) {
  const state = vendorState(see);
  return serveVendor(
    state,
    async ({ url, headers }, body) => {
      if (url !== "/v1/chat/completions") return error(404, "not_found", "No such route.");
      if (headers.authorization !== `Bearer ${KEY}`)
        return error(
          401,
          "invalid_api_key",
          `Incorrect API key provided: ${headers.authorization?.slice(7, 16)}***.`,
        );
      const request = JSON.parse(body);
      state.requests.push(request);
      const [, data] = /^data:image\/(?:png|jpeg);base64,(.*)$/.exec(
        request.messages[0].content[1].image_url.url,
      );
      const seen = await look(state, Buffer.from(data, "base64"), {
        formats: ["jpeg", "png"],
        maxBytes: 20e6,
      });
      if (!seen) return error(400, "image_parse_error", "You uploaded an unsupported image.");
      const choice = seen.choice ?? {
        finish_reason: "stop",
        message: { content: JSON.stringify(seen.labels.map(({ name }) => name)) },
      };
      return [200, { model: `${request.model}-0613`, choices: [choice] }];
    },
    {
      throttle: error(429, "rate_limit_exceeded", "Rate limit reached.", { "retry-after-ms": "20" }),
      internal: error(503, "server_error", "The queue is full."),
      denied: error(429, "insufficient_quota", `You exceeded the quota of ${KEY}.`),
    },
  );
}
