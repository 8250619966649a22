// Patterns whose source runs code as it is read, or whose defaults could change it.
import { addEdge } from "../core/edges.ts";
import type { Frame } from "../core/frame.ts";
import { createBare, Flag, type Header, isObject } from "../core/header.ts";
import { adopt } from "../core/holders.ts";
import { each, isSimple } from "./iteration.ts";
import { mayBeProxy, read } from "./reads.ts";

/** An array or object pattern, followed by the nested pattern, if any, for each thing that it reads in turn. */
export type Pattern = ["array" | "object", ...(Pattern | 0)[]];

/**
 * A stand-in for `source`, for the engine to destructure. All that is read from it lasts as long as `frame[slot]`.
 * With `quiet`, the pattern itself runs no code.
 */
export function destructure(frame: Frame, slot: number, source: unknown, shape: Pattern, quiet?: boolean): unknown {
  if (quiet && shape.length === 1 && shape[0] === "array" && isSimple(source)) return source;
  return standIn((frame[slot] = createBare(Flag.BOX)), source, shape);
}

/** As `destructure`, for an object pattern whose source may have been made by code that the compiler did not see. */
export function destructureOpaque(frame: Frame, slot: number, source: unknown): unknown {
  return mayBeProxy(source) ? source : destructure(frame, slot, source, ["object"]);
}

function standIn(keeper: Header, source: unknown, shape: Pattern | 0 | undefined): unknown {
  if (!shape || !isObject(source)) return source;
  let position = 0;
  const nested = (value: unknown): unknown => standIn(keeper, value, shape[++position] as Pattern | 0 | undefined);
  if (shape[0] === "array") {
    if (shape.length === 1) return each(keeper, source);
    return {
      [Symbol.iterator]: (): Iterator<unknown> => {
        const iterator = each(keeper, source)[Symbol.iterator]();
        const next = (): IteratorResult<unknown> => {
          const step = iterator.next();
          return step.done ? step : { done: false, value: nested(step.value) };
        };
        return { next, return: (): IteratorResult<unknown> => iterator.return?.() ?? { done: true, value: undefined } };
      },
    };
  }
  return new Proxy(
    {},
    {
      ownKeys: () => Reflect.ownKeys(source),
      getOwnPropertyDescriptor: (_, key) => {
        const property = Reflect.getOwnPropertyDescriptor(source, key);
        return property && { ...property, configurable: true };
      },
      get: (_, key) => {
        const frame: Frame = [undefined, undefined];
        const value = read(frame, 1, source, key);
        addEdge(keeper, frame[1]);
        return nested(value);
      },
    },
  );
}

/** The target of a destructuring assignment: the engine sets `value`, and `store` does the counted store. */
export function target(store: (value: unknown) => void): { value: unknown } {
  return Object.defineProperty({ value: undefined }, "value", { set: store });
}

/** A rest binding, or any other holder that the engine has just made. */
export function fresh<T>(frame: Frame, slot: number, value: T): T {
  frame[slot] = adopt(value);
  return value;
}
