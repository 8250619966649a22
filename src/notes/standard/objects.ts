// Where the language keeps the functions that its notes describe, so that the runtime can mark them.
import { TYPED } from "./collections.ts";

/** A name under which notes list members, an object that has them, and which of its keys to look at, if not all. */
type Home = [owner: string, object: object, keys?: string[]];

const GLOBALS = `Object Array Map Set WeakMap WeakSet Promise String Number Boolean BigInt DataView ${TYPED} Error TypeError
  RangeError SyntaxError EvalError ReferenceError URIError AggregateError isNaN isFinite parseInt parseFloat setTimeout
  setInterval setImmediate queueMicrotask requestAnimationFrame requestIdleCallback clearTimeout clearInterval
  clearImmediate cancelAnimationFrame cancelIdleCallback structuredClone createImageBitmap postMessage`;

export function platformObjects(): Home[] {
  const above = (value: object): object => Object.getPrototypeOf(value) as object;
  const { Iterator, Buffer, process } = globalThis as {
    Iterator?: { prototype: object };
    Buffer?: object;
    process?: { getBuiltinModule?(name: string): unknown };
  };
  const arrayIterator = above([].values());
  const helper = (arrayIterator as { take?: unknown }).take && above([].values().take(0));
  const asyncGenerator = above(async function* () {}.prototype as object);
  const classes = {
    Object,
    Array,
    Map,
    Set,
    WeakMap,
    WeakSet,
    Promise,
    Function,
    String,
    Number,
    Error,
    ArrayBuffer,
    DataView,
  };
  const homes: [string, unknown, string[]?][] = [
    ["", globalThis, GLOBALS.split(/\s+/)],
    ...Object.entries(classes).flatMap(([name, Class]): Home[] => [
      [name, Class.prototype],
      [`${name}Constructor`, Class],
    ]),
    // All typed arrays share their methods.
    ["Uint8Array", above(Uint8Array.prototype)],
    ["Uint8ArrayConstructor", above(Uint8Array)],
    ["BufferConstructor", Buffer],
    ["Reflect", Reflect],
    ["JSON", JSON],
    ["Math", Math],
    ["Console", console],
    ["Process", process, ["nextTick"]],
    ["util/types", process?.getBuiltinModule?.("util/types")],
    ["Generator", above(function* () {}.prototype as object)],
    ["AsyncGenerator", asyncGenerator],
    ["AsyncGenerator", above(asyncGenerator)],
    ["IteratorObject", above(arrayIterator)],
    ["IteratorConstructor", Iterator],
    ...[arrayIterator, above(new Map().values()), above(new Set().values()), helper].map((each): [string, unknown] => [
      "Iterator",
      each,
    ]),
  ];
  return homes.filter((home): home is Home => home[1] !== undefined);
}
