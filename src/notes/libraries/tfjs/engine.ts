// The engine has one global name, by which the notes reach its scopes, its tape and its variables. A stub has none.
import type { Call, Handle } from "../../define.ts";

/** The library prefers `window`, which under jsdom is not the global object. */
export function engine(): Handle {
  return (globalThis as Handle)._tfengine ?? (globalThis as Handle).window?._tfengine;
}

export function isTensor(value: Handle): boolean {
  return typeof value?.isDisposedInternal === "boolean";
}

export function isVariable(value: Handle): boolean {
  return isTensor(value) && value.assign !== undefined;
}

/** `disposeVariables` leaves no mark on a variable, but takes it off the engine's list. */
export function isDisposed(tensor: Handle): boolean {
  if (tensor.isDisposedInternal) return true;
  return tensor.assign !== undefined && engine()?.state.registeredVariables[tensor.name]?.id !== tensor.id;
}

/**
 * The value of `kept` on a stored tensor, where `tf.keep` sets `true`. It saves the tensor from the hidden `tidy` in
 * which the library runs many callbacks.
 */
const OUR_MARK = 1;

export function mark(tensor: Handle): void {
  unlessFrozen(tensor, (each) => (each.kept ||= OUR_MARK));
}

export function unmark(tensor: Handle): void {
  if (tensor.kept === OUR_MARK) unlessFrozen(tensor, (each) => (each.kept = false));
}

/** A tensor in frozen state still works, but a write to it throws. `dispose` has freed the data before it writes. */
export function unlessFrozen(tensor: Handle, write: (tensor: Handle) => void): void {
  try {
    write(tensor);
  } catch (error) {
    if (!Object.isFrozen(tensor)) throw error;
  }
}

/** Makes the call in a scope of its own, for one that leaves its temporaries to the caller's `tidy`. */
export function tidied(call: Call): Handle {
  if (engine() === undefined) return call.invoke();
  let result: Handle;
  engine().tidy(() => {
    result = call.invoke();
    // A scope spares the tensors that it is given, but does not look inside them.
    return [result, [result].flat().map((each) => each?.kerasMask)];
  });
  return result;
}
