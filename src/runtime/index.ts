// The entry points that compiled code calls. They are not for people: see the package's root for those.
export * from "../notes/libraries/index.ts";
export { standard as standardNotes } from "../notes/standard/index.ts";
export { published, store, storeOrSet, storePrivate } from "./core/edges.ts";
export { escape } from "./core/escape.ts";
export { accept, assign, ease, extract, leave, move, offer, offerIfPlain, release, retain } from "./core/frame.ts";
export { emptySlots as frame } from "./core/header.ts";
export { assignBox, box, closure, list, moduleBox, object, rebox, record, retainBox, rooted } from "./core/holders.ts";
export { borrows, forwards, gives, markDecorated, markMembers, markMethods } from "./core/marks.ts";
export { hoisted, siteOf } from "./core/sites.ts";
export { freeing, spared } from "./libraries/frees.ts";
export { storeHandler } from "./libraries/handlers.ts";
export { addressed, depend, transfer, view } from "./libraries/library.ts";
export { lend, noted, notedIterable } from "./libraries/noted.ts";
export * from "./libraries/own.ts";
export { recognise } from "./libraries/recognise.ts";
export { imported, kindsOf, libraryOf, entryOf } from "./libraries/registry.ts";
export { bornOver } from "./libraries/subclass.ts";
export { convertible } from "./libraries/unseen.ts";
export * from "./platform/index.ts";
export { sloppy } from "./platform/sloppy.ts";
export {
  claim,
  claimAwaited,
  enter,
  exit,
  expect,
  invoke,
  invokeAwaited,
  invokePlain,
  invokeRetained,
  isUnannounced,
  tagged,
} from "./protocols/calls.ts";
export { born, construct, forBase, isBornCounted, substitute } from "./protocols/construction.ts";
export { park, parked, unpark } from "./protocols/defaults.ts";
export { destructure, destructureOpaque, fresh, target } from "./protocols/destructure.ts";
export { caught, rejected, rethrown, thrown } from "./protocols/exceptions.ts";
export { borrowing, borrowingMethod, giving, givingMethod } from "./protocols/expected.ts";
export { bridged, forManual, shownTo } from "./protocols/foreign.ts";
export { failed, finished, generator, pause, resumed, returned, yielded } from "./protocols/generators.ts";
export { delegate, iterate, reader, spread } from "./protocols/iteration.ts";
export { autoreleasing, consumed, copied, copyMethod, copyOf, forConsumer, writtenBack } from "./protocols/managed.ts";
export { countMethods } from "./protocols/methods.ts";
export { arePlain, isPlain, isPlainCapture, isUncounted } from "./protocols/plain.ts";
export { awaiting, begin, end, resume, suspend } from "./protocols/promises.ts";
export { got, gotNumber, read, readOpaque, welcomed } from "./protocols/reads.ts";
export { accessors, loadWeak, property, storeWeak, weaken, withWeakFields } from "./protocols/weak.ts";
