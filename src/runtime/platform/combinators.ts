// The promise combinators, step for step as the language defines them, so that jobs run in the same order. The
// engine's own give no way to count the array that they make before a consumer sees it.
import { addEdge } from "../core/edges.ts";
import { type Frame, put } from "../core/frame.ts";
import { watchJob } from "../core/gc-owned.ts";
import { createBare, Flag, type Header } from "../core/header.ts";
import { adopt } from "../core/holders.ts";
import type { Callable } from "../core/marks.ts";
import { drop, retainValue } from "../core/release.ts";
import { callOther } from "../protocols/calls.ts";
import { consume, handled, rejection, thrown } from "../protocols/exceptions.ts";
import { iterateInto } from "../protocols/iteration.ts";
import { deliver, escapeIfThenable, finish, promiseHeader, withResolvers } from "../protocols/promises.ts";

type Mode = "all" | "allSettled" | "any" | "race";

/** `Promise.all`, `allSettled`, `any` or `race`. It owns its sources until it settles. */
export function promiseCombine(
  frame: Frame,
  slot: number,
  fn: Callable,
  Class: PromiseConstructor,
  sources: Iterable<unknown>,
): unknown {
  if (Class !== Promise) return callOther(frame, slot, fn, Class, [sources]);
  const mode = fn.name as Mode;
  const header = promiseHeader();
  const held = createBare(Flag.BOX);
  const job = watchJob({ slots: [held], done: false });
  const promise = new Class((resolve, reject) => {
    const results: unknown[] = [];
    let remaining = 1;
    const conclude = (
      how: (value: unknown) => void,
      value: unknown,
      count: (value: unknown) => Header | undefined,
    ): void => {
      if (job.done) return;
      finish(job, header, value, count(value));
      how(value);
    };
    const countDown = (): void => {
      if (--remaining > 0 || mode === "race") return;
      if (mode !== "any") conclude(resolve, results, () => adopt(results, mode === "all" ? 1 : 2));
      else conclude(reject, new AggregateError(results, "All promises were rejected"), adoptAggregate);
    };
    const note = (index: number, result: unknown): void => {
      results[index] = result;
      countDown();
    };
    try {
      for (const source of iterateInto(held, sources) as Iterable<unknown>) {
        const reference = retainValue(source);
        addEdge(held, reference);
        escapeIfThenable(source, reference);
        consume(source, reference);
        const index = results.push(undefined) - 1;
        remaining++;
        Class.resolve(source).then(
          (value) => {
            if (mode === "any" || mode === "race") conclude(resolve, value, retainValue);
            else note(index, mode === "all" ? value : { status: "fulfilled", value });
          },
          (reason: unknown) => {
            handled(reason);
            if (mode === "all" || mode === "race") conclude(reject, reason, () => retainValue(thrown(reason)));
            else note(index, mode === "any" ? reason : { status: "rejected", reason });
          },
        );
      }
      countDown();
    } catch (error) {
      conclude(reject, error, rejection);
    }
  });
  return deliver(frame, slot, promise, header);
}

function adoptAggregate(error: unknown): Header | undefined {
  const errors = adopt((error as AggregateError).errors);
  const header = adopt(error);
  drop(errors);
  thrown(error);
  return header;
}

export function promiseWithResolvers(frame: Frame, slot: number, _: unknown, Class: PromiseConstructor): unknown {
  const header = promiseHeader();
  const result = withResolvers(header, Class.withResolvers());
  put(frame, slot, adopt(result));
  drop(header);
  return result;
}
