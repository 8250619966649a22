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
export const TYPED =
  "Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float16Array Float32Array Float64Array BigInt64Array BigUint64Array";
const KEYED = "Map ReadonlyMap Set ReadonlySet";
const ITERATORS = "Iterator IteratorObject Generator AsyncIterator AsyncGenerator";

/** A callback that is given each element, its index and the collection, with an optional `this`. */
const EACH = "this[] > 0(0); this > 0(2); 1 > 0(this)";
const ADDS = "args > this[]";
const ELEMENT = "this[] > result";
const COPY = "array: this[] > result[]";
const PAIRS = "iterator: this[] > pair[]; pair > result[]; this > result#";
const FROM = "0* > 1(0); 2 > 1(this); 1() > result[]; unless callback 1: 0* > result[]";
const LAZY = "iterator: this > result#; 0 > result#";

export const collections: Record<string, MemberNote> = {
  ...each("Array", "push", { via: "push", flow: ADDS }),
  ...each("Array", "unshift", { via: "unshift", flow: ADDS }),
  ...each("Array", "pop shift", { via: "remove", flow: ELEMENT }),
  ...each("Array", "splice", { via: "splice", flow: `${COPY}; 2+ > this[]` }),
  ...each("Array", "reverse copyWithin", { via: "mutate", flow: "this > result" }),
  ...each("Array", "fill", { via: "mutate", flow: "0 > this[]; this > result" }),
  ...each("Array", "sort", { via: "mutate", args: [visits], flow: "this[] > 0(*); this > result" }),
  ...each(ARRAYS, "at", { result: "borrowed", flow: ELEMENT }),
  ...each(ARRAYS, "indexOf lastIndexOf includes join toString toLocaleString", {}),
  ...each(ARRAYS, "slice toReversed", { result: "fresh", flow: COPY }),
  ...each(ARRAYS, "toSpliced with", { result: "fresh", flow: `${COPY}; 1+ > result[]` }),
  ...each(ARRAYS, "concat", { result: "fresh", flow: `${COPY}; args~ > result[]` }),
  ...each(ARRAYS, "flat", { result: "fresh", flow: "array: this~ > result[]" }),
  ...each(ARRAYS, "map", { result: "fresh", args: [calls({ indexAt: 1 })], flow: `array: ${EACH}; 0() > result[]` }),
  ...each(ARRAYS, "flatMap", {
    result: "fresh",
    args: [calls({ indexAt: 1 })],
    flow: `array: ${EACH}; 0()~ > result[]`,
  }),
  ...each(ARRAYS, "filter", { result: "fresh", args: [selects], flow: `${COPY}; ${EACH}` }),
  ...each(ARRAYS, "toSorted", { result: "fresh", args: [selects], flow: `${COPY}; this[] > 0(*)` }),
  ...each(ARRAYS, "find findLast", { result: "borrowed", args: [selects], flow: `${ELEMENT}; ${EACH}` }),
  ...each(`${ARRAYS} ${TYPED}`, "reduce reduceRight", {
    result: "borrowed",
    args: [calls({ result: "latest", indexAt: 2 })],
    flow: "1 > result; 0() > result; without 1: this[] > result; result > 0(0); this[] > 0(1); this > 0(3)",
  }),
  ...each(`${ARRAYS} ${TYPED}`, "some every findIndex findLastIndex", { args: [visits], flow: EACH }),
  ...each(ARRAYS, "forEach", { args: [calls({ result: "ignored", indexAt: 1 })], flow: EACH }),
  ...each(`${ARRAYS} ${KEYED}`, "keys values [iterator]", {
    via: "iteratorOf",
    flow: "iterator: this[] > result[]; this > result#",
  }),
  ...each(`${ARRAYS} ${KEYED}`, "entries", { via: "iteratorOf", flow: PAIRS }),
  ...each("Map ReadonlyMap", "[iterator]", { via: "iteratorOf", flow: PAIRS }),
  ...each("Array", "constructor", { result: "fresh", flow: "array: args > result[]" }),
  ...each("", "Array", { result: "fresh", flow: "array: args > result[]" }),
  ...each("ArrayConstructor", "of", { result: "fresh", flow: "array: args > result[]" }),
  ...each("ArrayConstructor", "from", {
    result: "fresh",
    args: [iterated, calls({})],
    flow: `array: ${FROM}; 0{} > 1(0); unless callback 1: 0[] > result[]`,
  }),
  ...each("ArrayConstructor", "fromAsync", {
    via: "fromAsync",
    flow: "promise: 0*! > 1(0); 2 > 1(this); 1()! > pair[]; 0*! > pair[]; pair > result[]",
  }),
  ...each("ArrayConstructor", "isArray", {}),

  // A typed array may be a view of a library object's memory. These calls are done with it when they return.
  ...each(`${TYPED} DataView Buffer BufferConstructor ArrayBuffer ArrayBufferConstructor`, "*", {}),
  ...each(TYPED, "forEach map filter find findLast toSorted", { args: [visits], flow: "this > 0(2); 1 > 0(this)" }),
  ...each(TYPED, "sort", { result: "borrowed", args: [visits], flow: "this > result; 0() > 0()" }),
  ...each(`${TYPED} Buffer`, "fill reverse copyWithin valueOf swap16 swap32 swap64", {
    result: "borrowed",
    flow: "this > result",
  }),
  ...each(`${TYPED} Buffer`, "subarray values keys entries [iterator]", { result: "view" }),
  // A Buffer is a Uint8Array too, and its slice is no copy.
  ...each("Buffer Uint8Array", "slice", { result: "view" }),
  ...each(`${TYPED} DataView Buffer`, "buffer", { result: "view" }),
  ...each(`${TYPED} DataView ImageData`, "constructor", { viewOf: 0 }),
  ...each("BufferConstructor", "from", { viewOf: 0 }),
  ...each(TYPED.replaceAll("Array", "ArrayConstructor"), "from", { args: [iterated, visits], flow: "0* > 1(0)" }),

  ...each(TYPED.replaceAll("Array", "ArrayConstructor"), "of", {}),

  ...each("Map", "constructor", { result: "fresh", args: [iterated], flow: "map: 0*[] > result[]" }),
  ...each("Set", "constructor", { result: "fresh", args: [iterated], flow: "set: 0* > result[]" }),
  ...each("Map Set", "set add", { via: "insert", flow: `${ADDS}; this > result` }),
  ...each("Map Set", "delete", { via: "discard", flow: "" }),
  ...each("Map Set", "clear", { via: "clear", flow: "" }),
  ...each("Map WeakMap", "getOrInsert", { via: "upsert", flow: `${ADDS}; ${ELEMENT}` }),
  ...each("Map WeakMap", "getOrInsertComputed", {
    via: "upsert",
    flow: `0 > this[]; 0 > 1(0); 1() > this[]; ${ELEMENT}`,
  }),
  ...each("Map ReadonlyMap WeakMap", "get", { result: "borrowed", flow: ELEMENT }),
  ...each(`${KEYED} WeakMap WeakSet`, "has", {}),
  ...each(KEYED, "forEach", { args: [visits], flow: `${EACH}; this[] > 0(1)` }),
  ...each("Set ReadonlySet", "union intersection difference symmetricDifference", {
    result: "fresh",
    flow: "set: this[] > result[]; 0[] > result[]",
  }),
  ...each("Set ReadonlySet", "isSubsetOf isSupersetOf isDisjointFrom", {}),
  ...each("MapConstructor", "groupBy", {
    result: "freshNested",
    args: [iterated, calls({ args: "held" })],
    flow: "map: 0* > 1(0); 0* > pair[]; pair > result[]; 1() > result[]",
  }),
  ...each("ObjectConstructor", "groupBy", {
    result: "freshNested",
    args: [iterated, calls({ args: "held" })],
    flow: "record: 0* > 1(0); 0* > pair[]; pair > result{}",
  }),
  ...each("WeakMap", "constructor", { via: "weakMapNew", flow: "weakMap: 0*[] > result[]" }),
  ...each("WeakMap", "set delete", { via: "weakInsert", flow: "1 > this[]; this > result" }),
  ...each("WeakSet", "constructor add delete", {}),
  ...each("FinalizationRegistry", "register unregister", { args: ["borrowed", "collected"] }),

  ...each("ObjectConstructor", "values", { result: "fresh", args: [enumerated], flow: "array: 0{} > result[]" }),
  ...each("ObjectConstructor", "entries", {
    result: "freshNested",
    args: [enumerated],
    flow: "array: 0{} > pair[]; pair > result[]",
  }),
  ...each("ObjectConstructor", "fromEntries", { result: "fresh", args: [iterated], flow: "record: 0*[] > result{}" }),
  ...each("ObjectConstructor", "create", {
    result: "fresh",
    args: ["keptByResult", "keptByResult"],
    flow: "record: 0 > result; 0 > result#; 1 > result#; 1{}.value > result{}; 1{}.get() > result{}; given 1: result{} > 1{}.set(0)",
  }),
  ...each("ObjectConstructor", "assign", {
    via: "changeProperties",
    args: ["borrowed"],
    rest: enumerated,
    flow: "1+ >> 0; 0 > result",
  }),
  ...each("ObjectConstructor Reflect", "defineProperty", {
    via: "changeProperties",
    flow: "2.value > 0{1}; 2.get() > 0{1}; 0{1} > 2.set(0); 0 > 2.get(this); 0 > 2.set(this); 2 > 0#; 0 > result",
  }),
  ...each("ObjectConstructor", "defineProperties", { via: "changeProperties" }),
  ...each("Reflect", "set", { via: "changeProperties", flow: "2 > 0{1}" }),
  ...each("Reflect", "deleteProperty", { via: "changeProperties", flow: "" }),
  ...each("ObjectConstructor Reflect", "freeze seal preventExtensions getPrototypeOf", {
    result: "borrowed",
    flow: "0 > result",
  }),
  ...each("ObjectConstructor Reflect", "setPrototypeOf", { result: "borrowed", args: ["borrowed", "collected"] }),
  ...each("ObjectConstructor Reflect", "getOwnPropertyDescriptor", { via: "describe" }),
  ...each("ObjectConstructor", "getOwnPropertyDescriptors", { via: "describe" }),
  ...each("ObjectConstructor Reflect", "keys ownKeys getOwnPropertyNames getOwnPropertySymbols", {
    result: "fresh",
    flow: "array:",
  }),
  ...each("ObjectConstructor Reflect", "has hasOwn is isFrozen isSealed isExtensible", {}),
  ...each("Reflect", "get", { via: "reflectGet", flow: "0{1} > result" }),
  ...each("Object", "hasOwnProperty isPrototypeOf propertyIsEnumerable toString toLocaleString", {}),
  ...each("Object", "valueOf", { result: "borrowed", flow: "this > result" }),
  ...each("", "Object", { result: "borrowed", flow: "0 > result" }),

  ...each(
    "Iterable AsyncIterable IterableIterator AsyncIterableIterator IteratorObject Generator AsyncGenerator",
    "[iterator] [asyncIterator]",
    { via: "iteratorOf", flow: "iterator: this* > result[]; this > result#; this > result" },
  ),
  ...each(ITERATORS, "next return", {
    via: "step",
    flow: "step: 0 > this.[sent]; 0 > result.value; this[] > result.value",
  }),
  ...each(ITERATORS, "throw", { via: "step", flow: "step: 0 > thrown; this[] > result.value" }),
  ...each("IteratorObject", "map", { via: "iteratorHelper", flow: `${LAZY}; this* > 0(0); 0() > result[]` }),
  ...each("IteratorObject", "flatMap", { via: "iteratorHelper", flow: `${LAZY}; this* > 0(0); 0()* > result[]` }),
  ...each("IteratorObject", "filter take drop", {
    via: "iteratorHelper",
    flow: `${LAZY}; this* > 0(0); this* > result[]`,
  }),
  ...each("IteratorObject", "reduce", {
    via: "iteratorHelper",
    flow: "1 > result; 0() > result; without 1: this* > result; result > 0(0); this* > 0(1)",
  }),
  ...each("IteratorObject", "toArray", { via: "iteratorHelper", flow: "array: this* > result[]" }),
  ...each("IteratorObject", "forEach some every find", { via: "iteratorHelper", flow: "this* > 0(0); this* > result" }),
  ...each("IteratorObject AsyncIteratorObject", "[dispose] [asyncDispose]", {}),
  ...each("IteratorConstructor", "from", {
    via: "iteratorHelper",
    flow: `${LAZY}; 0* > result[]; 0.next().value > result[]`,
  }),
};
