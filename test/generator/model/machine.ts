// The ownership rules of the design, as a machine that shares no code with the runtime.
import type { Expected } from "../program.ts";

/** An object, a variable, a closure or a record. */
export class Counted {
  count = 1;
  /** In the order of declaration. */
  readonly strong = new Map<string, Counted | undefined>();
  weak?: Counted;
  /** Only objects have one. */
  name?: number;
  special = false;
}

export type Value = Counted | undefined;

export function alive(value: Value): Value {
  return value?.count ? value : undefined;
}

/** A jump in flight. It owns its value. */
export class Jump extends Error {
  readonly kind: "break" | "continue" | "return" | "throw";
  readonly value: Value;

  constructor(kind: Jump["kind"], value?: Value) {
    super(kind);
    this.kind = kind;
    this.value = value;
  }
}

export class Machine {
  readonly log: string[] = [];
  readonly #objects: Counted[] = [];
  readonly #pools: Value[][] = [[]];
  /** The references of each open scope and full expression. */
  readonly #extents: Value[][] = [];

  create(special = false): Counted {
    const object = new Counted();
    object.name = this.#objects.push(object);
    for (const field of ["first", "second", "copied"]) object.strong.set(field, undefined);
    object.special = special;
    if (special) object.strong.set("third", this.create());
    return object;
  }

  retain(value: Value): Value {
    if (value) value.count++;
    return value;
  }

  release(value: Value): void {
    if (!value || --value.count > 0) return;
    if (value.special) this.log.push(`special ${value.name}`);
    if (value.name) this.log.push(`dealloc ${value.name} sees ${alive(value.weak)?.name ?? 0}`);
    for (const owned of [...value.strong.values()].reverse()) this.release(owned);
  }

  store(holder: Counted, key: string, value: Value): void {
    const old = holder.strong.get(key);
    holder.strong.set(key, this.retain(value));
    this.release(old);
  }

  /** Runs a scope or a full expression, then releases what it held, newest first. */
  extent<T>(run: () => T): T {
    this.#extents.push([]);
    try {
      return run();
    } finally {
      for (const value of this.#extents.pop()!.reverse()) this.release(value);
    }
  }

  /** Gives one reference to the innermost extent. */
  hold<T extends Value>(value: T): T {
    this.#extents.at(-1)!.push(value);
    return value;
  }

  autorelease(value: Value): void {
    this.#pools.at(-1)!.push(value);
  }

  pool(run: () => void): void {
    this.#pools.push([]);
    try {
      run();
    } finally {
      this.#drain();
    }
  }

  #drain(): void {
    for (const value of this.#pools.pop()!.reverse()) this.release(value);
  }

  /** The task ends: the outermost pool drains, and what is left is in a cycle or hangs from one. */
  finish(): Expected {
    this.#drain();
    const collected = this.#objects
      .filter(alive)
      .flatMap(({ name, special }) => [...(special ? [`special ${name}`] : []), `dealloc ${name}`]);
    return { ordered: this.log, collected };
  }
}
