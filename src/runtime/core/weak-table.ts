// The list of what must be cleared when a value dies.
import { extraOf, type Header, type WeakEntry } from "./header.ts";

/** One place in a doubly linked weak table. */
export class Entry implements WeakEntry {
  previous: WeakEntry | undefined = undefined;
  next: WeakEntry | undefined = undefined;
  target: Header | undefined = undefined;
  readonly zero: () => void;
  readonly key: PropertyKey | undefined;

  constructor(zero: () => void, key?: PropertyKey) {
    this.zero = zero;
    this.key = key;
  }

  link(target: Header): void {
    const extra = extraOf(target);
    this.target = target;
    this.next = extra.weak;
    if (this.next !== undefined) this.next.previous = this;
    extra.weak = this;
  }

  unlink(): void {
    const { target, previous, next } = this;
    if (target === undefined) return;
    if (previous !== undefined) previous.next = next;
    else target.extra!.weak = next;
    if (next !== undefined) next.previous = previous;
    this.target = this.previous = this.next = undefined;
  }

  clear(): void {
    this.unlink();
    this.zero();
  }
}
