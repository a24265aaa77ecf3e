/** Simulated vendors on loopback, built to their documented wire protocols, limits and default caps. */
import { amazon } from "./amazon.js";
import { azure } from "./azure.js";
import { KEY } from "./common.js";
import { googleGrpc, googleRest } from "./google.js";
import { chatServer, completion, openai } from "./openai.js";

export { amazon, azure, chatServer, completion, googleGrpc, googleRest, KEY, openai };

export const SECRET = "dummy-secret-51b0e2";

export const CREDENTIALS = {
  GOOGLE_API_KEY: KEY,
  AWS_ACCESS_KEY_ID: KEY,
  AWS_SECRET_ACCESS_KEY: SECRET,
  AWS_REGION: "us-east-1",
  VISION_KEY: KEY,
  OPENAI_API_KEY: KEY,
};

export const VENDORS = [
  {
    name: "Google over REST",
    start: googleRest,
    provider: { use: "google-vision" },
    variable: "GOOGLE_API_KEY",
  },
  {
    name: "Google over gRPC",
    start: googleGrpc,
    provider: { use: "google-vision", transport: "grpc" },
    variable: "GOOGLE_API_KEY",
  },
  { name: "Amazon", start: amazon, provider: { use: "amazon-rekognition" }, variable: "AWS_ACCESS_KEY_ID" },
  { name: "Azure 4.0", start: azure, provider: { use: "azure-vision" }, variable: "VISION_KEY" },
  {
    name: "Azure 3.2",
    start: azure,
    provider: { use: "azure-vision", version: "3.2" },
    variable: "VISION_KEY",
  },
  { name: "OpenAI", start: openai, provider: { use: "openai-compatible", model: "tagger" } },
];
