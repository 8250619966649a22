// Arguments for code that tsarc does not compile. It may keep any of them, so each becomes GC-owned, except a view:
// foreign code makes other views of the same bytes and drops ours, so it is given a copy.
import { escape, escapeUnlessManaged } from "../core/escape.ts";
import type { Frame } from "../core/frame.ts";
import { type Job, watchJob } from "../core/gc-owned.ts";
import { extraOf, Flag, Header, headerOf, isObject, Kind } from "../core/header.ts";
import { markOf } from "../core/marks.ts";
import { dropAll, retainValue } from "../core/release.ts";

/** A view, the copy that stands in for it, and the bytes as they were when the two last agreed. */
interface Loan {
  view: ArrayBufferView;
  copy: ArrayBufferView;
  agreed: Uint8Array;
}

/** The bytes of `view`. This avoids the view's own `buffer` property, because reading that pins an exposed view. */
function bytesOf(view: ArrayBufferView): Uint8Array {
  const buffer = Reflect.get(Object.getPrototypeOf(view) as object, "buffer", view) as ArrayBuffer;
  return view.byteLength === 0 ? new Uint8Array(0) : new Uint8Array(buffer, view.byteOffset, view.byteLength);
}

function lendCopy(view: ArrayBufferView): Loan {
  const agreed = bytesOf(view).slice();
  const { buffer } = agreed.slice();
  // Node's Buffer warns if it is constructed.
  const isSubclass = view instanceof Uint8Array && view.constructor !== Uint8Array;
  const copy = isSubclass
    ? (Object.setPrototypeOf(new Uint8Array(buffer), Object.getPrototypeOf(view) as object) as Uint8Array)
    : new (view.constructor as new (buffer: ArrayBuffer) => ArrayBufferView)(buffer);
  return { view, copy, agreed };
}

/** Copies back only the changed bytes: the program may have written to the view, or freed its owner, meanwhile. */
function copyBack({ view, copy, agreed }: Loan): void {
  const written = bytesOf(copy);
  const target = bytesOf(view);
  for (let index = 0; index < written.length; index++)
    if (written[index] !== agreed[index]) target[index] = agreed[index] = written[index];
}

/** A result that is, or wraps, a copy is meant to share the view's memory, so it gets the view itself. */
function restoreViews(result: unknown, loans: Loan[]): unknown {
  const same = loans.find(({ copy }) => copy === result);
  if (same !== undefined || !isObject(result) || ArrayBuffer.isView(result) || Array.isArray(result))
    return same?.view ?? result;
  for (const key of Object.keys(result)) {
    const value: unknown = Object.getOwnPropertyDescriptor(result, key)?.value;
    const loan = loans.find(({ copy }) => copy === value);
    if (loan !== undefined) Reflect.set(result, key, escape(loan.view));
  }
  return result;
}

/** Prepares `args`, in place, for foreign code, and runs `run`. With `awaited`, its result is handled at once. */
export function withEscapes(args: unknown[], awaited: boolean | undefined, run: () => unknown): unknown {
  let loans: Loan[] | undefined;
  for (let index = 0; index < args.length; index++) {
    const value = args[index];
    const header = headerOf(value);
    if (header === undefined || header.extra?.bridges) continue;
    if (!ArrayBuffer.isView(value)) escape(value);
    else {
      loans ??= [];
      args[index] = (loans.find(({ view }) => view === value) ?? loans[loans.push(lendCopy(value)) - 1]).copy;
    }
  }
  if (loans === undefined) return run();
  try {
    const result = run();
    if (!(result instanceof Promise)) return restoreViews(result, loans);
    // The callee may fill a copy at any time until its promise settles.
    const job = watchJob<Job>({ slots: loans.map(({ view }) => retainValue(view)), done: false });
    const settled = (): void => {
      loans.forEach(copyBack);
      job.done = true;
      dropAll(job.slots);
    };
    if (awaited) return (result.then(settled, settled), result);
    return result.then(
      (value: unknown) => (settled(), value),
      (error: unknown) => {
        settled();
        throw error;
      },
    );
  } finally {
    loans.forEach(copyBack);
  }
}

const BRIDGE = Object.assign(new Kind(), {
  name: "bridge",
  free: (header: object) => (header as Header).extra!.bridges--,
});

/** A bridge cast, or an argument that is known to be borrowed: it does not escape while `frame[slot]` is full. */
export function bridged<T>(frame: Frame, slot: number, value: T): T {
  const header = headerOf(value);
  if (header === undefined) return value;
  extraOf(header).bridges++;
  frame[slot] = new Header(Flag.BOX, header, BRIDGE);
  return value;
}

/** An argument for manual code, which retains a Managed object that it keeps. */
export function forManual<T>(frame: Frame, slot: number, value: T): T {
  const header = headerOf(value);
  if (header !== undefined && header.flags & Flag.MANAGED) return bridged(frame, slot, value);
  return ArrayBuffer.isView(value) ? value : escapeUnlessManaged(value);
}

/** An argument for a method of the platform that only borrows it, unless `method` is something that has replaced that. */
export function shownTo<T>(method: unknown, value: T): T {
  return typeof markOf(method) === "object" ? value : escapeUnlessManaged(value);
}
