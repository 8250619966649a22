// What library objects keep of one another, and a library changes by itself: their properties and their place in a tree.
import { edgeOf, setEdge } from "../core/edges.ts";
import { escape } from "../core/escape.ts";
import { pin } from "../core/gc-owned.ts";
import { createBare, Flag, type Header, headerOf, isObject, type Kind, recreate } from "../core/header.ts";
import { drop, dropAll, retainValue } from "../core/release.ts";
import { CHILDREN, PARENT } from "../core/tree-links.ts";
import { borrowResult, kindOf, ownHandle } from "./library.ts";
import { sharedHeaderOf } from "./wrappers.ts";

/** The flags which say that uncompiled code may have the value. */
const FOREIGN = Flag.EXPOSED | Flag.INTERIOR;

function childrenOf(node: Header): Header[] {
  return edgeOf(node, CHILDREN)?.edges?.filter((child) => child !== undefined) ?? [];
}

/** The nodes that can be reached from `node` in one step. */
export function relativesOf(node: Header): Header[] {
  return [edgeOf(node, PARENT) ?? [], childrenOf(node)].flat();
}

function setParent(child: Header, parent: Header | undefined): void {
  const old = edgeOf(child, PARENT);
  if (old === parent) return;
  // The old parent may have the only reference to the child, and the child the only one to it.
  const held = [old, child];
  for (const each of held) if (each !== undefined) each.count++;
  if (old !== undefined) setEdge(edgeOf(old, CHILDREN)!, child, undefined);
  if (parent !== undefined) {
    if (edgeOf(parent, CHILDREN) === undefined) setEdge(parent, CHILDREN, createBare(Flag.BOX | Flag.COLLECTION));
    child.count++;
    parent.count++;
    setEdge(edgeOf(parent, CHILDREN)!, child, child);
  }
  setEdge(child, PARENT, parent);
  dropAll(held);
}

/**
 * Counts a child that other code made. Nothing shows how long that code needs it, so it is pinned, and keeps its
 * parent.
 */
function foreignChild(value: object): Header {
  const header = recreate(value, Flag.OPAQUE | Flag.PART | Flag.INTERIOR);
  pin(header);
  drop(header);
  return header;
}

function readParent(value: object, kind: Kind): void {
  const parent = kind.tree!.parent(value);
  const [ofChild, ofParent] = [headerOf(value), isObject(parent) ? sharedHeaderOf(parent, kind) : undefined];
  if (!isObject(parent)) {
    if (ofChild !== undefined) setParent(ofChild, undefined);
  } else if (ofParent === undefined || ofParent.flags & FOREIGN) {
    if (ofChild !== undefined) setParent(ofChild, undefined);
    escape(value);
  } else if (ofChild === undefined ? kind.identity !== undefined : ofChild.flags & Flag.EXPOSED) escape(parent);
  else setParent(ofChild ?? foreignChild(value), ofParent);
}

/** A child that has no link yet was put there by the library, as when it copies or loads a tree. */
function readChildren(value: object, header: Header, kind: Kind, kinds: readonly Kind[]): void {
  const departed = new Set(childrenOf(header));
  for (const child of kind.tree!.children(value)) {
    if (departed.delete(sharedHeaderOf(child, kind)!)) continue;
    const made = kind.identity === undefined ? ownHandle(child, kind, kinds) : undefined;
    readParent(child, kind);
    drop(made);
  }
  for (const child of departed) setParent(child, undefined);
}

/** Makes the edges of a library object agree with what it now refers to. */
export function readLinks(value: object, kind: Kind, kinds: readonly Kind[]): void {
  const header = headerOf(value);
  if (header !== undefined && header.flags & Flag.FREED && kind.tree?.leftWhenFreed) return;
  if (header !== undefined && (header.flags & FOREIGN) === 0) {
    if (kind.tree !== undefined) readChildren(value, header, kind, kinds);
    for (const key of kind.owns?.(value) ?? []) {
      const owned: unknown = Reflect.get(value, key);
      setEdge(header, key, Array.isArray(owned) ? borrowResult(owned, kinds) : retainValue(owned));
    }
  }
  if (kind.tree !== undefined) readParent(value, kind);
}

/** Reads the links of `value` after a call. If foreign code has `value`, the call's other operands escape. */
export function changed(value: object, kinds: readonly Kind[], others: readonly unknown[]): void {
  const kind = kindOf(value, kinds);
  if (kind === undefined) return;
  if ((headerOf(value)?.flags ?? FOREIGN) & FOREIGN) others.forEach(escape);
  readLinks(value, kind, kinds);
}

/** The program is about to free `node`, which takes it out of its tree. */
export function leaveTree(node: Header): void {
  setParent(node, undefined);
  for (const child of childrenOf(node)) setParent(child, undefined);
}

/** `node` and all that is under it, with a reference to each. */
export function retainSubtree(node: Header): Header[] {
  const all = [node];
  for (const each of all) {
    each.count++;
    for (const child of childrenOf(each)) all.push(child);
  }
  return all;
}
