// Parameter defaults that cannot move into their function's body. They run before it has a frame, so their values wait here.
import type { Frame } from "../core/frame.ts";
import { headerOf } from "../core/header.ts";
import { dropAll, retainValue } from "../core/release.ts";
import { atTaskEnd } from "../core/run-loop.ts";
import { shared } from "../core/shared.ts";
import { enter, expect } from "./calls.ts";

const waiting = shared("defaults", [] as Frame);

/** Evaluates a default, which must not take the announcement that is meant for its function. */
export function park<T>(evaluate: () => T): T {
  const caller = enter();
  const value = evaluate();
  expect(caller);
  return value;
}

/** Keeps a default's value until `unpark`, or until the end of the task if a later default throws. */
export function parked<T>(value: T): T {
  const header = retainValue(value);
  if (header !== undefined && waiting.push(header) === 1) atTaskEnd("parked", () => dropAll(waiting.splice(0)));
  return value;
}

/** Retains a parameter, taking over the reference of its default if that was used. */
export function unpark(frame: Frame, slot: number, value: unknown): void {
  const header = (frame[slot] = headerOf(value));
  if (header === undefined) return;
  if (waiting.at(-1) === header) waiting.pop();
  else header.count++;
}
