// Calls that make several objects at once: constructors, copies and loaders.
import type { Call, Handle, MemberNote } from "../../define.ts";
import { reachedFrom } from "./resources.ts";

/** Counts what `made` leads to as new, but for what was among the arguments. */
function ownAll(call: Call, made: unknown, given: ReadonlySet<unknown> = new Set()): Handle[] {
  const all = reachedFrom(made);
  // A child is counted along with its parent.
  for (const each of all) if (!given.has(each) && !each.parent) call.own(each);
  return all;
}

/**
 * A constructor makes what it is not given, as `new Mesh()` and the helpers do. An argument that it does not store in a
 * known property, it may keep anywhere.
 */
export const constructs: MemberNote = {
  result: "owned",
  rest: "borrowed",
  via: (call) => {
    const given = reachedFrom(call.args);
    const made = call.invoke();
    const known = new Set(ownAll(call, made, new Set(given)));
    for (const each of given) if (!known.has(each) && made.uniforms === undefined) call.keep(made, each);
    for (const each of call.args)
      if (typeof each === "function" || made.uniforms !== undefined) keepHidden(call, made, each);
    return made;
  },
};

/** A shader's textures are in its uniforms, which the material owns as a whole. */
function keepHidden(call: Call, made: Handle, argument: Handle): void {
  if (typeof argument === "function") return call.keep(made, argument);
  const inUniforms = new Set(reachedFrom([made, made.uniforms]));
  for (const each of reachedFrom(argument)) if (!inUniforms.has(each)) call.keep(made, each);
}

/** A texture's copy shares its image, and a shader's copy shares the textures in any structure among its uniforms. */
function keepShared(call: Call, copy: Handle, source: Handle): void {
  if (copy?.isTexture) call.keep(copy, copy.image, "image");
  if (!copy?.isShaderMaterial) return;
  const originals = new Set(reachedFrom(source.uniforms));
  for (const texture of reachedFrom(copy.uniforms))
    call.keep(copy, originals.has(texture) ? texture : call.own(texture));
}

export const clones: MemberNote = {
  result: "owned",
  via: (call) => {
    const copy = call.own(call.invoke());
    keepShared(call, copy, call.receiver);
    return copy;
  },
};

export const copies: MemberNote = {
  receiver: "changed",
  rest: "borrowed",
  via: (call) => {
    const result = call.invoke();
    keepShared(call, call.receiver, call.args[0]);
    return result;
  },
};

/** All that a loader gives is new. It gives it as its result, to the first callback, or both, in either order. */
export const loads: MemberNote = {
  result: "owned",
  via: (call) => {
    const at = call.args.findIndex((each) => typeof each === "function");
    const onLoad = call.args[at];
    let [hasReturned, hasLoaded] = [false, at <= 0];
    let release: (() => void) | undefined;
    if (at > 0) {
      call.args[at] = (...loaded: unknown[]): unknown =>
        call.nested((later) => {
          hasLoaded = true;
          ownAll(hasReturned ? later : call, loaded);
          release?.();
          return later.run(onLoad, later.own(loaded), () => undefined);
        });
    }
    const result = call.invoke();
    hasReturned = true;
    if (result instanceof Promise)
      result.then(
        (loaded) => ownAll(call, loaded),
        () => {},
      );
    else ownAll(call, result);
    if (!hasLoaded) release = call.hold(result);
    return result;
  },
};
