// Tests that tell a library's objects by their members, which minifiers leave alone.
import type { Handle } from "../define.ts";

export type Test = (value: Handle) => boolean;

/** Passes an object, other than an array, that has all these members. It reads none, so it runs no getter. */
export function has(...names: PropertyKey[]): Test {
  return (value) => {
    if (Array.isArray(value)) return false;
    for (let index = 0; index < names.length; index++) if (!(names[index] in value)) return false;
    return true;
  };
}

export function either(...tests: Test[]): Test {
  return (value) => tests.some((test) => test(value));
}

/** Also passes the class whose instances pass `test`, for the notes on its constructor and static members. */
export function orItsClass(test: Test): Test {
  return (value) => test(typeof value === "function" ? (value.prototype ?? value) : value);
}

/** Whether it is an array or a record, and of no class. */
export function isPlain(value: object): boolean {
  return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
}
