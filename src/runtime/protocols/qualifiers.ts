// Ownership qualifiers. They are plain aliases to TypeScript; the compiler reads them from the annotation.

/** Owns its value. This is the default, so write it only for the fields of a manual file. */
export type Strong<T> = T;
/** Does not own its value, and reads `undefined` once the value has started to die. */
export type Weak<T> = T | undefined;
/** Does not own its value, and is not cleared. */
export type Unretained<T> = T;
/** Each value stored in it goes to the innermost autorelease pool. For locals and parameters. */
export type Autoreleasing<T> = T;
/** Owns `value.copy()` in place of each value stored in it. For fields. */
export type Copy<T> = T;

/** An out-parameter. A store to `value` autoreleases. */
export interface Out<T> {
  value: Autoreleasing<T | undefined>;
}

/** Passes a variable as an out-parameter. Compiled code writes it back after the call; manual code reads `value`. */
export function out<T>(variable?: T): Out<T> {
  return { value: variable };
}
