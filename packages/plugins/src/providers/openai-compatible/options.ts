import type { ClientOptions } from "./client.js";

export interface Options extends ClientOptions {
  model: string;
  features?: ("labels" | "text" | "vectors")[];
  system?: string;
  prompt: string;
  temperature: number | null;
  maxTokens?: number;
  body?: Record<string, unknown>;
  templates?: string[];
}

export const LABELS_PROMPT =
  "List the labels that describe this image. Reply with only a JSON array of short lowercase strings.";

// These two are no part of the store's keys, so a change to either would mix unlike answers.
export const TEXT_PROMPT = "Describe this image.";
export const TEXT_TOKEN_LIMIT = 1024;

/** `body` has the last word on any field. */
export const temperatureOf = ({ temperature, body }: Options): unknown =>
  body && "temperature" in body ? body.temperature : temperature;
