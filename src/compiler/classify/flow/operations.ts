// What reading, storing, calling, iterating and awaiting do to the graph, both for the project's own objects and for
// those of opaque code, which the graph does not show.
import { COUNTED, FOREIGN, LIBRARY, OPAQUE, SOURCES, UNKNOWN } from "./flags.ts";
import { FlowGraph } from "./graph.ts";
import type { Place } from "./place.ts";
import { isEnumerable, type Role, type Shape } from "./shape.ts";
import { appended } from "./lists.ts";

/** A value's place. There is none for a primitive. */
export type Value = Place | undefined;

/** A property's name, or nothing if it is computed. */
export type Key = string | undefined;

export interface CallFlow {
  self?: Value;
  args: Value[];
  /** Arguments whose positions are not known. */
  rest?: Value;
  result?: Value;
}

/** A spread follows this many fields one by one and the rest together, so that solving stays near linear. */
const MAX_COPIED = 40;

export class Operations extends FlowGraph {
  /** What the project throws, and what its promises reject with. */
  readonly thrown = this.place();
  /** For each key, whether something counted is stored under that key in an opaque object. */
  readonly #published = new Map<Key, Place>();

  /** An untyped package may be given anything by its users and its other modules, which may all be compiled. */
  isUntypedPackage = false;

  constructor() {
    super();
    this.onField = (shape, name, place) => this.#addProtocol(shape, name, place);
    this.onRole = (shape, role, place) => this.#addRole(shape, role, place);
  }

  override shape(kind: Shape["kind"], place?: Place): Shape {
    const shape = super.shape(kind, place);
    if (kind === "promise") shape.own(this.thrown);
    return shape;
  }

  /**
   * Makes `result` what opaque code gives out of `base`. A counted value given to that code may come back in any form.
   */
  derive(base: Value, result: Value): void {
    if (result === undefined || base === undefined) return;
    base.derived = appended(base.derived, result);
    base.onBits((bits) => {
      if (bits & OPAQUE) result.add((bits & SOURCES) | (bits & COUNTED ? UNKNOWN : 0));
    });
  }

  /** Lets `value` escape to opaque code, if `base` turns out to be that code's. */
  escapeThrough(base: Value, value: Value): void {
    if (value === undefined || base === undefined) return;
    base.exposed = appended(base.exposed, value);
    let sent = 0;
    base.onBits((bits) => {
      const level = bits & OPAQUE ? bits & SOURCES : 0;
      if (level !== sent) this.escape(value, (sent = level));
    });
  }

  /** As `escapeThrough`, where that code may be a library, which may give its objects to any function in `value`. */
  escapeToLibrary(base: Value, value: Value): void {
    base?.onBits((bits) => bits & OPAQUE && this.escape(value, OPAQUE | LIBRARY));
  }

  /** Gives `value` to opaque code. `level` is the flags of the values that such code gives back. */
  escape(value: Value, level: number): void {
    value?.onShape((shape) => shape.at("escaped").add(level));
  }

