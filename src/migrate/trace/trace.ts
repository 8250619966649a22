// Follows one function, and the calls that it makes, on a model of its objects. A free is redundant in a trace if
// the object is one that the trace saw made, and nothing holds it by the time that anything could tell. Until then,
// it may add only a few objects to the peak.
import type { Node } from "typescript/ast";
import type { Facts } from "../facts.ts";
import type { Reason } from "../reasons.ts";
import { Activation } from "./frame.ts";
import {
  CONTENT,
  type Entry,
  FEW,
  Heap,
  isList,
  isModelled,
  type Key,
  NEEDS,
  originOf,
  type Thing,
  unite,
  type Value,
} from "./heap.ts";
import type { Tasks } from "./promises.ts";

/** A `tidy` that is running. */
export interface FreeingScope {
  site: Node;
  /** The name of the package whose objects it frees. */
  library: string;
  /** What was there before it started. */
  before: Heap;
}

/** Where a jump goes: to the end of a statement, or out of the function. A `return` goes by its operand, if it has one. A path that stays apart to the end of its block goes by its heap. */
export type Target = Node | "return" | "throw" | Exit | Heap;

/** Stands for a jump out of a loop, while the loop's generator is being closed. */
export interface Exit {
  isExit: true;
}

/** Which freed objects some code could tell from live ones, without being given them. */
export type Sight = (thing: Thing) => boolean;

export const SEES_NOTHING: Sight = () => false;
/** Freeing what is more than memory may give up a name, a lock or a place in its owner. */
export const SEES_EFFECTS: Sight = ({ handle }) => !handle?.note.plain;
const SEES_ALL: Sight = () => true;

export class Trace {
  readonly facts: Facts;
  heap: Heap = new Heap();
  frame: Activation;
  /** The paths that have jumped, and have not arrived yet. */
  jumps: Map<Target, Heap> = new Map();
  /** How many `try` statements are open. Outside them a throw ends the trace, and needs no path. */
  handlers = 0;
  /** How many of those would catch a throw from here. */
  catches = 0;
  /** The work done so far, in nodes visited. */
  steps = 0;
  depth = 0;
  /** The values of the expressions that are being evaluated. */
  readonly temporaries: Value[] = [];
  /** The temporaries that tsarc cannot tell to be plain memory. */
  readonly lasting: WeakSet<Value> = new WeakSet();
  readonly scopes: FreeingScope[] = [];
  tasks: Tasks | undefined;
  /** Code outside the trace has run, or has got hold of one of its objects. */
  isOpen = false;
  /** How many times a free has met an object. */
  frees = 0;

  /** The frees that ran. */
  readonly reached: Set<Node> = new Set();
  /** The frees that are not redundant. */
  readonly kept: Map<Node, Reason> = new Map();
  /** The functions and classes that may run where the trace does not follow them, with the place where it lost them. */
  readonly lost: Map<Node, Node> = new Map();

  readonly watchedFrees: { site: Node; thing: Thing; watchers: readonly Node[] }[] = [];
  /** The calls after which some path still needs each thing. */
  readonly #neededAt = new Map<Thing, readonly Node[]>();

  /** Until a freed object is overdue or crowded, nothing that holds one matters. */
  #isAnyLate = false;

  constructor(facts: Facts, code: Node) {
    this.facts = facts;
    this.frame = new Activation(code);
  }

  keep(sites: Iterable<Node>, reason: Reason): void {
    for (const site of sites) if (!this.kept.has(site)) this.kept.set(site, reason);
  }

  make(place: object, role: unknown, description: Thing, fields?: Iterable<[Key, Value]>): Thing {
    const thing = this.frame.thingAt(place, role, description);
    this.heap.add(thing, fields);
    return thing;
  }

  unknown(reason: Reason): Value {
    return [this.frame.thingAt(reason.at ?? this, reason.kind, { kind: "unknown", isMany: true, reason })];
  }

  /** Why the trace cannot know all who refer to `thing`, if it cannot. */
  doubt(thing: Thing): Reason | undefined {
    return thing.kind === "unknown" ? thing.reason : this.heap.entry(thing).escape;
  }

