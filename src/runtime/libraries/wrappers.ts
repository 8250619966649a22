// Objects that stand for another: a second wrapper on the same native object, or a part by which its owner is named.
import { collectedHeaderOf } from "../core/gc-owned.ts";
import { Flag, Header, headerOf, isObject, type Kind } from "../core/header.ts";
import { shared } from "../core/shared.ts";
import { writeStamp } from "../core/stamp.ts";

const state = shared("wrappers", {
  /** Headers by native identity, for each prototype, because each instance of a library has its own addresses. */
  identities: new WeakMap<object, Map<unknown, Header>>(),
  containers: new WeakMap<object, object>(),
});

function identitiesOf(wrapper: object): Map<unknown, Header> {
  const prototype = Object.getPrototypeOf(wrapper) as object;
  return state.identities.get(prototype) ?? state.identities.set(prototype, new Map()).get(prototype)!;
}

/** Records the other ways in which a new library object can be named. */
export function recordAliases(value: object, header: Header, kind: Kind): void {
  if (kind.identity !== undefined) identitiesOf(value).set(kind.identity(value), header);
  for (const part of kind.interior?.(value) ?? []) if (isObject(part)) state.containers.set(part, value);
}

/** The header of `wrapper`. A wrapper with none takes the header of the first wrapper on the same native object. */
export function sharedHeaderOf(wrapper: object, kind: Kind): Header | undefined {
  const own = headerOf(wrapper);
  if (own !== undefined || kind.identity === undefined) return own;
  const first = identitiesOf(wrapper).get(kind.identity(wrapper));
  if (first === undefined || first.count <= 0 || first.flags & Flag.FREED) return undefined;
  writeStamp(wrapper, first, true);
  return first;
}

/** The owner that was looked up last. Dependents come in long runs, with one owner. */
const latest = { owner: new Header(0) };

/** The header of an owner, which may be named by one of its parts, or by a framework's Proxy of it. */
export function ownerHeaderOf(owner: unknown): Header | undefined {
  if (!isObject(owner)) return undefined;
  if (latest.owner.value === owner && latest.owner.count > 0) return latest.owner;
  const own = headerOf(owner);
  if (own !== undefined) return (latest.owner = own);
  return headerOf(state.containers.get(owner)) ?? collectedHeaderOf(owner);
}

/** The owner that a dependent names, past any others of its kind that have no header. */
export function namedOwnerOf(dependent: object, kind: Kind): Header | undefined {
  const owner = kind.owner!(dependent);
  const header = ownerHeaderOf(owner);
  const isDependent =
    header === undefined && kind.free === undefined && isObject(owner) && owner !== dependent && kind.is(owner);
  return isDependent ? namedOwnerOf(owner, kind) : header;
}
