// Instances of compiled classes that extend a library's counted type: library objects whose fields are ours.
import { addEdge } from "./edges.ts";
import { releaseWith } from "./gc-owned.ts";
import { create, Flag, type Header, headerOf, type Kind, type Slots } from "./header.ts";
import { claimInstance } from "./holders.ts";
import { hoisted, type Hoisted, kindOf } from "./library.ts";
import { retainValue } from "./release.ts";
import { shared } from "./shared.ts";

/** The collector's reference to each instance that uncompiled code made. */
const unclaimed = shared("unclaimed", new WeakMap<Header, Slots>());

/** Runs before `born`. An instance that uncompiled code makes is that code's to free, and its fields are GC-owned. */
export function bornAs(instance: object, source: Hoisted<Kind[]>): void {
  const kinds = hoisted(source);
  const kind = kindOf(instance, kinds);
  if (kind === undefined || headerOf(instance) !== undefined) return;
  const header = create(instance, Flag.OPAQUE);
  kind.prepare?.(instance, kind, kinds);
  for (const part of kind.parts?.(instance) ?? []) addEdge(header, retainValue(part));
  if (claimInstance(instance, header)) return becomeLibrary(header, instance, kind);
  const slots = [header];
  header.flags |= Flag.GC_OWNED;
  unclaimed.set(header, slots);
  releaseWith(instance, slots);
}

/** A library made such an instance for compiled code, which takes over the collector's reference. */
export function takeOverInstance(header: Header, instance: object, kind: Kind): boolean {
  if (unclaimed.get(header)?.pop() === undefined) return false;
  header.flags &= ~Flag.GC_OWNED;
  becomeLibrary(header, instance, kind);
  return true;
}

function becomeLibrary(header: Header, instance: object, kind: Kind): void {
  if (kind.free === undefined) return;
  header.flags = (header.flags & ~Flag.OPAQUE) | Flag.LIBRARY;
  header.value = instance;
  header.kind = kind;
}
