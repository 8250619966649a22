export class Cell {
  constructor();
  readonly isFreed: boolean;
  read(): number;
  next(): Cell;
  free(): void;
}
export function dispose(value: unknown): void;
export function tidy<T>(body: () => T): T;
export function keep(cell: Cell): Cell;
export function count(): void;
export function mayThrow(): void;
export function coin(): boolean;
export function record(seed: number, program: () => unknown): Promise<void>;
export function some(): number[];
export function pause(): Promise<void>;
