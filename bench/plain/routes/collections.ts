// General helpers, which the matrices and the plain data both pass through.
export class Heap<T> {
  private readonly items: T[] = [];
  private readonly costOf: (item: T) => number;

  constructor(costOf: (item: T) => number) {
    this.costOf = costOf;
  }

  get size(): number {
    return this.items.length;
  }

  put(item: T): void {
    const { items, costOf } = this;
    let index = items.push(item) - 1;
    for (let parent = (index - 1) >> 1; index > 0 && costOf(items[parent]) > costOf(item); parent = (index - 1) >> 1) {
      items[index] = items[parent];
      index = parent;
    }
    items[index] = item;
  }

  take(): T {
    const { items, costOf } = this;
    const first = items[0];
    const last = items.pop()!;
    let index = 0;
    for (let child = 1; child < items.length; child = 2 * index + 1) {
      if (child + 1 < items.length && costOf(items[child + 1]) < costOf(items[child])) child++;
      if (costOf(items[child]) >= costOf(last)) break;
      items[index] = items[child];
      index = child;
    }
    if (items.length > 0) items[index] = last;
    return first;
  }
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`There is no ${what}.`);
  return value;
}
