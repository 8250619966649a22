// Declarations that every program is analysed with. TypeScript gives the values of an interface or a class as `any`,
// where they could not be counted. The file's name makes it a part of the standard library.

/** Nothing, for a type whose properties are not known, which keeps the language's own declaration. */
type Known<T> = T extends unknown ? ([keyof T] extends [never] ? never : unknown) : never;
type Values<T> = T extends unknown ? Required<T>[keyof T] : never;

declare global {
  // These are tried before the language's own, so its first overload is repeated to keep its place.
  interface ObjectConstructor {
    values<T>(source: { [key: string]: T } | ArrayLike<T>): T[];
    values<T extends object>(source: T & Known<T>): Values<T>[];
    entries<T>(source: { [key: string]: T } | ArrayLike<T>): [string, T][];
    entries<T extends object>(source: T & Known<T>): [string, Values<T>][];
  }
}

export type {};
