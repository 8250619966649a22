// @tsarc manual
import { autorelease, retain } from "tsarc";
import { Item, type Ref } from "./objects.ts";

export function newItem(): Item {
  return new Item();
}
export function pooled(): Item {
  return autorelease(new Item());
}
/** Its result is not the pool's newest entry, so the caller cannot take it back. */
export function buried(): Item {
  const item = autorelease(new Item());
  autorelease(new Item());
  return item;
}
export function postpone(item: Ref): void {
  autorelease(retain(item));
}
export function ignore(source: () => Item): void {
  source();
}
