import { Managed } from "tsarc";
import { Port, see, type Part } from "handles";

/** Its port is freed with it, so the library notices an early, repeated or missing deallocation. */
export class H extends Managed {
  readonly #port = new Port();

  get id(): number {
    return this.#port.id;
  }
  get part(): Part {
    return this.#port.part;
  }
  get bytes(): Uint8Array {
    return this.#port.bytes;
  }
  next(): H {
    see("next", this.id);
    return new H();
  }
  self(): H {
    return this;
  }
  mix(other: H): H {
    see("mix", this.id, other.id);
    return new H();
  }
  split(): [H, H] {
    return [this.next(), new H()];
  }
  absorb(other: H): H {
    return other.mix(this);
  }
  visit(visitor: (turn: number) => H): H {
    return visitor(0).mix(visitor(1)).mix(this);
  }
  async later(): Promise<H> {
    await undefined;
    return this.next();
  }
  dealloc(): void {
    // A constructor that throws deallocates an object whose fields are missing.
    if (#port in this) void this.#port.id;
  }
}

export function make(): H {
  return new H();
}
