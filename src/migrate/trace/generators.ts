// Traces a generator that a `for…of` calls on the spot. The loop's body runs at each `yield`, as a callback would.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { contains, isAsync } from "../../compiler/syntax.ts";
import { CONTENT, type Heap, PRIMITIVE, type Thing, type Value } from "./heap.ts";
import { catchJumps, guarded, inTurn } from "./paths.ts";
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

/** A loop that may take its values from a generator. */
export class Consumer {
  /** Whether the loop's source was such a generator, so that its passes have been traced. */
  hasRun = false;
  readonly #trace: Trace;
  readonly #loop: ts.ForOfStatement;
  readonly #pass: (element: Value) => void;
  readonly #exits = new Map<Target, Exit>();
  /** Holds the latest value, as tsarc does until the generator resumes, or with `await` until the next one comes. */
  #latest: Thing | undefined;

  constructor(trace: Trace, loop: ts.ForOfStatement, pass: (element: Value) => void) {
    this.#trace = trace;
    this.#loop = loop;
    this.#pass = pass;
  }

  accepts(generator: Node): boolean {
    return isAsync(generator) === (this.#loop.awaitModifier !== undefined) && isRegular(generator);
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
    this.#replaceLatest(value);
    const { length } = trace.temporaries;
    trace.temporaries.push([generator.thing]);
    inTurn(trace, at, 1, () => {
      trace.frame = generator.caller!;
      const jumps = catchJumps(trace, () => this.#pass(value));
      trace.frame = generator;
      for (const [target, heap] of jumps) this.#close(target, heap);
    });
    trace.temporaries.length = length;
    if (!this.#loop.awaitModifier) this.#replaceLatest(PRIMITIVE);
  }

  /** A path that leaves the loop goes through the generator's `finally` blocks first, and past its `catch` blocks. */
  #close(target: Target, heap: Heap): void {
    if (!this.#exits.has(target)) this.#exits.set(target, { isExit: true });
    this.#trace.send(this.#exits.get(target)!, heap);
  }

  #replaceLatest(value: Value): void {
    const trace = this.#trace;
    if (this.#loop.awaitModifier) trace.wait();
    trace.hold(trace.heap.field(this.#latest!, CONTENT) ?? [], this.#loop);
    trace.heap.setField(this.#latest!, CONTENT, value);
  }
}
