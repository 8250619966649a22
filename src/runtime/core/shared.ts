// State that is kept once per thread, so that two installed copies of tsarc act as one.

/** Returns the `initial` of the copy that asked first. Change the key's number when any such state's layout changes. */
export function shared<T>(name: string, initial: T): T {
  const key = Symbol.for(`tsarc.5.${name}`);
  // A getter, because test runners dismantle the values that they find on the global object when a test file ends.
  if (!(key in globalThis)) Object.defineProperty(globalThis, key, { get: () => initial });
  return (globalThis as unknown as Record<symbol, T>)[key];
}
