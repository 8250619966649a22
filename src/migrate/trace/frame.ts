// One call of a function, by one chain of calls from the traced function.
import type { Node } from "typescript/ast";
import type { Consumer } from "./generators.ts";
import type { Thing } from "./heap.ts";

export class Activation {
  readonly code: Node;
  readonly caller: Activation | undefined;
  readonly call: Node | undefined;
  /** This frame, then its caller, and so on. */
  readonly stack: readonly Activation[];
  /** The thing whose fields are the variables in scope. */
  readonly thing: Thing = { kind: "frame" };
  /** Whether `call` names this function itself, and is not a call of other code that calls it back. */
  isDirect = false;
  /** The loop that takes what this function yields. */
  consumer: Consumer | undefined;
  /** The operands of the call. */
  met: ReadonlySet<Thing> = new Set();
  readonly #callees = new Map<Node, Map<Node, Activation>>();
  readonly #things = new Map<object, Map<unknown, Thing>>();

  constructor(code: Node, caller?: Activation, call?: Node) {
    this.call = call;
    this.code = code;
    this.caller = caller;
    this.stack = [this, ...(caller?.stack ?? [])];
  }

  callee(call: Node, code: Node): Activation {
    return lookUp(this.#callees, call, code, () => new Activation(code, this, call));
  }

  /** The same thing each time that this frame passes `place`, so that a loop has only so many. */
  thingAt(place: object, role: unknown, description: Thing): Thing {
    return lookUp(this.#things, place, role, () => description);
  }
}

function lookUp<A, B, T>(table: Map<A, Map<B, T>>, first: A, second: B, make: () => T): T {
  let row = table.get(first);
  if (!row) table.set(first, (row = new Map<B, T>()));
  if (!row.has(second)) row.set(second, make());
  return row.get(second)!;
}
