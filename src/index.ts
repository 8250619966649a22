// The names that users see. Importing this loads the runtime alone.
export { assertCompiled } from "./guard.ts";
export { defineNotes, type Notes } from "./notes/define.ts";
export { AutoreleasePool, autoreleasepool } from "./runtime/protocols/autoreleasepool.ts";
export {
  autorelease,
  bridge,
  bridgeRetained,
  bridgeTransfer,
  copy,
  type Copying,
  Managed,
  mutableCopy,
  type MutableCopying,
  release,
  retain,
  retainCount,
  setStrong,
} from "./runtime/protocols/managed.ts";
export {
  type Autoreleasing,
  type Copy,
  type Out,
  out,
  type Strong,
  type Unretained,
  type Weak,
} from "./runtime/protocols/qualifiers.ts";
export { weak, type WeakReference } from "./runtime/protocols/weak.ts";
