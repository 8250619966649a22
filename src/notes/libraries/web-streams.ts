// Streams. A chunk travels with one reference, which whoever reads it takes over.
import type { Call, Handle, MemberNote } from "../define.ts";
import { each } from "../standard/collections.ts";

const sending = (call: Call): unknown => {
  call.send(call.args[0]);
  try {
    return call.invoke();
  } catch (error) {
    call.receive(call.args[0]);
    throw error;
  }
};

/** The result is counted by a reaction that is added after this one, and that runs before the microtask. */
const reading = (call: Call): unknown => {
  const step = call.invoke();
  step.then(
    ({ value }: Handle) => call.nested((run) => queueMicrotask(run.hold(run.receive(value)))),
    () => {},
  );
  return step;
};

/** As `reading`, for each step of an iterator, which the engine takes itself. */
const iterating = (call: Call): unknown => {
  const iterator = call.invoke();
  const advance = iterator.next.bind(iterator);
  const next = (): unknown => {
    const step = advance();
    step.then(
      ({ value }: Handle) => call.nested((run) => queueMicrotask(run.hold(run.receive(value)))),
      () => {},
    );
    return step;
  };
  return Object.defineProperty(iterator, "next", { value: next, writable: true, configurable: true });
};

/** Keeps a source, sink or transformer until its stream ends, and gives it each chunk to own. */
const constructing = (call: Call): unknown => {
  const underlying = call.args[0];
  if (underlying === undefined || underlying === null) return call.invoke();
  // A stream that never ends leaves it to the collector, which drops this along with the stream.
  const life = {};
  const end = (): void => call.keep(life, undefined, "underlying");
  call.keep(life, underlying, "underlying");
  const hook = (name: string): unknown => {
    const method = underlying[name];
    return (...args: Handle[]): unknown =>
      call.nested((run) => {
        const [first] = args;
        if (name === "write" || name === "transform") run.receive(first);
        // A source hears nothing more once it has closed its stream, unless it listens for a cancellation.
        if (name === "start" && typeof first.close === "function" && underlying.cancel === undefined) {
          const close = (): void => {
            Object.getPrototypeOf(first).close.call(first);
            queueMicrotask(end);
          };
          Object.defineProperty(first, "close", { value: close, writable: true, configurable: true });
        }
        try {
          if (method !== undefined) return run.callback(method, { result: "ignored" }).apply(underlying, args);
          return name === "transform" ? (run.send(first), args[1].enqueue(first)) : undefined;
        } finally {
          if (["close", "abort", "flush", "cancel"].includes(name)) end();
        }
      });
  };
  const hooks = ["start", "pull", "cancel", "write", "close", "abort", "transform", "flush"];
  call.args[0] = new Proxy(
    {},
    { get: (_, name) => (hooks.includes(name as string) ? hook(name as string) : underlying[name]) },
  );
  return call.invoke();
};

/** Both branches are given each chunk, so it needs a reference for each. A stream of bytes carries no handles. */
const teeing = (call: Call): unknown => {
  const source = call.receiver;
  if (!(source instanceof ReadableStream) || source.locked) return call.invoke();
  try {
    source.getReader({ mode: "byob" }).releaseLock();
    return call.invoke();
  } catch {
    const reader = source.getReader();
    const pull = async (controller: ReadableStreamDefaultController): Promise<void> => {
      const { done, value } = await reader.read();
      if (done) return controller.close();
      call.nested((run) => {
        run.send(run.receive(value));
        run.send(value);
      });
      controller.enqueue(value);
    };
    return new ReadableStream({ pull, cancel: (reason) => reader.cancel(reason) }, { highWaterMark: 0 }).tee();
  }
};

const READABLE = "ReadableStream";
const READER = "ReadableStreamDefaultReader";
const WRITER = "WritableStreamDefaultWriter";
const CONTROLLERS = "ReadableStreamDefaultController TransformStreamDefaultController";

/** Streams and their parts own nothing themselves. */
const passes: MemberNote = { result: "immortal" };

export const streams: Record<string, MemberNote> = {
  ...each("ReadableStream WritableStream TransformStream", "constructor", {
    args: ["borrowed", "collected", "collected"],
    via: constructing,
  }),
  ...each(CONTROLLERS, "enqueue", { via: sending }),
  ...each(WRITER, "write", { via: sending }),
  ...each(READER, "read", { result: "owned", via: reading }),
  ...each(READABLE, "values [asyncIterator]", { via: iterating }),
  "ReadableStreamAsyncIterator.next": { result: "owned", receiver: "untilSettled" },
  "ReadableStream.tee": { ...passes, via: teeing },

  ...each(READABLE, "getReader pipeThrough pipeTo cancel", passes),
  ...each("WritableStream", "getWriter close abort", passes),
  ...each(READER, "releaseLock cancel", passes),
  ...each(WRITER, "releaseLock close abort", passes),
  ...each("ReadableStreamDefaultController", "close error", passes),
  ...each("TransformStreamDefaultController", "terminate error", passes),
};
