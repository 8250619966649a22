// Instances of compiled classes that extend a library's counted type: library objects with counted fields of their own.
import { addEdge } from "../core/edges.ts";
import { releaseWith } from "../core/gc-owned.ts";
import { create, Flag, type Header, headerOf, type Kind, type Slots } from "../core/header.ts";
import { retainValue } from "../core/release.ts";
import { shared } from "../core/shared.ts";
import { bornOverBase, claimInstance } from "../protocols/construction.ts";
import { kindOf } from "./library.ts";
import { libraryOfHandle } from "./registry.ts";

/** The collector's reference to each instance that uncompiled code made. */
const unclaimed = shared("unclaimed", new WeakMap<Header, Slots>());

/** Runs before `born` in a class whose base is not the project's. */
export function bornOver(instance: object): void {
  const library = headerOf(instance) === undefined ? libraryOfHandle(instance) : undefined;
  if (library !== undefined) bornAs(instance, library.kinds);
  else if (((headerOf(instance)?.flags ?? 0) & (Flag.LIBRARY | Flag.PART)) === 0) bornOverBase(instance);
}

/** An instance that uncompiled code makes is that code's to free, and its fields are GC-owned. */
function bornAs(instance: object, kinds: Kind[]): void {
  const kind = kindOf(instance, kinds)!;
  const header = create(instance, Flag.OPAQUE | Flag.PART);
  kind.prepare?.(instance, kind, kinds);
  for (const part of kind.parts?.(instance) ?? []) addEdge(header, retainValue(part));
  kind.link?.(instance, header, kinds);
  if (claimInstance(instance, header)) return becomeLibrary(header, instance, kind);
  const slots = [header];
  header.flags |= Flag.GC_OWNED;
  unclaimed.set(header, slots);
  releaseWith(instance, slots);
}

/** A library made such an instance for compiled code, which takes over the collector's reference. */
export function takeOverInstance(header: Header, instance: object, kind: Kind, kinds: readonly Kind[]): boolean {
  if (unclaimed.get(header)?.pop() === undefined) return false;
  header.flags &= ~Flag.GC_OWNED;
  becomeLibrary(header, instance, kind);
  // The library may have filled it in since its constructor ran, as a copy is.
  kind.link?.(instance, header, kinds);
  return true;
}

function becomeLibrary(header: Header, instance: object, kind: Kind): void {
  if (kind.free === undefined) return;
  header.flags = (header.flags & ~Flag.OPAQUE) | Flag.LIBRARY;
  header.value = instance;
  header.kind = kind;
}
