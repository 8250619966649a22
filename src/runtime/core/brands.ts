// An object may inherit from `Map.prototype`, or be a Proxy of a Map, and still make the Map's own methods throw.

function accepts(prototype: { has(key: unknown): boolean }, value: object): boolean {
  try {
    prototype.has.call(value, undefined);
    return true;
  } catch {
    return false;
  }
}

export function isMap(value: unknown): value is Map<unknown, unknown> {
  return value instanceof Map && accepts(Map.prototype, value);
}

export function isSet(value: unknown): value is Set<unknown> {
  return value instanceof Set && accepts(Set.prototype, value);
}
