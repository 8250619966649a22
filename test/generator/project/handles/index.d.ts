/** Plain memory. */
export class Tile {
  private tile;
  constructor();
  readonly id: number;
  readonly part: Part;
  readonly bytes: Uint8Array;
  next(): Tile;
  self(): Tile;
  mix(other: Tile | Port): Tile;
  split(): [Tile, Tile];
  weigh(others: (Tile | Port)[]): number;
  pick<T extends Tile | Port>(others: T[]): T;
  absorb(other: Tile | Port): Tile;
  visit(visitor: (turn: number) => Tile | Port): Tile;
  later(): Promise<Tile>;
  free(): void;
}

/** Not plain memory. */
export class Port {
  private port;
  constructor();
  readonly id: number;
  readonly part: Part;
  readonly bytes: Uint8Array;
  next(): Port;
  self(): Port;
  mix(other: Tile | Port): Port;
  split(): [Port, Port];
  weigh(others: (Tile | Port)[]): number;
  pick<T extends Tile | Port>(others: T[]): T;
  absorb(other: Tile | Port): Port;
  visit(visitor: (turn: number) => Tile | Port): Port;
  later(): Promise<Port>;
  free(): void;
}

/** Valid while its owner lives. */
export class Part {
  private constructor();
  private owner;
  readonly id: number;
}

/** Throws at the chosen step, and once the program has run for too long. */
export function tick(): number;
export function flip(): boolean;
export function see(...values: (string | number | boolean | null | undefined)[]): number;
/** Counts from 1 in each run, and never throws. */
export function serial(): number;
/** Waits for the next run. */
export function cue(): Promise<void>;
