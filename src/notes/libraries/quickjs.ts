import { defineNotes, type Call, type Handle, type MemberNote, type Notes } from "../define.ts";
import { classes, end, forgotten, freeingEnded, isUsable, outlast, spare, types } from "./quickjs/handles.ts";
import { either, has } from "./recognise.ts";

const immortal: MemberNote = { result: "immortal" };

/**
 * Gives the guest a function of the program's. The library frees the function's arguments when it returns, and the
 * handle that it returns or throws, whatever else refers to them. So each handle is duplicated as it crosses.
 */
const exposing = (call: Call): unknown => {
  const runtime = call.receiver.runtime ?? call.receiver;
  const keeper = call.receiver === runtime && call.isCounted(runtime.context) ? runtime.context : call.receiver;
  const isHandle = (value: Handle): boolean => typeof value?.dup === "function";
  const wrap = (fn: Handle): unknown =>
    function (this: unknown, ...args: unknown[]): unknown {
      let crossed: Handle[] = [];
      const given = (handle: Handle): Handle => (crossed.push(handle), handle);
      const outgoing = (value: Handle): unknown => {
        if (isHandle(value)) return spare(given(value));
        if (isHandle(value?.error)) return { error: spare(given(value.error)) };
        return isHandle(value?.value) ? spare(given(value.value)) : value;
      };
      try {
        return call.nested((run) => {
          const incoming = (value: Handle): unknown => (isHandle(value) ? run.own(given(outlast(value))) : value);
          try {
            const result = run.callback(fn, { result: "held" }).apply(incoming(this), args.map(incoming));
            if (!(result instanceof Promise)) return outgoing(result);
            const [letGo, untilSettled] = [run.hold(result), crossed];
            crossed = [];
            const rejected = (error: unknown): never => {
              throw call.nested((later) => outgoing(later.caught(error)));
            };
            return result.then(outgoing, rejected).finally(() => {
              letGo();
              [...untilSettled, ...crossed].forEach(end);
            });
          } catch (error) {
            throw outgoing(run.caught(error));
          }
        });
      } finally {
        crossed.forEach(end);
      }
    };
  if (call.receiver === runtime) {
    call.args.forEach((fn, index) => {
      call.keep(keeper, fn, `module hook ${index}`);
      call.args[index] = fn && wrap(fn);
    });
    return call.invoke();
  }
  // Every way to make a function ends in one table. From 0.32 it reuses the numbers of dead ones, which lets their
  // closures go. Before that it is the context's own, and they last as long as the context.
  const [table, name] = runtime.hostRefs === undefined ? [call.receiver, "setFunction"] : [runtime.hostRefs, "put"];
  const register = table[name];
  if (typeof register !== "function") return call.invoke();
  table[name] = (...args: unknown[]): unknown => {
    const fn = args.pop();
    const result = register.call(table, ...args, wrap(fn));
    call.keep(keeper, fn, `host ${args[0] ?? result}`);
    return result;
  };
  try {
    return call.invoke();
  } finally {
    delete table[name];
  }
};

/** A result frees its value, which is therefore a dependent. Unwrapping a failure frees the error: it gets a copy. */
const unwrapping = (call: Call): unknown => {
  const result = call.args[0] ?? call.receiver;
  const error = result?.error;
  if (typeof error?.dup === "function" && isUsable(error)) {
    const failure = { error: Object.assign(spare(error), "context" in error ? { context: error.context } : {}) };
    end(error);
    if (result === call.receiver) result.onUnwrap(failure);
    else call.args[0] = failure;
  }
  return typeof result?.dispose === "function" ? call.depend(call.invoke(), result) : call.invoke();
};

