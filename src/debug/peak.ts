// Keeps the ownership graph of the fullest moment: the one with the most bytes, or else the most objects.
import type { Table } from "./graph.ts";
import { type Group, groupsOf, type Status } from "./groups.ts";
import type { Keeper } from "./keepers.ts";
import type { Amount, Timeline } from "./timeline.ts";

/** Reading the graph costs by its size, so each change earns the reading of this many objects. */
const EARNED = 4;
/** A short program can afford every reading. */
const ADVANCE = 50_000;

/** In the middle of a run, a reference from outside the graph is a running function's variable. */
const WHILE_RUNNING: Record<Keeper, Status> = {
  forGood: "leaked",
  reference: "owned",
  collector: "waiting",
  cycle: "waiting",
};

export class PeakWatch {
  groups: Group[] = [];
  amount: Amount = { count: 0, bytes: 0 };
  /** Milliseconds on the timeline. */
  time = 0;
  #credit = ADVANCE;
  readonly #table: Table;
  readonly #timeline: Timeline;

  constructor(table: Table, timeline: Timeline) {
    this.#table = table;
    this.#timeline = timeline;
  }

  /** Call before anything leaves the graph. `isLast` says that there will be no later chance. */
  consider(isLast = false): void {
    this.#credit += EARNED;
    const { now } = this.#timeline.total;
    const gain = now.bytes - this.amount.bytes || now.count - this.amount.count;
    const hasDoubled = now.bytes > 2 * this.amount.bytes || now.count > 2 * this.amount.count;
    if (gain <= 0 || (this.#credit < this.#table.size && !hasDoubled && !isLast)) return;
    this.#credit = Math.max(0, this.#credit - this.#table.size);
    this.groups = groupsOf(this.#table, WHILE_RUNNING);
    this.amount = { ...now };
    this.time = this.#timeline.elapsed;
  }
}
