/** Whether an address is on this machine. Servers often print theirs as 0.0.0.0, which reaches it too. */
export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/.test(hostname);
}