/** The library settles the deferred promise later, with a handle that must last until then. */
const deferring = (call: Call): unknown => {
  const source = call.args[0];
  if (source === undefined) return freeingEnded(call.invoke());
  const holds = [call.hold(source)];
  if (typeof source === "function") {
    const holding = (settle: Handle) => (value: unknown) => {
      if (holds.length > 0) holds.push(call.hold(value));
      settle(value);
    };
    call.args[0] = (resolve: unknown, reject: unknown): void => {
      try {
        call.callback(source, { result: "ignored" })(call.borrowing(holding(resolve)), call.borrowing(holding(reject)));
      } catch (error) {
        holding(reject)(call.caught(error));
      }
    };
  }
  const deferred = call.own(freeingEnded(call.invoke()));
  holds.push(call.hold(deferred));
  deferred?.settled?.then(() => holds.splice(0).forEach((letGo) => letGo()));
  return deferred;
};

/** The engine steps an iterator itself, and each step is a new result. The last one is kept until the next. */
const iterating = (call: Call): unknown => {
  const result = call.own(call.invoke());
  for (const name of typeof result?.value?.next !== "function" ? [] : ["next", "return", "throw"]) {
    const method = result.value[name];
    const value = (...args: unknown[]): unknown =>
      call.nested((run) => {
        const step = method.apply(result.value, args);
        if (run.isCounted(result)) run.keep(result, run.own(step.value), "step");
        return step;
      });
    Object.defineProperty(result.value, name, { value });
  }
  return result;
};

const exposes: MemberNote = { rest: "borrowed", via: exposing };
const unwraps: MemberNote = { result: "borrowed", via: unwrapping };
const runsCallback: MemberNote = { result: "borrowed", args: [{ keep: "borrowed", callback: {} }] };
/** The scope is counted until the library has disposed of it, so that what it manages goes no sooner and no later. */
const scoped: MemberNote = {
  ...runsCallback,
  manual: "runsCallback",
  via: (call) => {
    const [block] = call.args;
    if (typeof block === "function") call.args[0] = (scope: unknown): unknown => block(call.own(scope));
    return call.invoke();
  },
};

const takesOptions: MemberNote = {
  args: [
    { fields: { ownedLifetimes: "freedByResult", interruptHandler: "keptByResult", moduleLoader: "keptByResult" } },
  ],
};

/** Unlike a synchronous context, this one forgets to free the runtime that it made, and its `ownedLifetimes`. */
const makesAsyncContext: MemberNote = {
  ...takesOptions,
  via: (call) => {
    const owned = [...(call.args[0]?.ownedLifetimes ?? [])];
    const repair = (context: Handle): unknown => {
      if (context?.runtime !== undefined) forgotten.set(context, [context.runtime, ...owned]);
      return context;
    };
    const made = call.invoke();
    return made instanceof Promise ? made.then(repair) : repair(made);
  },
};

