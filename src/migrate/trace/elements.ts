// Tells a collection's elements apart: by position if there are few, or else by singling out the one that is at hand.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { Binding } from "../../compiler/classify/scopes.ts";
import { isAccess, isTarget, memberName } from "../../compiler/syntax.ts";
import {
  ANY_KEY,
  CONTENT,
  FEW,
  Heap,
  isList,
  isModelled,
  NEEDS,
  originOf,
  type Thing,
  union,
  type Value,
} from "./heap.ts";
import { cellsOf, load } from "./places.ts";
import type { Trace } from "./trace.ts";

/** Past this many steps, a trace no longer affords to go through a short array element by element. */
const SPARE_STEPS = 20_000;

/** The one array or Set that `lists` is, if the trace sees all that is done to it. */
function onlyList(trace: Trace, [list, ...others]: Value): Thing | undefined {
  return list?.kind === "array" && others.length === 0 && !trace.doubt(list) ? list : undefined;
}

export function lengthOf(trace: Trace, lists: Value): number | undefined {
  const list = onlyList(trace, lists);
  return list && trace.heap.entry(list).length;
}

/** Whether the passes over so many elements are traced one by one. */
export function isFew(trace: Trace, length: number | undefined): length is number {
  return length !== undefined && length <= (trace.steps < SPARE_STEPS ? FEW : 1);
}

/** The one collection that `lists` is, if no object is in it twice. */
export function distinctList(trace: Trace, lists: Value): Thing | undefined {
  const list = oneList(trace, lists);
  return list && (list.shape === "set" || trace.heap.entry(list).isDistinct) ? list : undefined;
}

/** The one collection that `lists` is sure to be. */
function oneList(trace: Trace, [list, ...others]: Value): Thing | undefined {
  return list && isList(list) && others.length === 0 && !list.isMany && !trace.doubt(list) ? list : undefined;
}

/** The elements of `lists` may have moved. With `mayRepeat`, some may have been copied too. */
export function forgetOrder(trace: Trace, lists: Value, mayRepeat = false): void {
  const { heap } = trace;
  for (const list of lists) {
    trace.change(list);
    if (!isList(list)) continue;
    const fields = new Map([[ANY_KEY, load(trace, [list], ANY_KEY)]]);
    const isDistinct = heap.entry(list).isDistinct && !mayRepeat;
    heap.update(list, { fields, isDistinct, length: undefined, walk: undefined });
  }
}

/** Empties the collection, if it is sure which one that is. */
export function empty(trace: Trace, lists: Value): void {
  const list = oneList(trace, lists);
  if (list) trace.heap.update(list, { fields: new Map(), isDistinct: true, length: undefined, walk: undefined });
}

/** Stands for a Map's entry whose key is `name`, if that is a constant by which some entry is removed. */
function entryAt(trace: Trace, map: Thing, name: Node | undefined): Thing | undefined {
  const binding = name && trace.facts.bindingOf(name);
  const isLocal = binding?.scope.unit.node === trace.frame.code && ["const", "parameter"].includes(binding.kind);
  const removes = ({ parent }: Node): boolean =>
    ts.isCallExpression(parent) &&
    isAccess(parent.expression) &&
    ["delete", "set"].includes(memberName(parent.expression)!);
  return isLocal && binding.references.some(removes) && !binding.references.some(isTarget)
    ? trace.frame.thingAt(binding, map, { kind: "frame" })
    : undefined;
}

/** Singles out, of `values`, the one that `map` has under the key `name`. */
export function findByKey(trace: Trace, map: Thing, values: Value, name: Node | undefined, at: Node): Value {
  const key = entryAt(trace, map, name);
  if (!key) return values;
  const found = singleOut(trace, values, at, () => true);
  for (const thing of found) if (!values.includes(thing)) trace.heap.update(thing, { key });
  return found;
}

/** The Map that `lists` is an entry of, if it has just been read from there. */
export function mapOfEntry(trace: Trace, lists: Value): Thing | undefined {
  const { heap } = trace;
  const [entry, ...others] = lists.filter(({ kind }) => kind !== "primitive");
  if (!entry?.isEntry || others.length > 0) return undefined;
  const pending = trace.temporaries.flat();
  const isFresh = [...heap.entries.keys()].every(
    (holder) =>
      !heap.targets(holder).includes(entry) ||
      (holder.kind !== "variable" && holder.shape !== "array" && pending.includes(holder)),
  );
  return isFresh ? distinctList(trace, heap.field(entry, NEEDS) ?? []) : undefined;
}

/** Takes out of `map` what was found there under the key `name`. */
export function removeByKey(trace: Trace, map: Thing, name: Node | undefined): void {
  const { heap } = trace;
  const key = entryAt(trace, map, name);
  if (!key) return;
  const gone = heap.targets(map).filter((thing) => !thing.isMany && heap.entry(thing).key === key);
  heap.setField(
    map,
    ANY_KEY,
    heap.targets(map).filter((thing) => !gone.includes(thing)),
  );
  for (const thing of gone) heap.update(thing, { key: undefined });
}

