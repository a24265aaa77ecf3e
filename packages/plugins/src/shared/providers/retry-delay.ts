/** Adds to an error's message the delay that Google's APIs give among its details, so that the host waits that long. */
export function withRetryDelay(message: string, body: string): string {
  const delay = /"retryDelay"\s*:\s*"([\d.]+s)"/.exec(body)?.[1];
  return delay ? `${message} Retry in ${delay}.` : message;
}
