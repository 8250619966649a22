// @tsarc manual
// A root class that announces its own death, and functions that print trace lines.
import { writeSync } from "node:fs";
import { Managed, autorelease } from "tsarc";
import type { Copying, MutableCopying } from "tsarc";

/** Writes at once: a worker's `console` waits for the main thread. */
export function mark(line: string): void {
  writeSync(1, `${line}\n`);
}

export function nameOf(object: Probe | undefined): string {
  return object?.label ?? "nil";
}

export class Probe extends Managed implements Copying, MutableCopying {
  readonly label: string;

  constructor(label = "unnamed") {
    super();
    this.label = label;
  }

  /** Not owned: already autoreleased. */
  static named(label: string): Probe {
    return autorelease(new this(label));
  }

  copy(): Probe {
    return new Probe(`${this.label}-copy`);
  }

  mutableCopy(): Probe {
    return new Probe(`${this.label}-mutableCopy`);
  }

  dealloc(): void {
    mark(`dealloc ${this.label}`);
  }
}
