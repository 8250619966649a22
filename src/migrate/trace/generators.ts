// Traces a generator that is read where it is called. A loop's body runs at each `yield`, as a callback would.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { contains, isAsync } from "../../compiler/syntax.ts";
import { type Call, traceCall } from "./calls.ts";
import { ANY_KEY, CONTENT, type Heap, PRIMITIVE, type Thing, type Value } from "./heap.ts";
import { arrive, catchJumps, guarded, inTurn } from "./paths.ts";
import { store } from "./places.ts";
import type { Exit, Target, Trace } from "./trace.ts";

/** Whether the generator only stops for a value of its own, and always ends when it is closed. */
function isRegular(generator: Node): boolean {
  const divertsExit = (node: Node): boolean =>
    ts.isYieldExpression(node) || ts.isReturnStatement(node) || ts.isBreakOrContinueStatement(node);
  return !contains(
    (generator as ts.FunctionDeclaration).body!,
    (node) =>
      (ts.isYieldExpression(node) && node.asteriskToken !== undefined) ||
      (ts.isTryStatement(node) && node.finallyBlock !== undefined && contains(node.finallyBlock, divertsExit)),
  );
}

/** Whether the call's result is spread, or goes straight into names with no defaults. */
export function isUnpacked({ parent, flags }: Call): boolean {
  if (flags & ts.NodeFlags.OptionalChain) return false;
  const pattern = ts.isVariableDeclaration(parent) ? parent.name : parent;
  const isName = ({ name, initializer }: ts.BindingElement): boolean =>
    !initializer && (!name || ts.isIdentifier(name));
  return ts.isSpreadElement(parent) || (ts.isArrayBindingPattern(pattern) && pattern.elements.every(isName));
}

/** Traces such a call. If it is a generator's, this gives an array of what it yields. */
export function collect(trace: Trace, call: Call): Value {
  const list = [trace.make(call, "yields", { kind: "array" }, [[ANY_KEY, PRIMITIVE]])];
  trace.temporaries.push(list);
  const consumer = new Consumer(trace, call, (element) => {
    store(trace, list, ANY_KEY, element, call);
    // A pattern closes the generator once it has enough.
    if (!ts.isSpreadElement(call.parent)) trace.send(call, trace.heap.copy());
  });
  const result = traceCall(trace, call, consumer);
  arrive(trace, call);
  return consumer.hasRun ? list : result;
}

/** A loop that may take its values from a generator. */
export class Consumer {
  /** Whether the loop's source was such a generator, so that its passes have been traced. */
  hasRun = false;
  readonly awaits: boolean;
  readonly #trace: Trace;
  readonly #loop: Node;
  readonly #pass: (element: Value) => void;
  readonly #exits = new Map<Target, Exit>();
  /** Holds the latest value, as tsarc does until the generator resumes. */
  #latest: Thing | undefined;

  constructor(trace: Trace, loop: Node, pass: (element: Value) => void) {
    this.#trace = trace;
    this.#loop = loop;
    this.awaits = ts.isForOfStatement(loop) && loop.awaitModifier !== undefined;
    this.#pass = pass;
  }

  accepts(generator: Node): boolean {
    return isAsync(generator) === this.awaits && isRegular(generator);
  }

  /** Traces the whole loop. `generate` runs the generator's body. */
  run(generate: () => void): void {
    const trace = this.#trace;
    this.hasRun = true;
    this.#latest = trace.make(this.#loop, "latest", { kind: "variable" }, [[CONTENT, PRIMITIVE]]);
    trace.temporaries.push([this.#latest]);
    const jumps = catchJumps(trace, () => guarded(trace, generate, () => this.#replaceLatest(PRIMITIVE)));
    const targets = new Map<Target, Target>([...this.#exits].map(([target, exit]) => [exit, target]));
    for (const [target, heap] of jumps) trace.send(targets.get(target) ?? target, heap);
  }

  /** The generator, whose frame is the current one, yields `value` at `at`. */
  take(value: Value, at: Node): void {
    const trace = this.#trace;
    const generator = trace.frame;
    if (this.awaits) trace.wait();
    this.#replaceLatest(value);
    const { length } = trace.temporaries;
    trace.temporaries.push([generator.thing]);
    inTurn(trace, at, 1, () => {
      trace.frame = generator.caller!;
      const jumps = catchJumps(trace, () => this.#pass(value));
      trace.frame = generator;
      const normal = trace.heap;
      for (const [target, heap] of jumps) {
        trace.heap = heap;
        if (this.awaits) this.#resume();
        this.#close(target, heap);
      }
      trace.heap = normal;
    });
    trace.temporaries.length = length;
    this.#resume();
  }

  #resume(): void {
    this.#replaceLatest(PRIMITIVE);
    if (this.awaits) this.#trace.wait();
  }

  /** A path that leaves the loop goes through the generator's `finally` blocks first, and past its `catch` blocks. */
  #close(target: Target, heap: Heap): void {
    if (!this.#exits.has(target)) this.#exits.set(target, { isExit: true });
    this.#trace.send(this.#exits.get(target)!, heap);
  }

  #replaceLatest(value: Value): void {
    const trace = this.#trace;
    trace.hold(trace.heap.field(this.#latest!, CONTENT) ?? [], this.#loop);
    trace.heap.setField(this.#latest!, CONTENT, value);
  }
}
