// The platform's `on…` properties. A handler is GC-owned, until the program replaces it or takes it away.
import { storeOrSet } from "../core/edges.ts";
import { type Frame, given } from "../core/frame.ts";
import { releaseWith } from "../core/gc-owned.ts";
import { type Header, headerOf, isObject, type Slots } from "../core/header.ts";
import { dropAll } from "../core/release.ts";
import { atTaskEnd } from "../core/run-loop.ts";
import { shared } from "../core/shared.ts";
import { globalName, levelOf } from "./platform.ts";

const state = shared("handlers", {
  /** The collector's reference to each handler, by target and property. */
  references: new WeakMap<object, Map<string, Slots>>(),
  replaced: [] as Slots,
});

function isHandlerProperty(holder: unknown, key: string): boolean {
  const level = isObject(holder) ? levelOf(holder, key) : undefined;
  if (level === undefined || Object.getOwnPropertyDescriptor(level, key)!.set === undefined) return false;
  return globalName(Object.getOwnPropertyDescriptor(level, "constructor")?.value) !== undefined;
}

/** As `storeOrSet`, for a property whose name is that of an event handler. */
export function storeHandler<T>(
  holder: object,
  key: string,
  value: T,
  frame?: Frame,
  from?: number,
  known?: Header,
): T {
  const isCounted = typeof value === "function" && headerOf(value) !== undefined;
  const old = state.references.get(holder)?.get(key)?.pop();
  // A handler that replaces itself is still running.
  if (old !== undefined && state.replaced.push(old) === 1) atTaskEnd("handlers", releaseReplaced);
  if (!isCounted || !isHandlerProperty(holder, key)) return storeOrSet(holder, key, value, frame, from, known);
  const slots = [given(value, frame, from)];
  releaseWith(value, slots);
  state.references.set(holder, (state.references.get(holder) ?? new Map<string, Slots>()).set(key, slots));
  return value;
}

function releaseReplaced(): void {
  dropAll(state.replaced.splice(0));
}
