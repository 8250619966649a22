// Sends many requests to the checker in one message. A round trip costs as much as ten answers.
import type { AnyAPIRequestGenerator, API, APIRequestGeneratorYield } from "typescript/sync";

export type Request<T> = Generator<APIRequestGeneratorYield, T, never>;

/** Spread arguments live on the stack, and a small answer is garbage before the collector has to move it. */
export const CHUNK = 1000;

export function chunks<T>(items: readonly T[], size = CHUNK): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

export function batch<T>(api: API, requests: Request<T>[]): T[] {
  return chunks(requests as AnyAPIRequestGenerator[]).flatMap((some) => api.batch(...some) as T[]);
}
