// State that is kept once per thread, so that two installed copies of tsarc act as one.

/** The first copy's `initial`. The number in the key changes whenever the layout of any such state does. */
export function shared<T>(name: string, initial: T): T {
  const key = Symbol.for(`tsarc.3.${name}`);
  if (!(key in globalThis)) Object.defineProperty(globalThis, key, { value: initial });
  return (globalThis as unknown as Record<symbol, T>)[key];
}
