// The entry points that the platform's notes name in `via`.
export { fromAsync, fromAsyncAwaited, iteratorHelper, iteratorOf, step, stepAwaited } from "../protocols/iteration.ts";
export { promiseCatch, promiseFinally, promiseNew, promiseOf, promiseThen, promiseTry } from "../protocols/promises.ts";
export * from "./collections.ts";
export * from "./combinators.ts";
export * from "./descriptors.ts";
export * from "./functions.ts";
export * from "./listeners.ts";
export * from "./once.ts";
export * from "./timers.ts";
export * from "./visits.ts";
export * from "./weak-maps.ts";