export const quickJs: Notes = defineNotes({
  package: "quickjs-emscripten",
  also: ["quickjs-emscripten-core"],
  versions: ">=0.29.0 <0.33",
  globals: ["QJS"],
  root: either(has("newQuickJSWASMModuleFromVariant", "Lifetime"), has("newQuickJSWASMModule", "getQuickJS")),
  classes,
  types,
  uncounted: ["QuickJSWASMModule", "QuickJSAsyncWASMModule", "TestQuickJSWASMModule", "QuickJSUnwrapError"],
  members: {
    "QuickJSWASMModule.newContext": takesOptions,
    "QuickJSWASMModule.newRuntime": takesOptions,
    "TestQuickJSWASMModule.new*": takesOptions,
    newAsyncRuntime: takesOptions,
    newAsyncContext: makesAsyncContext,
    "QuickJSAsyncWASMModule.newContext": makesAsyncContext,

    // These make a runtime of their own, and free it before they finish.
    "QuickJSWASMModule.evalCode": { args: ["borrowed", "borrowed"] },
    "TestQuickJSWASMModule.evalCode": { args: ["borrowed", "borrowed"] },
    "QuickJSAsyncWASMModule.evalCodeAsync": { args: ["borrowed", "untilSettled"] },
    shouldInterruptAfterDeadline: { result: "borrowed" },

    "QuickJSContext.undefined": immortal,
    "QuickJSContext.null": immortal,
    "QuickJSContext.true": immortal,
    "QuickJSContext.false": immortal,

    "DisposableSuccess.unwrap": unwraps,
    "DisposableFail.unwrap": unwraps,
    "QuickJSContext.unwrapResult": unwraps,
    "DisposableSuccess.unwrapOr": { result: "dependent" },
    "DisposableFail.unwrapOr": { result: "dependent" },
    "AbstractDisposableResult.success": { args: ["freedByResult"] },
    "AbstractDisposableResult.fail": { args: ["freedByResult", "keptByResult"] },

    // `dump` frees its argument if that is a promise.
    "QuickJSContext.dump": {
      via: (call) => {
        const [given] = call.args;
        if (given?.dupable !== true || !isUsable(given)) return call.invoke();
        const copy = (call.args[0] = given.dup());
        try {
          return call.invoke();
        } finally {
          if (copy.alive) copy.dispose();
          else {
            spare(given).dispose();
            end(given);
          }
        }
      },
    },
    "Lifetime.consume": runsCallback,
    "Lifetime.map": runsCallback,
    "Lifetime.tap": runsCallback,
    "Lifetime.value": { result: "view" },

    "QuickJSContext.newFunction*": exposes,
    "QuickJSContext.newConstructorFunction": exposes,
    "QuickJSContext.defineProp": exposes,
    "QuickJSAsyncContext.newAsyncifiedFunction": exposes,
    "QuickJSRuntime.setModuleLoader": exposes,
    "QuickJSRuntime.setInterruptHandler": {
      args: ["borrowed"],
      via: (call) => {
        // A context that made its own runtime is the one that is counted.
        const { context } = call.receiver;
        call.keep(call.isCounted(context) ? context : call.receiver, call.args[0], "interrupt handler");
        return call.invoke();
      },
    },
    "QuickJSContext.newHostRef": {
      args: ["borrowed"],
      via: (call) => {
        const reference = call.invoke();
        call.keep(call.receiver, call.args[0], `host ${reference?.id}`);
        return reference;
      },
    },
    "QuickJSContext.unwrapHostRef": { result: "borrowed" },
    "HostRef.value": { result: "borrowed" },

    "QuickJSContext.newPromise": { args: ["borrowed"], via: deferring },
    "QuickJSContext.resolvePromise": { receiver: "untilSettled" },
    "QuickJSAsyncContext.evalCodeAsync": { receiver: "untilSettled" },
    "QuickJSContext.getIterator": { via: iterating },
    "QuickJSIterator.next": { result: "owned" },
    "QuickJSIterator.return": { result: "owned" },
    "QuickJSIterator.throw": { result: "owned" },
    "QuickJSRuntime.computeMemoryUsage": { receiver: "keptByResult" },

    "Lifetime.constructor": { rest: "keptByResult" },
    "WeakLifetime.constructor": { rest: "keptByResult" },
    "DisposableFail.constructor": { args: ["freedByResult", "keptByResult"] },
    "DisposableSuccess.constructor": { args: ["freedByResult"] },
    "QuickJSUnwrapError.constructor": { rest: "borrowed" },
    "AsyncRuntimeOptions.moduleLoader": { result: "borrowed" },
    "QuickJSRuntime.moduleNormalizer": { result: "borrowed" },
    "QuickJSContext.setFunction": { rest: "keptByReceiver", result: "borrowed" },
    "QuickJSContext.constructor": { rest: "collected" },
    "QuickJSRuntime.constructor": { rest: "collected" },
    "QuickJSContext.getFunction": { result: "borrowed" },
    "ContextMemory.*": { rest: "collected", result: "borrowed" },

    "Disposable$1.dispose": { manual: "freesReceiver" },
    "Scope.withScope*": { manual: "runsCallback", result: "borrowed", rest: "collected" },
    "Scope.withScope": scoped,
    "Scope.withScopeAsync": { ...scoped, args: [{ keep: "untilSettled", callback: {} }] },
    "Scope.manage": { manual: "returnsArgument", args: ["keptByReceiver"], result: "borrowed" },
  },
});
