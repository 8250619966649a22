// The entry points that compiled code calls. They are not for people: see the package's root for those.
export {
  callee,
  claim,
  claimRetained,
  compiled,
  compiledMembers,
  enter,
  exit,
  expect,
  expectGetter,
  expectOf,
  markDecorated,
  park,
  parked,
  read,
  unpark,
} from "./calls.ts";
export * from "./collections.ts";
export * from "./combinators.ts";
export { destructure, fresh, target } from "./destructure.ts";
export { dispatch } from "./dispatch.ts";
export { store } from "./edges.ts";
export { caught, rethrown, thrown } from "./exceptions.ts";
export { accept, assign, offer, leave, move, release, retain } from "./frame.ts";
export {
  compiledCall,
  functionApply,
  functionBind,
  functionCall,
  promisify,
  reflectApply,
  reflectConstruct,
  reflectGet,
} from "./functions.ts";
export { emptySlots as frame } from "./header.ts";
export { gcOwn } from "./gc-owned.ts";
export { failed, finished, generator, pause, resumed, returned, yielded } from "./generators.ts";
export {
  assignBox,
  born,
  box,
  closure,
  construct,
  inherited,
  list,
  moduleBox,
  object,
  rebox,
  record,
  substitute,
  retainBox,
} from "./holders.ts";
export {
  delegate,
  fromAsync,
  fromAsyncAwaited,
  iterate,
  iterateInto,
  iteratorHelper,
  iteratorOf,
  spread,
  step,
  stepAwaited,
} from "./iteration.ts";
export { depend, iterates, lendClass, subclassed, transfer, view } from "./library.ts";
export * from "./listeners.ts";
export { moving, movingPromise, sole, unalias } from "./moves.ts";
export * from "./own.ts";
export { lend, noted, notedIterable } from "./noted.ts";
export { autoreleasing, consumed, copied, copyMethod, copyOf, forConsumer, writtenBack } from "./managed.ts";
export {
  awaiting,
  begin,
  end,
  promiseCatch,
  promiseFinally,
  promiseNew,
  promiseOf,
  promiseThen,
  promiseThenMoving,
  promiseTry,
  resume,
  suspend,
} from "./promises.ts";
export { bornAs } from "./subclass.ts";
export * from "./timers.ts";
export { convertible, prepareKind } from "./unseen.ts";
export { accessors, loadWeak, property, storeWeak, weaken, withWeakFields } from "./weak.ts";
export { visit } from "./visits.ts";
