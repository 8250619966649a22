type AnyHandle = Tile | Port | Lock;

/** Plain memory. */
export class Tile {
  private tile;
  constructor();
  readonly id: number;
  readonly part: Part;
  readonly bytes: Uint8Array;
  twigs(other?: AnyHandle): Twig[];
  next(): Tile;
  self(): Tile;
  mix(other: AnyHandle): Tile;
  split(): [Tile, Tile];
  weigh(others: AnyHandle[]): number;
  pick<T extends AnyHandle>(others: T[]): T;
  absorb(other: AnyHandle): Tile;
  visit(visitor: (turn: number) => AnyHandle): Tile;
  later(): Promise<Tile>;
  isFreed(): boolean;
  free(): void;
  [Symbol.dispose](): void;
}

/** Not plain memory. */
export class Port {
  private port;
  constructor();
  readonly id: number;
  readonly part: Part;
  readonly bytes: Uint8Array;
  twigs(other?: AnyHandle): Twig[];
  next(): Port;
  self(): Port;
  mix(other: AnyHandle): Port;
  split(): [Port, Port];
  weigh(others: AnyHandle[]): number;
  pick<T extends AnyHandle>(others: T[]): T;
  absorb(other: AnyHandle): Port;
  visit(visitor: (turn: number) => AnyHandle): Port;
  later(): Promise<Port>;
  isFreed(): boolean;
  free(): void;
  [Symbol.dispose](): void;
}

/** Its notes cannot tell that it is freed, nor free it once it is collected. */
export class Lock {
  private lock;
  constructor();
  readonly id: number;
  readonly part: Part;
  readonly bytes: Uint8Array;
  twigs(other?: AnyHandle): Twig[];
  next(): Lock;
  self(): Lock;
  mix(other: AnyHandle): Lock;
  split(): [Lock, Lock];
  weigh(others: AnyHandle[]): number;
  pick<T extends AnyHandle>(others: T[]): T;
  absorb(other: AnyHandle): Lock;
  visit(visitor: (turn: number) => AnyHandle): Lock;
  later(): Promise<Lock>;
  isFreed(): boolean;
  free(): void;
  [Symbol.dispose](): void;
}

/** Valid while its owner lives. */
export class Part {
  private constructor();
  private owner;
  readonly id: number;
}

/** Valid while the owner that it names lives. */
export class Twig {
  private constructor();
  private owner;
  readonly id: number;
  readonly children: Twig[];
  next(): Twig;
  self(): Twig;
}

/** Throws at the chosen step, and once the program has run for too long. */
export function tick(): number;
export function flip(): boolean;
export function see(...values: (string | number | boolean | null | undefined)[]): number;
/** Counts from 1 in each run, and never throws. */
export function serial(): number;
/** Waits for the next run. */
export function cue(): Promise<void>;
export function dispose(handles: AnyHandle[] | Record<string, AnyHandle>): void;
/** Frees what `body` makes, except for its result. */
export function tidy<T extends AnyHandle | void>(body: () => T): T;
