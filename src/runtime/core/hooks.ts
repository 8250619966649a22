// What the lower layers need to know of libraries. The layer that reads notes fills this in.
import type { Header } from "./header.ts";
import type { Mark } from "./marks.ts";
import { shared } from "./shared.ts";

export interface Hooks {
  /** Marks `fn`, a member of `receiver` that has no mark yet, if notes describe it. */
  method: (fn: unknown, receiver: unknown, key: unknown) => Mark | undefined;
  /** As `method`, for a class. */
  base: (Class: unknown) => Mark | undefined;
  /** A reference to `value`, which has just been read from `holder[key]` and has no header, if notes say to count it. */
  read: (value: object, holder: unknown, key: unknown) => Header | undefined;
  /** A reference to a value that foreign code gave and that has no header, if the collector can be left to free it. */
  welcome: (value: object) => Header | undefined;
  /**
   * A reference to `instance`, which `new` has made from an unmarked class, if that class turns out to be a library's.
   */
  made: (instance: object, Class: unknown) => Header | undefined;
  /** New handles for the elements of `source` and a reference to them, if iterating `source` itself would free it. */
  elements: (source: object) => [object[], Header | undefined] | undefined;
}

const nothing = (): undefined => undefined;

export const hooks: Hooks = shared<Hooks>("hooks", {
  method: nothing,
  base: nothing,
  read: nothing,
  welcome: nothing,
  made: nothing,
  elements: nothing,
});
