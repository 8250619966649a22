// Compiled functions that other code calls back: their arguments are kept alive, and their results claimed.
import type { CallbackNote } from "../../notes/define.ts";
import { addEdge, setEdgeAt } from "../core/edges.ts";
import { type Frame, take } from "../core/frame.ts";
import { createBare, Flag, type Header } from "../core/header.ts";
import { borrows } from "../core/marks.ts";
import { dropAll, retainValue } from "../core/release.ts";
import { call } from "./calls.ts";

/** Makes the call, and leaves a reference to its result in `frame[1]`. It may add what must last for it to `frame`. */
export type Invoke = (frame: Frame, receiver: unknown, args: unknown[]) => unknown;

/**
 * Wraps `fn`. What the note says is held becomes an edge of `keeper`. With `lends`, nothing can release the arguments
 * while it runs.
 */
export function wrapCallback(fn: unknown, note: CallbackNote, keeper: Header, lends = false, invoke?: Invoke): unknown {
  if (typeof fn !== "function") return fn;
  const retains = note.args === "held" || (note.args !== "owned" && !lends);
  let latest: Header | undefined;
  return borrows(function (this: unknown, ...args: unknown[]): unknown {
    const frame: Frame = [undefined, undefined];
    try {
      // The callback may remove its arguments from whatever holds them.
      for (let index = 0; retains && index < args.length; index++) {
        const header = retainValue(args[index]);
        if (note.args === "held") addEdge(keeper, header);
        else if (header !== undefined) frame.push(header);
      }
      const result = invoke === undefined ? call(frame, 1, fn, this, args) : invoke(frame, this, args);
      if (note.result === "ignored" || keeper.count === 0) return result;
      if (note.result !== "latest") addEdge(keeper, take(frame, 1));
      else {
        if (latest === undefined) addEdge(keeper, (latest = createBare(Flag.BOX)));
        setEdgeAt(latest, 0, take(frame, 1));
      }
      return result;
    } finally {
      dropAll(frame);
    }
  });
}
