// References that travel with a value through a queue which the platform owns, such as a stream.
import { type Header, headerOf } from "../core/header.ts";
import { retainValue } from "../core/release.ts";
import { shared } from "../core/shared.ts";

/** How many references travel with each value. If uncompiled code reads the queue, that code must free the value. */
const travelling = shared("transit", new WeakMap<Header, number>());

export function send(value: unknown): void {
  const header = retainValue(value);
  if (header !== undefined) travelling.set(header, (travelling.get(header) ?? 0) + 1);
}

/** One of the references that were sent with `value`. */
export function receive(value: unknown): Header | undefined {
  const header = headerOf(value);
  const count = header && travelling.get(header);
  if (!count) return undefined;
  travelling.set(header, count - 1);
  return header;
}
