// The edges of `break`, `continue`, `return` and `throw`.
import type { Step } from "../ir/graph.ts";
import type { Builder } from "./builder.ts";

/** A statement that a jump can leave or land at. */
export interface Enclosing {
  labels?: string[];
  kind: "loop" | "switch" | "label" | "finally" | "cleanup";
  /** The steps that jump to the statement's end, or for a `finally` into it. */
  breaks: Step[];
  continues: Step[];
  /** For a `finally`: the jumps that go on once it has run. */
  onward: Map<string, () => void>;
}

export class Jumps {
  readonly #builder: Builder;
  readonly #enclosing: Enclosing[] = [];
  readonly #throwing: Step[][] = [];

  constructor(builder: Builder) {
    this.#builder = builder;
  }

  inside<T>(kind: Enclosing["kind"], labels: string[] | undefined, lower: (enclosing: Enclosing) => T): [T, Enclosing] {
    const enclosing: Enclosing = { kind, labels, breaks: [], continues: [], onward: new Map() };
    this.#enclosing.push(enclosing);
    const result = lower(enclosing);
    this.#enclosing.pop();
    return [result, enclosing];
  }

  /** Whether code that can throw or jump runs between a `return` here and the function's end. */
  get returnIsDelayed(): boolean {
    return this.#enclosing.some(({ kind }) => kind === "finally" || kind === "cleanup");
  }

  jump(kind: "break" | "continue" | "return", label?: string): void {
    const { ends } = this.#builder;
    this.#builder.ends = [];
    for (const enclosing of this.#enclosing.toReversed()) {
      if (enclosing.kind === "finally") {
        enclosing.breaks.push(...ends);
        enclosing.onward.set(`${kind} ${label}`, () => this.jump(kind, label));
        return;
      }
      const matches =
        label !== undefined
          ? enclosing.labels?.includes(label)
          : enclosing.kind === "loop" || (kind === "break" && enclosing.kind === "switch");
      if (kind !== "return" && matches)
        return void (kind === "break" ? enclosing.breaks : enclosing.continues).push(...ends);
    }
  }

  /** Lowers a region whose throws are handled in this unit, and returns every step in it. */
  catching<T>(lower: () => T): [T, Step[]] {
    this.#throwing.push([]);
    this.#builder.join();
    const result = lower();
    return [result, this.#throwing.pop()!];
  }

  mayThrow(step: Step): void {
    this.#throwing.at(-1)?.push(step);
  }

  /** Starts a handler. Control reaches it from the present ends, and by a throw from each of `throwing`. */
  handler(throwing: readonly Step[]): void {
    const handler = this.#builder.join();
    for (const step of throwing) step.handler = handler;
    this.#builder.link(throwing, handler);
  }
}