  /** Something owns `value` up to here, so tsarc has not freed what it leads to. */
  hold(value: Value, at: Node): void {
    if (!this.#isAnyLate || !value.some(isModelled)) return;
    const { heap } = this;
    const held = [...heap.reach(value)];
    for (const thing of held) this.keep(heap.entry(thing).overdue, { kind: "held", at });
    const crowded = held.filter((thing) => heap.entry(thing).isCrowded);
    if (crowded.length === 0) return;
    // A variable or a property holds one object, however many its thing stands for.
    const fields = held.flatMap((thing) => [...heap.entry(thing).fields]);
    const listed = heap.reach(fields.flatMap(([key, all]) => (typeof key === "symbol" && key !== CONTENT ? all : [])));
    if (crowded.length > FEW || crowded.some((thing) => thing.isMany && listed.has(thing)))
      for (const thing of crowded) this.keep(heap.entry(thing).freedBy, { kind: "crowded", at });
  }

  /** A library has made `value`. The peak rises by the freed objects that are still held, or by the new ones if fewer. */
  allocate(value: Value): void {
    const { heap } = this;
    const newest = [...heap.reach(value)].filter(({ kind }) => kind === "handle");
    if (newest.length === 0) return;
    const freed: [Thing, ReadonlySet<Thing>][] = [];
    for (const [thing, { older, isCrowded }] of heap.entries) if (older && !isCrowded) freed.push([thing, older]);
    if (freed.length === 0) return;
    const handles = [...heap.entries.keys()].filter(({ kind }) => kind === "handle");
    const areMany = (things: Value): boolean => things.length > FEW || things.some(({ isMany }) => isMany);
    let alive: Set<Thing> | undefined;
    for (const [thing, older] of freed) {
      const newer = handles.filter((each) => !older.has(each) && !older.has(originOf(each)));
      if (!areMany(newer)) continue;
      alive ??= this.alive();
      if (areMany(newer.filter((each) => alive!.has(each) || newest.includes(each))))
        this.#markLate(thing, { isCrowded: true });
    }
  }

  /** The program's code starts, and may not be done when its call returns. */
  startTask(): void {
    for (let { tasks } = this; tasks; tasks = tasks.outer) tasks.hasStarted = true;
  }

  /** The program changes or frees `thing`. */
  change(thing: Thing): void {
    for (let { tasks } = this; tasks; tasks = tasks.outer) tasks.changed.add(thing);
  }

  /** The program looks at `value` itself, or with `isDeep` at all that is in it. */
  use(value: Value, at: Node, isDeep = false): void {
    if (!value.some(isModelled)) return;
    const { heap } = this;
    const used = isDeep
      ? heap.reach(value)
      : [...value, ...heap.reach(value.flatMap((thing) => (isList(thing) ? [] : (heap.field(thing, NEEDS) ?? []))))];
    for (const thing of used) this.keep(heap.entry(thing).freedBy, { kind: "used", at });
    // A call that borrows an array may fill it with numbers.
    for (const thing of isDeep ? used : []) if (!heap.targets(thing).some(isModelled)) heap.forgetLength(thing);
    if (!isDeep) this.hold(value, at);
    this.mention(value);
  }

  /** Code that stays needs `value` here, so tsarc keeps it through the calls that lead here, on any path. */
  mention(value: Value): void {
    const [only, ...others] = value.filter(isModelled);
    const { watchers } = this.heap.entry(only);
    if (watchers.length === 0 || others.length > 0 || only.isMany) return;
    this.#neededAt.set(only, unite(this.#neededAt.get(only) ?? [], watchers));
    this.heap.update(only, { watchers: [] });
  }

  /** Runs a call that stays. Whatever it finds in its `operands` lived until it started, with or without its free. */
  whileHeld<T>(operands: Value, call: () => T): T {
    const watched = [...this.heap.reach(operands)]
      .map((thing) => ({ thing, watchers: this.heap.entry(thing).watchers }))
      .filter(({ watchers }) => watchers.length > 0);
    for (const { thing } of watched) this.heap.update(thing, { watchers: [] });
    const result = call();
    for (const { thing, watchers } of watched)
      this.heap.update(thing, { watchers: unite(watchers, this.heap.entry(thing).watchers) });
    return result;
  }

  /** Keeps the frees without which an object would go before a call that may count it. The trace must have ended. */
  keepWatched(): void {
    for (const { site, thing, watchers } of this.watchedFrees) {
      const at = watchers.find((watcher) => !this.#neededAt.get(thing)?.includes(watcher));
      if (at) this.keep([site], { kind: "watched", at });
    }
  }

  /** Code outside the trace may refer to `value` from now on. */
  escape(value: Value, reason: Reason): void {
    for (const thing of this.heap.reach(value.filter(isModelled))) {
      if (thing.definition && !this.lost.has(thing.definition)) this.lost.set(thing.definition, reason.at!);
      this.isOpen ||= isModelled(thing) && this.heap.entries.has(thing);
      this.#outlives(thing, reason);
      if (!this.heap.entry(thing).escape) this.heap.update(thing, { escape: reason });
    }
  }

  /** Records that something runs which may throw. The frees of what it `sees` cannot move past it. */
  pass(sees: Sight = SEES_ALL): void {
    this.wait((thing) => sees(thing) || this.#mayAct(thing));
    if (this.handlers > 0) this.send("throw", this.heap.copy());
  }

  /** Records that the program looks into `value`, which throws if that is null or undefined. */
  mayBeMissing(value: Value): void {
    if (this.catches > 0 && !value.every(isModelled)) this.send("throw", this.heap.copy());
  }

  /** As `pass`, where nothing can throw. */
  wait(sees: Sight = SEES_ALL): void {
    for (const [thing, { freedBy, overdue }] of this.heap.entries) {
      if (freedBy.length > overdue.length && sees(thing)) this.#markLate(thing, { overdue: unite(overdue, freedBy) });
    }
  }

  #markLate(thing: Thing, change: Partial<Entry>): void {
    this.#isAnyLate = true;
    this.heap.update(thing, change);
  }

  /** Whether freeing the thing may do anything at all, as closing a file or telling a listener does. */
  #mayAct(thing: Thing): boolean {
    const { plain, bytes } = thing.handle!.note;
    return !plain && (!bytes || [...this.heap.reach([thing])].some(({ definition }) => definition));
  }

  /**
   * Records that code which the trace cannot follow runs, and is given `values`. With `isKnown`, only the platform's
   * code and the functions among `values` run.
   */
  runUnknown(values: Value, at: Node, isKnown = false): Value {
    const isBlind =
      isKnown &&
      [...this.heap.reach(values)].every(
        ({ definition }) => !definition || !this.facts.definitions.mayMeasure(definition),
      );
    this.isOpen = true;
    this.escape(values, { kind: "given", at });
    for (const { site } of this.scopes) this.keep([site], { kind: "leftovers", at });
    for (const [thing, { watchers }] of isBlind ? [] : this.heap.entries) {
      if (thing.handle?.note.plain) this.heap.update(thing, { watchers: unite(watchers, [at]) });
    }
    this.pass();
    return this.unknown({ kind: "opaqueResult", at });
  }

  /** Whether `scope` would free `thing`, unless it were the result. */
  isFreedBy(scope: FreeingScope, thing: Thing): boolean {
    const { handle } = thing;
    const isNew = !scope.before.entries.has(thing) && !this.heap.entry(thing).isExempt;
    return isNew && handle?.notes.name === scope.library && handle.note.plain === true;
  }

  send(target: Target, heap: Heap): void {
    const waiting = this.jumps.get(target);
    if (waiting) waiting.join(heap);
    else if (!heap.isUnreached) this.jumps.set(target, heap);
  }

  /** What the frames and their temporaries lead to. */
  alive(): Set<Thing> {
    const roots = this.frame.stack.map(({ thing }) => thing);
    for (const value of this.temporaries) for (const thing of value) roots.push(thing);
    return this.heap.reach(roots);
  }

  /** Forgets what nothing leads to, so that a path on which it was freed does not blur one on which it lives. */
  sweep(): void {
    const { heap } = this;
    const alive = this.alive();
    const all = [...heap.entries.keys()].filter((thing) => !alive.has(thing));
    let garbage = all;
    this.steps += alive.size / 8;
    // Counting frees what no other garbage refers to, round after round. Cycles hold the rest.
    for (let size = Infinity; garbage.length < size;) {
      size = garbage.length;
      const referred = new Set(garbage.flatMap((thing) => heap.targets(thing)));
      garbage = garbage.filter((thing) => referred.has(thing));
    }
    for (const thing of garbage) this.#outlives(thing, { kind: "cycle" });
    for (const thing of all) heap.entries.delete(thing);
  }

  /** Records that tsarc may not have freed `thing` when the trace is done with it. */
  #outlives(thing: Thing, reason: Reason): void {
    this.keep(this.heap.entry(thing).freedBy, reason);
    for (const scope of this.scopes) if (this.isFreedBy(scope, thing)) this.keep([scope.site], reason);
  }
}
