/** Keeps the most recently used entries. */
export class Lru<K, V> {
  #entries = new Map<K, V>();
  misses = 0;
  constructor(readonly capacity: number) {}

  get(key: K, compute: (key: K) => V): V {
    let value = this.#entries.get(key);
    if (value === undefined) {
      this.misses++;
      value = compute(key);
    }
    this.#entries.delete(key);
    this.#entries.set(key, value);
    if (this.#entries.size > this.capacity) this.#entries.delete(this.#entries.keys().next().value!);
    return value;
  }
}