  #addRole(shape: Shape, role: Role, place: Place): void {
    if (role === "pairs") shape.at("items").flowTo(this.shape("array", place).at("items"));
    if (role !== "escaped") return;
    // Opaque code can read, overwrite and call every part of an object that has escaped.
    const written = this.place();
    const share = (inner: Place): void => {
      this.escapeThrough(place, inner);
      written.flowTo(inner);
    };
    if (this.isUntypedPackage && shape.kind !== "module") place.onBits((bits) => bits & FOREIGN && place.add(UNKNOWN));
    // A library gives its own objects to callbacks, but stores none in what it is given.
    place.onBits((bits) => written.add(bits & ~LIBRARY));
    shape.eachField(role, (name, field) => !name.startsWith("#") && share(field));
    share(shape.at("items"));
    if (shape.kind !== "module") this.#share(shape, place, written);
    if (shape.kind !== "function") return;
    const given = this.place();
    written.onBits((bits) => given.add(bits & (OPAQUE | FOREIGN)));
    const counting = this.isUntypedPackage ? LIBRARY | FOREIGN : LIBRARY;
    place.onBits((bits) => bits & counting && shape.at("traffic").add(COUNTED));
    given.flowTo(shape.at("self"));
    given.flowTo(shape.parameters.at("written"));
    this.escapeThrough(place, shape.at("result"));
    // A function that is marked as counting its arguments may be lent anything, by a call that the graph does not show.
    shape.at("traffic").onBits((bits) => bits & COUNTED && given.add(UNKNOWN));
  }

  /** Compiled code may get a counted holder back from opaque code, and store anything in it. */
  #share(shape: Shape, escaped: Place, written: Place): void {
    shape.at("contents").onBits((bits) => bits & COUNTED && written.add(UNKNOWN));
    this.escapeThrough(escaped, shape.at("written"));
  }

  /** The engine calls some methods itself. */
  #addProtocol(shape: Shape, name: string, method: Place): void {
    if (shape.kind !== "record" && shape.kind !== "function") return;
    if (name !== "[iterator]" && name !== "[asyncIterator]" && name !== "then") return;
    const self = this.place();
    self.addShape(shape);
    if (name === "then") {
      // `then` is given the engine's own functions, and what it passes to those is GC-owned.
      method.onShape(() => {
        this.escape(self, OPAQUE);
        shape.at("items").add(OPAQUE | FOREIGN);
      });
      return;
    }
    const [iterator, step, settled] = [this.place(), this.place(), this.place()];
    this.call(method, { self, args: [], result: iterator });
    iterator.onShape((each) => each.kind !== "record" && each.at("items").flowTo(shape.at("items")));
    this.derive(iterator, shape.at("items"));
    shape.own(iterator);
    for (const key of ["next", "return", "throw"])
      this.call(this.read(iterator, key), { self: iterator, args: [], result: step });
    this.awaitInto(step, settled);
    this.load(settled, "value", shape.at("items"));
  }

  /** Reads a property into `result`. With `isPrimitive`, opaque code is known to give a primitive for it. */
  load(base: Value, key: Key, result: Value, isPrimitive = false): void {
    if (result === undefined) return;
    if (key === "constructor") base?.onShape((shape) => shape.at("classRead").add(OPAQUE));
    if (key === "prototype") base?.onShape((shape) => shape.at("prototypeRead").add(OPAQUE));
    this.#load(base, key, result, isPrimitive);
  }

  /** As `load`, where all that opaque code gives escapes at once, unless the project has put it there. */
  loadNumber(base: Value, key: Key, result: Value): void {
    this.load(base, key, result, true);
    result?.add(OPAQUE);
    this.#publishedAt(key).flowTo(result);
  }

  /** What `extends` reads, which gives the project no way to change the prototype. */
  loadPrototype(base: Value, instance: Place): void {
    this.#load(base, "prototype", instance, false);
  }

  #load(base: Value, key: Key, result: Place, isPrimitive: boolean): void {
    base?.onShape((shape) => (key === undefined ? shape.at("read") : shape.field(key)).flowTo(result));
    if (isPrimitive) return;
    this.derive(base, result);
    this.#whenOpaque(base, () => this.#publishedAt(key).flowTo(result));
  }

  #publishedAt(key: Key): Place {
    if (!this.#published.has(key)) this.#published.set(key, this.place());
    return this.#published.get(key)!;
  }

  #whenOpaque(base: Value, then: () => void): void {
    let done = false;
    base?.onBits((bits) => {
      if (bits & OPAQUE && !done) then();
      done ||= (bits & OPAQUE) !== 0;
    });
  }

  read(base: Value, key: Key): Value {
    const result = base && this.place();
    this.load(base, key, result);
    return result;
  }

  store(base: Value, key: Key, value: Value): void {
    if (value === undefined) return;
    base?.onShape((shape) => value.flowTo(key === undefined ? shape.at("written") : shape.field(key)));
    this.escapeThrough(base, value);
    if (key !== undefined)
      this.#whenOpaque(base, () => value.onBits((bits) => bits & COUNTED && this.#publishedAt(key).add(UNKNOWN)));
    // The graph does not follow a change of prototype.
    if (key === "__proto__") for (const each of [base, value]) this.escape(each, OPAQUE);
  }

  /** Copies each property, as an object spread does. `made` is the new record in `target`, if that has nothing else. */
  copy(source: Value, target: Value, made?: Shape): void {
    if (target === undefined) return;
    const unseen = this.place();
    source?.onShape((shape) => {
      let copied = 0;
      shape.eachField(unseen, (name, field) => {
        if (!isEnumerable(name)) return;
        if (made === undefined || ++copied < MAX_COPIED) this.store(target, name, field);
        else if (copied > MAX_COPIED) return;
        else if (shape.kind === "record") this.later(() => made.root.merge(shape.root));
        else shape.at("read").flowTo(unseen);
      });
      shape.at("written").flowTo(unseen);
    });
    this.derive(source, unseen);
    this.store(target, undefined, unseen);
  }

  /** The elements, keys and values that a collection has. */
  itemsInto(base: Value, result: Value): void {
    if (result === undefined) return;
    base?.onShape((shape) => {
      shape.at("items").flowTo(result);
      // The array methods also work on records with numbered keys.
      if (shape.kind === "record") shape.at("written").flowTo(result);
    });
    this.derive(base, result);
  }

  addItem(base: Value, value: Value): void {
    if (value === undefined) return;
    base?.onShape((shape) => value.flowTo(shape.at("items")));
    this.escapeThrough(base, value);
  }

  iterateInto(base: Value, result: Value): void {
    if (result === undefined) return;
    base?.onShape((shape) => shape.at(shape.kind === "map" ? "pairs" : "items").flowTo(result));
    this.derive(base, result);
  }

  /** Puts in `result` what is left of `value` once each shape of `kind` is replaced by its items, over and over. */
  #unwrap(value: Value, kind: Shape["kind"], result: Value): void {
    if (value === undefined || result === undefined) return;
    const all = this.place();
    value.flowTo(all);
    all.onShape((shape) => {
      if (shape.kind === kind || (kind === "promise" && shape.kind === "record")) {
        if (shape.kind === kind) shape.at("items").flowTo(all);
        else shape.field("then").onShape(() => all.add(OPAQUE | FOREIGN));
      }
      if (shape.kind !== kind) result.addShape(shape);
    });
    all.onBits(() => result.add(all.flags));
    this.derive(all, result);
  }

  awaitInto(value: Value, result: Value): void {
    this.#unwrap(value, "promise", result);
  }

  /** An array may be flattened to any depth, or not at all. */
  flattenInto(value: Value, result: Value): void {
    if (value === undefined || result === undefined) return;
    value.flowTo(result);
    result.onShape((shape) => shape.kind === "array" && shape.at("items").flowTo(result));
    this.derive(value, result);
  }

  /** Calls the project's own functions among `callee`. */
  callKnown(callee: Value, { self, args, rest, result }: CallFlow): void {
    callee?.onShape((shape) => {
      if (shape.kind !== "function") return;
      self?.flowTo(shape.at("self"));
      args.forEach((each, index) => each?.flowTo(shape.parameters.field(String(index))));
      rest?.flowTo(shape.parameters.at("written"));
      if (result !== undefined) shape.at("result").flowTo(result);
    });
  }

  /** What the call does if `callee` is opaque code, which may keep, call or give back any operand. */
  callUnseen(callee: Value, { self, args, rest, result }: CallFlow): void {
    let started = false;
    callee?.onBits((bits) => {
      if (!(bits & OPAQUE) || started) return;
      started = true;
      const given = [...args, rest];
      const counted = this.place();
      for (const each of [self, ...given]) {
        this.escapeThrough(callee, each);
        each?.feed(counted);
      }
      for (const each of given) each?.onShape((shape) => shape.kind === "function" && shape.at("result").feed(counted));
      this.derive(callee, result);
      callee.onBits((now) => now & LIBRARY && result?.add(UNKNOWN));
      let spread = false;
      counted.onBits((now) => {
        if (!(now & COUNTED) || spread) return;
        spread = true;
        result?.add(UNKNOWN);
        for (const each of given) this.escape(each, OPAQUE | LIBRARY);
      });
      // An inherited method may store its arguments in `this`.
      self?.onShape((shape) => given.forEach((each) => shape.own(each)));
    });
  }

  call(callee: Value, operands: CallFlow): void {
    this.callKnown(callee, operands);
    this.callUnseen(callee, operands);
  }
}
