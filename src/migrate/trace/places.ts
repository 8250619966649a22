// Reads and writes variables, properties and elements.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { type Binding, definitionOf } from "../../compiler/classify/scopes.ts";
import { isClass } from "../../compiler/syntax.ts";
import { callAccessor, memberOf } from "./classes.ts";
import {
  ANY_KEY,
  CONTENT,
  isForeign,
  isList,
  isModelled,
  type Key,
  NEEDS,
  PRIMITIVE,
  REST,
  type Thing,
  union,
  type Value,
} from "./heap.ts";
import type { Trace } from "./trace.ts";

/** The cells of a variable. It has none if it belongs to a module, or to a function outside the trace. */
export function cellsOf(trace: Trace, binding: Binding | undefined): Value | undefined {
  return binding && trace.heap.field(trace.frame.thing, binding);
}

/** The value of a function or class that captures nothing. */
export function constant(trace: Trace, definition: Node): Value {
  return [
    trace.frame.thingAt(definition, "constant", { kind: isClass(definition) ? "class" : "function", definition }),
  ];
}

export function readVariable(trace: Trace, name: Node): Value {
  const binding = trace.facts.bindingOf(name);
  const cells = cellsOf(trace, binding);
  if (cells) {
    const value = load(trace, cells, CONTENT);
    trace.hold(value, name);
    return value;
  }
  if (binding && binding.kind !== "import" && trace.facts.isPrimitive(binding)) return PRIMITIVE;
  const isSelf = binding?.kind === "self";
  const definition = binding && (isSelf ? definitionOf(binding) : trace.facts.definitions.constantOf(binding, name));
  if (definition && !isSelf) return constant(trace, definition);
  if (definition) trace.lost.set(definition, name);
  if (!binding && ts.isIdentifier(name) && name.text === "undefined") return PRIMITIVE;
  return trace.unknown(binding?.kind === "this" ? { kind: "field" } : { kind: "shared", at: name });
}

export function writeVariable(trace: Trace, name: Node, value: Value): void {
  const binding = trace.facts.bindingOf(name);
  const cells = cellsOf(trace, binding);
  if (!cells && binding && trace.facts.isPrimitive(binding)) return;
  // A module's function or class is found again by its name.
  if (!cells && binding && trace.facts.definitions.constantOf(binding, name)) return;
  if (!cells) return trace.escape(value, { kind: "stored", at: name });
  release(trace, binding!, name);
  store(trace, cells, CONTENT, ofType(trace, value, name), name);
}

/** A variable lets go of its value. Unless it did so after its last use, it has held it up to here. */
export function release(trace: Trace, binding: Binding, at: Node): void {
  const value = load(trace, cellsOf(trace, binding) ?? [], CONTENT);
  trace.hold(heldToEnd(trace, binding, value), at);
}

/** The part of a variable's value that tsarc does not release after its last use. */
export function heldToEnd({ facts }: Trace, binding: Binding, value: Value): Value {
  if (facts.lastsToEnd(binding)) return value;
  return facts.isUnsure(binding) ? value.filter(({ handle }) => !handle?.note.plain) : [];
}

/** Takes out of `value` what the type of `node` rules out. A library's unions, and the keys of a Map, put such things in. */
export function ofType(trace: Trace, value: Value, node: Node): Value {
  const sort = value.length > 1 ? trace.facts.sortOf(node) : undefined;
  if (sort === undefined) return value;
  if (sort === "primitive") return PRIMITIVE;
  const fitting = value.filter((thing) => {
    if (isList(thing)) return sort === "list";
    // A library's result that may be one of several types is narrowed by a cast.
    if (thing.handle) return sort === "handle" || (sort === "plain" && thing.kind === "handle");
    return thing.definition || thing.kind === "record" ? sort === "instance" : true;
  });
  return fitting.length > 0 ? fitting : value;
}

/** What `holders` have under `key`, or with `ANY_KEY` under any key. */
export function load(trace: Trace, holders: Value, key: Key): Value {
  let value: Value = [];
  for (const holder of holders) {
    const { fields } = trace.heap.entry(holder);
    const reason = trace.doubt(holder);
    if (reason) value = union(value, trace.unknown(reason));
    const found =
      key === ANY_KEY ? [...fields].filter(([each]) => each !== NEEDS).flatMap(([, v]) => v) : fields.get(key);
    value = union(union(value, found ?? union(PRIMITIVE, fields.get(REST) ?? [])), fields.get(ANY_KEY) ?? []);
    // What is in a library's own list is the library's too.
    if (holder.kind === "dependent") value = union(value, [holder]);
  }
  return value;
}