/**
 * Starts one walk over `lists`. The function that it gives narrows all the elements down to that of the current pass,
 * which no earlier pass has met.
 */
export function startWalk(trace: Trace, lists: Value, at: Node): (elements: Value) => Value {
  const list = distinctList(trace, lists);
  if (list?.kind !== "array") return (elements) => elements;
  const [walk, chooser] = [{}, chooserAt(trace, at)];
  const first = load(trace, [list], ANY_KEY);
  trace.heap.update(list, { walk });
  return (elements) => {
    if (trace.heap.entry(list).walk !== walk || trace.doubt(list)) return elements;
    const unmet = elements.filter((thing) => thing.chooser !== chooser || first.includes(thing));
    return singleOut(trace, unmet, at, ({ isMany }) => isMany === true);
  };
}

/** Takes any one element out of a list that has it only once. */
export function takeOut(trace: Trace, list: Thing, at: Node): Value {
  const elements = load(trace, [list], ANY_KEY);
  const taken = singleOut(trace, elements, at, () => true);
  trace.heap.setField(list, ANY_KEY, elements);
  return taken;
}

/** Gives a constant that is compared with other objects a thing of its own, so that the comparison says something. */
export function singleOutConstant(trace: Trace, binding: Binding | undefined): void {
  const [cell] = cellsOf(trace, binding) ?? [];
  if (!cell || cell.isMany || binding!.kind !== "const" || !binding!.references.some(isCompared)) return;
  const value = load(trace, [cell], CONTENT);
  if (!value.every(({ kind, isMany }) => kind === "primitive" || isMany)) return;
  const chosen = singleOut(trace, value, binding!.node, () => true);
  trace.heap.setField(cell, CONTENT, chosen);
  if (!chosen.some(({ isMany }) => isMany)) trace.heap.update(cell, { isChosen: true });
}

function isCompared({ parent }: Node): boolean {
  const operator = ts.isBinaryExpression(parent) ? parent.operatorToken.kind : undefined;
  return operator === K.EqualsEqualsEqualsToken || operator === K.ExclamationEqualsEqualsToken;
}

const chooserAt = (trace: Trace, at: Node): Thing => trace.frame.thingAt(at, "chooser", { kind: "frame" });

/**
 * Splits a thing for one object off each of `value` that passes `isSplit`, and off what only that object refers to.
 * The old thing stands for the rest, and whatever referred to it may refer to either.
 */
function singleOut(trace: Trace, value: Value, at: Node, isSplit: (thing: Thing) => boolean): Value {
  const { heap } = trace;
  const chooser = chooserAt(trace, at);
  // An expression's value is not in the heap, so it would not learn of the new thing.
  const pending = new Set(trace.temporaries.flat());
  const canSplit = (thing: Thing): boolean =>
    isModelled(thing) && thing.kind !== "dependent" && heap.entries.has(thing) && !pending.has(thing);
  const roots = value.filter((thing) => canSplit(thing) && isSplit(thing) && !trace.doubt(thing));
  const isOwn = (part: Thing, root: Thing): boolean =>
    roots.every(
      (other) =>
        other !== part &&
        (!heap.targets(other).includes(part) || (originOf(other) === originOf(root) && heap.entry(other).isDistinct)),
    );
  const parts = roots
    .filter((root) => root.isMany && !isList(root))
    .flatMap((root) => heap.targets(root).filter((part) => part.isMany && canSplit(part) && isOwn(part, root)));
  const copyOf = (thing: Thing): Thing =>
    trace.frame.thingAt(chooser, originOf(thing), { ...thing, isMany: false, origin: originOf(thing), chooser });
  const copies = new Map([...roots, ...parts].map((thing) => [thing, copyOf(thing)]));
  if (copies.size === 0 || [...copies.values()].some((copy) => heap.entries.has(copy))) return value;

  const widen = (target: Thing): Value => (copies.has(target) ? [target, copies.get(target)!] : [target]);
  const made = new Heap();
  for (const [thing, entry] of heap.entries) {
    const isParted = (target: Thing): boolean => roots.includes(thing) && parts.includes(target);
    const fieldsWith = (choose: (part: Thing) => Thing): typeof entry.fields =>
      new Map(
        [...entry.fields].map(([key, targets]) => [
          key,
          union(
            [],
            targets.flatMap((target) => (isParted(target) ? [choose(target)] : widen(target))),
          ),
        ]),
      );
    if (copies.has(thing)) made.merge(copies.get(thing)!, { ...entry, fields: fieldsWith(copyOf) });
    if (heap.targets(thing).some((target) => copies.has(target)))
      heap.update(thing, { fields: fieldsWith((part) => part) });
  }
  heap.join(made);
  return union(
    [],
    value.map((thing) => (roots.includes(thing) ? copyOf(thing) : thing)),
  );
}
