export class Thing {
  constructor(size: number);
  size: number;
  free(): void;
  [Symbol.dispose](): void;
}
/** Twelve subclasses, each with a shape of its own. */
export function makeOther(shape: number): Thing;
/** Prints the nanoseconds per operation of `body`, which performs `count` of them, and checks that it freed `frees` each. */
export function time(name: string, frees: number, body: (count: number) => void): void;
export function live(): number;
