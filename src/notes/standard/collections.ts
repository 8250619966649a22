// Notes for the language's arrays, Maps, Sets, records and iterators.
import type { ArgumentNote, CallbackNote, MemberNote } from "../define.ts";

/** The same note under each of `names`, on each of `owners`. An empty owner stands for a global function. */
export function each(owners: string, names: string, note: MemberNote): Record<string, MemberNote> {
  const keys = owners
    .split(" ")
    .flatMap((owner) => names.split(" ").map((name) => (owner === "" ? name : `${owner}.${name}`)));
  return Object.fromEntries(keys.map((key) => [key, note]));
}

const calls = (callback: CallbackNote): ArgumentNote => ({ callback });
const visits = calls({ result: "ignored" });
/** The call may give back an element that its callback has since removed. */
const selects = calls({ args: "held", result: "ignored" });
const iterated: ArgumentNote = { iterated: true };
const enumerated: ArgumentNote = { enumerated: true };

const ARRAYS = "Array ReadonlyArray";
const TYPED =
  "Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float16Array Float32Array Float64Array BigInt64Array BigUint64Array";
const KEYED = "Map ReadonlyMap Set ReadonlySet";
const ITERATORS = "Iterator IteratorObject Generator AsyncIterator AsyncGenerator";

export const collections: Record<string, MemberNote> = {
  ...each("Array", "push", { via: "push" }),
  ...each("Array", "unshift", { via: "unshift" }),
  ...each("Array", "pop shift", { via: "remove" }),
  ...each("Array", "splice", { via: "splice" }),
  ...each("Array", "reverse fill copyWithin", { via: "mutate" }),
  ...each("Array", "sort", { via: "mutate", args: [visits] }),
  ...each(ARRAYS, "at", { result: "borrowed" }),
  ...each(ARRAYS, "indexOf lastIndexOf includes join toString toLocaleString", {}),
  ...each(ARRAYS, "slice concat flat toReversed toSpliced with", { result: "fresh" }),
  ...each(ARRAYS, "map flatMap", { result: "fresh", args: [calls({ indexAt: 1 })] }),
  ...each(ARRAYS, "filter toSorted", { result: "fresh", args: [selects] }),
  ...each(ARRAYS, "find findLast", { result: "borrowed", args: [selects] }),
  ...each(`${ARRAYS} ${TYPED}`, "reduce reduceRight", {
    result: "borrowed",
    args: [calls({ result: "latest", indexAt: 2 })],
  }),
  ...each(`${ARRAYS} ${TYPED}`, "some every findIndex findLastIndex", { args: [visits] }),
  ...each(ARRAYS, "forEach", { args: [calls({ result: "ignored", indexAt: 1 })] }),
  ...each(TYPED, "forEach map filter find findLast sort toSorted", { args: [visits] }),
  ...each(TYPED.replaceAll("Array", "ArrayConstructor"), "from", { args: [iterated, visits] }),
  ...each(`${ARRAYS} ${KEYED}`, "keys values entries [iterator]", { via: "iteratorOf", receiver: "keptByResult" }),
  ...each("Array", "constructor", { result: "fresh" }),
  ...each("", "Array", { result: "fresh" }),
  ...each("ArrayConstructor", "of", { result: "fresh" }),
  ...each("ArrayConstructor", "from", { result: "fresh", args: [iterated, calls({})] }),
  ...each("ArrayConstructor", "fromAsync", { via: "fromAsync" }),
  ...each("ArrayConstructor", "isArray", {}),

  ...each("Map Set", "constructor", { result: "fresh", args: [iterated] }),
  ...each("Map Set", "set add", { via: "insert" }),
  ...each("Map Set", "delete", { via: "discard" }),
  ...each("Map Set", "clear", { via: "clear" }),
  ...each("Map WeakMap", "getOrInsert getOrInsertComputed", { via: "upsert" }),
  ...each("Map ReadonlyMap WeakMap", "get", { result: "borrowed" }),
  ...each(`${KEYED} WeakMap WeakSet`, "has", {}),
  ...each(KEYED, "forEach", { args: [visits] }),
  ...each("Set ReadonlySet", "union intersection difference symmetricDifference", { result: "fresh" }),
  ...each("Set ReadonlySet", "isSubsetOf isSupersetOf isDisjointFrom", {}),
  ...each("MapConstructor ObjectConstructor", "groupBy", {
    result: "freshNested",
    args: [iterated, calls({ args: "held" })],
  }),
  ...each("WeakMap", "constructor", { via: "weakMapNew" }),
  ...each("WeakMap", "set delete", { via: "weakInsert" }),
  ...each("WeakSet", "constructor add delete", {}),
  ...each("FinalizationRegistry", "register unregister", { args: ["borrowed", "collected"] }),
  ...each("WeakRef", "constructor", {
    refuse: "A WeakRef does not know when its target is freed. Use the Weak<T> qualifier, or weak(x).",
  }),

  ...each("ObjectConstructor", "values", { result: "fresh", args: [enumerated] }),
  ...each("ObjectConstructor", "entries", { result: "freshNested", args: [enumerated] }),
  ...each("ObjectConstructor", "fromEntries", { result: "fresh", args: [iterated] }),
  ...each("ObjectConstructor", "create", { result: "fresh", args: ["keptByResult", "keptByResult"] }),
  ...each("ObjectConstructor", "assign", { via: "changeProperties", args: ["borrowed"], rest: enumerated }),
  ...each("ObjectConstructor Reflect", "defineProperty defineProperties set deleteProperty", {
    via: "changeProperties",
  }),
  ...each("ObjectConstructor Reflect", "freeze seal preventExtensions getPrototypeOf", { result: "borrowed" }),
  ...each("ObjectConstructor Reflect", "setPrototypeOf", { result: "borrowed", args: ["borrowed", "collected"] }),
  ...each("ObjectConstructor Reflect", "getOwnPropertyDescriptor", { result: "fresh" }),
  ...each("ObjectConstructor", "getOwnPropertyDescriptors", { result: "freshNested" }),
  ...each(
    "ObjectConstructor Reflect",
    "keys ownKeys has hasOwn is isFrozen isSealed isExtensible getOwnPropertyNames getOwnPropertySymbols",
    {},
  ),
  ...each("Reflect", "get", { via: "reflectGet" }),
  ...each("Object", "hasOwnProperty isPrototypeOf propertyIsEnumerable toString toLocaleString", {}),
  ...each("ProxyConstructor", "constructor revocable", {
    refuse: "A Proxy hides what its target holds. Keep counted values outside it, or pass bridge(x).",
  }),

  ...each(
    "Iterable AsyncIterable IterableIterator AsyncIterableIterator IteratorObject Generator AsyncGenerator",
    "[iterator] [asyncIterator]",
    { via: "iteratorOf" },
  ),
  ...each(ITERATORS, "next return throw", { via: "step" }),
  ...each("IteratorObject", "map filter flatMap", {
    via: "iteratorHelper",
    receiver: "keptByResult",
    args: ["keptByResult"],
  }),
  ...each("IteratorObject", "take drop", { via: "iteratorHelper", receiver: "keptByResult" }),
  ...each("IteratorObject", "reduce toArray forEach some every find", { via: "iteratorHelper" }),
  ...each("IteratorConstructor", "from", { via: "iteratorHelper", args: ["keptByResult"] }),
};
