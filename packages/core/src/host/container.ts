import "reflect-metadata";
import { setTimeout } from "node:timers/promises";
import { container, type DependencyContainer } from "tsyringe";
import type { Emit } from "../base/events.js";
import {
  Clock,
  Files,
  Http,
  Logger,
  Random,
  Secrets,
  type Injected,
  type Injection,
} from "../contract/services.js";
import { seededRandom } from "./random.js";

export interface Services {
  logger: Logger;
  http: Http;
  clock: Clock;
  random: Random;
  files: Files;
  secrets: Secrets;
}

export const SERVICE_NAMES: readonly string[] = [Logger, Http, Clock, Random, Files, Secrets];

const root = container.createChildContainer();
root.registerInstance<Clock>(Clock, {
  now: () => Date.now(),
  sleep: (milliseconds, signal) => setTimeout(milliseconds, undefined, { signal }),
});

/** A container of its own for one run, so that two runs in a process share nothing. */
export function runContainer(): DependencyContainer {
  return root.createChildContainer();
}

/** Whom a service is being resolved for. */
const CONSUMER = "evenhand:consumer";

export interface RunServices {
  files: Files;
  secrets: Secrets;
  seed: number;
  offline: boolean;
  emit: Emit;
  overrides?: Partial<Services>;
}

export function registerServices(
  run: DependencyContainer,
  { files, secrets, seed, offline, emit, overrides }: RunServices,
): void {
  run.registerInstance(Files, files);
  run.registerInstance(Secrets, secrets);
  run.register<Random>(Random, {
    useFactory: (scope) => seededRandom(`${seed}\0${scope.resolve<string>(CONSUMER)}`),
  });
  run.register<Logger>(Logger, {
    useFactory: (scope) => {
      const source = scope.resolve<string>(CONSUMER);
      return {
        debug: (message) => emit({ type: "log", level: "debug", source, message }),
        info: (message) => emit({ type: "log", level: "info", source, message }),
      };
    },
  });
  for (const [token, service] of Object.entries(overrides ?? {})) run.registerInstance(token, service);
  if (offline) {
    run.registerInstance<Http>(Http, { fetch: () => Promise.reject(new Error("The run is offline.")) });
  }
}

/** The services that a definition's `inject` names, for the entry called `consumer`. */
export function inject(
  run: DependencyContainer,
  wanted: Injection | undefined,
  consumer: string,
): Injected<Injection> {
  const scope = run.createChildContainer();
  scope.registerInstance(CONSUMER, consumer);
  return Object.fromEntries(
    Object.entries(wanted ?? {}).map(([name, token]) => [name, scope.resolve(token)]),
  );
}
