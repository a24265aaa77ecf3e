import { EMBEDDED_IMAGES, IMAGES_SCRIPT, type ImagesPayload } from "../images-script.js";

/** What the page needs from whatever shows it. An editor sets `window.evenhandHost` before the page's script runs. */
export interface Host {
  save(name: string, text: string): void;
  /** The per-image data. Its `base` is the full address of the folder that the paths start from. */
  loadImages(): Promise<ImagesPayload>;
  /** Whether `loadImages` has anything to load. Without this, it is taken to. */
  hasImages?(): Promise<boolean>;
  /** Opens an image. Without this, the browser follows the link. */
  openImage?(path: string): void;
  /** What the reader had open, for a host that must restore it. */
  recall?(key: string): unknown;
  remember?(key: string, value: unknown): void;
}

declare global {
  interface Window {
    evenhandHost?: Host;
    evenhandImages?: ImagesPayload;
  }
}

/** A file's address from a folder's. No path can pass for a scheme, a query or another machine. */
export function urlOf(path: string, base: string): string {
  const steps = path.split("/").map(encodeURIComponent).join("/");
  return new URL(/^[a-z]:\//i.test(path) ? `/${path.slice(0, 2)}${steps.slice(4)}` : `./${steps}`, base).href;
}

let payloadLoading: Promise<ImagesPayload | undefined> | undefined;

/** The data that is in the page, or else beside it. */
async function loadPayload(): Promise<ImagesPayload | undefined> {
  const embedded = document.getElementById(EMBEDDED_IMAGES);
  if (embedded) return JSON.parse(embedded.textContent) as ImagesPayload;
  const script = Object.assign(document.createElement("script"), { src: IMAGES_SCRIPT });
  await new Promise((resolve) =>
    document.head.append(Object.assign(script, { onload: resolve, onerror: resolve })),
  );
  const payload = window.evenhandImages;
  return payload && { ...payload, base: urlOf(`${payload.base || "."}/`, location.href) };
}

export const NO_IMAGES = `To see the images or answers behind a result, keep ${IMAGES_SCRIPT} beside the report, as it is in the run's folder.`;

const browser: Host = {
  save(name, text) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text]));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  },
  async loadImages() {
    const payload = await (payloadLoading ??= loadPayload());
    if (!payload) throw new Error(NO_IMAGES);
    return payload;
  },
  hasImages: async () => (await (payloadLoading ??= loadPayload())) !== undefined,
};

export const host: Host = window.evenhandHost ?? browser;

export const fileStem = (title: string) =>
  title
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "")
    .toLowerCase()
    .slice(0, 100);
