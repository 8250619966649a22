// Retain and release on headers, and what happens at count zero.
import { suspect } from "./cycles.ts";
import { deallocation, debug, emptySlots, Flag, type Header, headerOf, type Kind, type Slots } from "./header.ts";
import { unweigh } from "./pressure.ts";

/** Past this many `dealloc`s inside one another, the next waits its turn, so that no chain overflows the stack. */
const MAX_NESTING = 100;

export function retainValue(value: unknown): Header | undefined {
  const header = headerOf(value);
  if (header !== undefined) header.count++;
  return header;
}

export function drop(header: Header | undefined): void {
  if (header === undefined) return;
  if (--header.count <= 0) destroy(header);
  else suspectIfMarked(header);
}

export function suspectIfMarked(header: Header): void {
  if ((header.flags & (Flag.MAY_CYCLE | Flag.SUSPECT)) === Flag.MAY_CYCLE) suspect(header);
}

export const OVER_RELEASED = "was over-released: it has no reference left. Release once for each new, copy or retain.";

/** Manual code gave up a reference that belonged to a pool, a field or a compiled variable. */
function overReleased(header: Header): void {
  header.count = 0;
  if (header.value !== undefined && header.flags & Flag.DEAD) throw misuse(OVER_RELEASED, header);
}

/** Empties `slots[from..to)`, last first. A throw does not stop the rest; the first error is rethrown. */
export function dropRange(slots: Slots, from: number, to: number): void {
  let errors: unknown[] | undefined;
  for (let index = to - 1; index >= from; index--) {
    const header = slots[index];
    if (header === undefined) continue;
    slots[index] = undefined;
    try {
      drop(header);
    } catch (error) {
      (errors ??= []).push(error);
    }
  }
  if (errors !== undefined) throw errors[0];
}

export function dropAll(slots: Slots | undefined): void {
  if (slots !== undefined) dropRange(slots, 0, slots.length);
}

/** What to call an object. A note may name only a base class, but a library may have minified the real one's name. */
export function nameOf(value: object | undefined, kind: Kind | undefined): string | undefined {
  const name: unknown = value && Reflect.getPrototypeOf(value)?.constructor?.name;
  return typeof name === "string" && name.length > (kind ? 2 : 0) && name !== "Object" ? name : kind?.name;
}

export function misuse(message: string, header: Header): Error {
  const name = nameOf(header.value, header.kind) ?? "object";
  return new Error(`tsarc: ${name} ${message}${debug.observer?.describe(header) ?? ""}`);
}

/** Marks a header dead, and zeroes the weak references to its value. */
export function markDead(header: Header): void {
  header.flags |= Flag.DEAD;
  const extra = header.extra;
  if (extra !== undefined) while (extra.weak !== undefined) extra.weak.clear();
}

export function free(header: Header): void {
  const { kind, value, flags, extra } = header;
  if (kind?.free === undefined || flags & Flag.FREED) return;
  debug.observer?.freeing?.(header);
  for (let left = extra === undefined ? 0 : extra.spares; left >= 0 && !kind.freed?.(value!); left--)
    kind.free(value!, header);
}

/** Takes a dead value out of the memory pressure, and unlinks its own weak fields. */
export function bury(header: Header): void {
  unweigh(header);
  const fields = header.extra?.weakFields;
  if (fields !== undefined) for (const entry of fields) entry.unlink();
  debug.observer?.destroyed(header);
}

/** Everything that count zero means, short of releasing the edges. */
function end(header: Header): void {
  const { flags, kind } = header;
  const isUsual = header.count === 0 && header.extra === undefined && debug.observer === undefined;
  if (!isUsual || flags & (Flag.MANAGED | Flag.FREED)) return endOther(header);
  header.flags = flags | Flag.DEAD;
  if (kind?.free !== undefined && !kind.freed?.(header.value!)) kind.free(header.value!, header);
}

function endOther(header: Header): void {
  if (header.count < 0) return overReleased(header);
  if (header.flags & Flag.MANAGED) return deallocation.end!(header);
  markDead(header);
  try {
    free(header);
  } finally {
    if (header.extra !== undefined || debug.observer !== undefined) bury(header);
  }
}

function destroy(header: Header): void {
  if (header.edges !== undefined || header.flags & Flag.MANAGED) destroyGraph(header);
  else end(header);
}

/** Edges whose release has been put off, while those of one of their targets are released. */
interface Interrupted {
  edges: Slots;
  remaining: number;
  outer: Interrupted | undefined;
}

const NONE: Slots = emptySlots(0);

/** Destroys `root` and all that dies with it, depth-first and with no recursion. */
function destroyGraph(root: Header): void {
  if (deallocation.nesting >= MAX_NESTING && root.count === 0) {
    root.count = 1;
    (deallocation.waiting ??= []).push(root);
    return;
  }
  let errors: unknown[] | undefined;
  let outer: Interrupted | undefined;
  let edges = NONE;
  let remaining = 0;
  for (let header: Header | undefined = root; header !== undefined;) {
    try {
      end(header);
    } catch (error) {
      (errors ??= []).push(error);
    }
    let inner = header.edges;
    if (deallocation.waiting !== undefined && deallocation.nesting < MAX_NESTING) {
      inner = deallocation.waiting.concat(inner?.splice(0));
      deallocation.waiting = undefined;
    }
    if (inner !== undefined) {
      if (remaining > 0) outer = { edges, remaining, outer };
      header.edges = header.keys = undefined;
      remaining = (edges = inner).length;
    }
    for (header = undefined; header === undefined;) {
      if (remaining === 0) {
        if (outer === undefined) break;
        ({ edges, remaining, outer } = outer);
      }
      const edge = edges[--remaining];
      if (edge === undefined) continue;
      edges[remaining] = undefined;
      if (--edge.count <= 0) header = edge;
      else suspectIfMarked(edge);
    }
  }
  if (errors !== undefined) throw errors[0];
}