/** Replaces what was there only if it is sure which object and which key that is. `isOnce`: one object is added. */
export function store(trace: Trace, holders: Value, key: Key, value: Value, at: Node, isOnce = false): void {
  const isSure = holders.length === 1 && !holders[0].isMany && (key === CONTENT || typeof key === "string");
  for (const holder of holders) {
    const isLost = holder.kind === "dependent" || !trace.heap.entries.has(holder) || isBeingRead(trace, holder);
    if (isLost || trace.doubt(holder)) trace.escape(value, { kind: "stored", at });
    const old = trace.heap.field(holder, key) ?? (typeof key === "string" ? load(trace, [holder], key) : []);
    const isNew = (thing: Thing): boolean => !thing.isMany && !trace.heap.targets(holder).includes(thing);
    const isDistinct =
      isOnce && isList(holder) && trace.heap.entry(holder).isDistinct && value.filter(isModelled).every(isNew);
    trace.heap.setField(holder, key, isSure ? value : union(old, value));
    trace.heap.update(holder, { isDistinct, length: undefined, walk: undefined });
    trace.change(holder);
  }
}

/** An iterator gives what is added to its collection later, in ways that the model does not follow. */
function isBeingRead({ heap }: Trace, list: Thing): boolean {
  return (
    isList(list) &&
    [...heap.entries].some(
      ([thing, { fields }]) => isList(thing) && !thing.isEntry && fields.get(NEEDS)?.includes(list),
    )
  );
}

/** What going through `lists` gives, or with a key gives at that position. */
export function elementOf(trace: Trace, lists: Value, at: Node, key: Key = ANY_KEY): Value {
  const maps = lists.filter(({ kind }) => kind === "map");
  const value = load(
    trace,
    lists.filter(({ kind }) => kind !== "map"),
    key,
  );
  if (maps.length === 0) return value;
  const entry = trace.make(at, "entry", { kind: "array", isMany: true, isEntry: true }, [
    [ANY_KEY, load(trace, maps, ANY_KEY)],
    [NEEDS, maps],
  ]);
  return [...value, entry];
}

export function readProperty(trace: Trace, holders: Value, name: string | undefined, at: Node): Value {
  trace.use(holders, at);
  trace.mayBeMissing(holders);
  let value: Value = [];
  for (const holder of holders) value = union(value, propertyOf(trace, holder, name, at, holders.length === 1));
  return value;
}

function propertyOf(trace: Trace, holder: Thing, name: string | undefined, at: Node, isOnly: boolean): Value {
  const key = name ?? ANY_KEY;
  switch (holder.kind) {
    case "primitive":
      return PRIMITIVE;
    case "handle":
    case "dependent":
      return dependentOf(trace, [holder], at, holder);
    case "array":
    case "map":
      return name === "length" ? PRIMITIVE : load(trace, [holder], key);
    case "record":
    case "unknown":
      return load(trace, [holder], key);
    default: {
      const member = memberOf(trace, holder, name, "get");
      if (member && ts.isGetAccessorDeclaration(member)) return callAccessor(trace, member, holder, [], at, isOnly);
      const own = holder.kind === "instance" ? load(trace, [holder], key) : [];
      if (member)
        return union(
          constant(trace, member),
          own.filter(({ kind }) => kind !== "primitive"),
        );
      if (holder.kind === "instance" && name !== undefined && name !== "constructor") return own;
      // The property may be any of the methods, a prototype or a static field.
      const reason = { kind: "shared", at } as const;
      trace.escape([holder], reason);
      return trace.unknown(reason);
    }
  }
}

export function writeProperty(trace: Trace, holders: Value, name: string | undefined, value: Value, at: Node): void {
  trace.use(holders, at);
  trace.mayBeMissing(holders);
  const objects = holders.filter(({ kind }) => kind !== "primitive");
  for (const holder of objects) {
    const setter = holder.kind === "instance" ? memberOf(trace, holder, name, "set") : undefined;
    if (setter) callAccessor(trace, setter, holder, [value], at, objects.length === 1);
    else if (holder.kind === "instance" ? name === undefined : holder.kind !== "record" && !isList(holder))
      trace.escape(holder.definition ? [holder, ...value] : value, { kind: "stored", at });
  }
  store(trace, objects, name ?? ANY_KEY, value, at, true);
}

/** A value that tsarc does not free, and that keeps `owners` alive. */
export function dependentOf(trace: Trace, owners: Value, at: Node, role: unknown = "dependent", isData = false): Value {
  const type = trace.facts.typeOf(ts.isBindingElement(at) ? at.name! : at);
  const needs = type && trace.facts.shapes.isPlainArray(type) ? [] : owners;
  const reason = owners.find((owner) => owner.kind === "dependent" && isForeign(owner))?.reason;
  const description: Thing = { kind: "dependent", isMany: true, isData, reason: reason ?? { kind: "dependent", at } };
  return [trace.make(at, role, description, [[NEEDS, needs]])];
}
