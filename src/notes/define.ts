// The form of API notes: what a package's types cannot say about ownership.
//
// Every function in a project's or a package's own notes is copied into compiled output as source text. Write it as
// an arrow function that uses only its parameters and globals.

/** A library's own object. Notes reach members that its declarations leave out, so it has no useful type. */
// oxlint-disable-next-line typescript/no-explicit-any
export type Handle = any;

export interface Notes {
  /** The npm package whose declarations these notes describe. Later notes for the same package extend earlier ones. */
  package: string;
  /** Other packages that share these notes, such as the parts of an umbrella package. */
  also?: string[];
  /** The semver range that the notes were tested with. */
  versions?: string;
  /** The names that it usually has as a global, as it does when a script tag loads it. */
  globals?: string[];
  /**
   * Recognises the library itself at run time: the object that holds its functions and classes. It is given any object
   * or function. Without it, the library is known only where it is imported.
   */
  root?: (value: Handle) => boolean;
  /**
   * Run-time tests for the names in `members` that `types` does not test, most specific first. An object that passes
   * one belongs to the library. A name with no test is matched by the class's own name, which minifiers change.
   */
  classes?: Record<string, (value: Handle) => boolean>;
  /** Counted types, by the declared name of a class, interface or alias. Subtypes inherit the nearest note. */
  types?: Record<string, TypeNote>;
  /** Types that mention counted ones but hold none of ours, such as a library's root object. */
  uncounted?: string[];
  /** For members with no entry. Without it: arguments are borrowed, call results owned, property reads dependent. */
  defaults?: { call?: MemberNote; read?: MemberNote };
  /**
   * The exceptions. Keys are `function`, `Type.member` (static or not; subtypes inherit it), `Type.constructor`
   * or `namespace.function`. A key may end in `*`. An entry is laid over the default.
   */
  members?: Record<string, MemberNote>;
}

export interface TypeNote {
  /** Recognises one at run time. It is given any object or function, so it must accept no other library's. */
  is: (value: Handle) => boolean;
  /** Left out for a type that is only ever a dependent. */
  free?: (value: Handle) => void;
  /** In place of `free`, if that is asynchronous. What it owns lasts until the promise settles, and a rejection is ignored. */
  freeAsync?: (value: Handle) => Promise<unknown>;
  /** Whether it has been freed or moved already. */
  freed?: (value: Handle) => boolean;
  /** The methods that free it. Once the program has called one, tsarc does not free it again. */
  frees?: string[];
  /** How many bytes of native memory one holds now. */
  bytes?: (value: Handle) => number;
  /** How many are alive in this thread by the library's own count, for leak checks. Types that share it count together. */
  alive?: () => number;
  /**
   * Makes an object that `free`, `freed` and `bytes` accept in its place, and that does not refer to it. It must show a
   * later free of the original. With it, one that uncompiled code was given is freed once the JavaScript collector has
   * dropped it. Without it, such a value is left alone.
   */
  standIn?: (value: Handle) => Handle;
  /** One that nothing can reach may always be freed, even if uncompiled code made it. It needs `standIn`. */
  collectable?: boolean;
  /** The library or the engine frees one by itself once it is collected, so one that is left alone is no leak. */
  finalized?: boolean;
  /** Freeing it has no effect but on memory, so it goes right after its last use. */
  plain?: boolean;
  /** `new` never gives an object that exists already, so one that is only looked at needs no count. */
  unique?: boolean;
  /** Runs each time that one is stored, or held across a suspension. */
  stored?: (value: Handle) => void;
  /** Undoes `stored`, when other code takes the value over. */
  handedOver?: (value: Handle) => void;
  /** Gives a reference for a consuming call to use up. Without it, a consumed value must be at its last use. */
  duplicate?: (value: Handle) => Handle;
  /** The object that every value of this type needs alive, when the value can name it. */
  owner?: (value: Handle) => unknown;
  /** What a new one has kept of the arguments that it was made from, even through `super(…)`. */
  parts?: (value: Handle) => unknown[];
  /** The objects inside it, which the `owner` of another type may name in its place. */
  interior?: (value: Handle) => unknown[];
  /** Its owner keeps it, and may give it out again. So what the program stores in it is left to the collector. */
  keptByOwner?: boolean;
  /** Tells a view of its memory from a copy, where a member whose result is a `view` may give either. */
  isView?: (result: Handle) => boolean;
  /** Its properties that own their values. They are read when it is new, and after a call for which it is `changed`. */
  owns?: (value: Handle) => readonly string[];
  /** The properties in which a new one has a record of its own, for the program's data. It owns what is stored there. */
  records?: string[];
  /** It is a node of a tree, in which a parent and its child keep each other. Both are read when `owns` would be. */
  tree?: {
    parent: (value: Handle) => unknown;
    children: (value: Handle) => readonly Handle[];
    /** Freeing one takes it out of its tree. */
    leftWhenFreed?: boolean;
  };
  /** Names the native object, where several wrappers can stand for one. They share one count. */
  identity?: (value: Handle) => unknown;
  /** The library's own count, if `duplicate` raises it. After a throw it shows whether the duplicate was consumed. */
  references?: (value: Handle) => number | undefined;
  /** Iterating one would consume it. This gives its elements as new handles, and leaves it as it is. */
  elements?: (value: Handle) => Handle[];
  /** Converting one to a primitive consumes it, so a counted one is duplicated first. */
  consumedByConversion?: boolean;
  /** It is a function, and this is the note for calling it. */
  called?: MemberNote;
  /** The methods that the library calls on the program's subclasses. */
  overrides?: Record<string, CallbackNote>;
}

/** Arrays, plain objects and promises in a result are searched for handles, and the word applies to each. */
export type Result =
  /** Ours to free, unless it is counted already, or is the receiver or an argument. */
  | "owned"
  /** Someone else's; it is retained if it is counted. */
  | "borrowed"
  /** Never freed. */
  | "immortal"
  /** Not ours to free, and valid only while the receiver lives. */
  | "dependent"
  /** A typed array on the receiver's memory. */
  | "view"
  /** A new holder of values that others own. */
  | "fresh"
  /** A new holder of new holders, such as a list of entries. */
  | "freshNested";

export type Keep =
  /** Needed during the call only. */
  | "borrowed"
  /** The call frees it, or takes it over. Arrays and plain objects are searched. */
  | "consumed"
  /** Needed until the returned promise settles. */
  | "untilSettled"
  /** Needed while the receiver lives. */
  | "keptByReceiver"
  /** Needed while the result lives. */
  | "keptByResult"
  /** The receiver frees it, so it becomes the receiver's dependent. Arrays are searched. */
  | "freedByReceiver"
  /** The result frees it, so it becomes the result's dependent. Arrays are searched. */
  | "freedByResult"
  /** Borrowed, but the call may change what it `owns` or its place in a `tree`. */
  | "changed"
  /** Kept for an unknown time: it becomes GC-owned. The default for functions. */
  | "collected";

export interface ArgumentNote {
  keep?: Keep;
  /** It is a function that the library calls. */
  callback?: CallbackNote;
  /** It is an iterable that the call reads. */
  iterated?: boolean;
  /** The call reads each of its properties, running any getters. */
  enumerated?: boolean;
  /** It is an options object, and these of its properties have notes of their own. */
  fields?: Record<string, Argument>;
}

export type Argument = Keep | ArgumentNote;

export interface CallbackNote {
  /** It is called once for each element of the receiver, an array, whose index is its argument at this position. */
  indexAt?: number;
  /**
   * `borrowed` (the default): for that run. `held`: until the call returns. `owned`: the callback must free them.
   * `duplicated`: the library frees them whoever still needs them, so the callback is given duplicates.
   */
  args?: "borrowed" | "held" | "owned" | "duplicated";
  /**
   * `held` (the default): needed as long as the callback itself. `latest`: needed until the next result.
   * `ignored`: released at once. `consumed`: the library takes it over; a shared one is duplicated.
   * `iterated`: an iterator, or a promise of one, that is `held` and whose values are `consumed`.
   */
  result?: "held" | "latest" | "ignored" | "consumed" | "iterated";
}

export interface MemberNote {
  result?: Result;
  /** The counted type that the member really gives, where it is declared as `any` or wrongly. `null`: no handle. */
  resultType?: string | null;
  /** The view is a typed array, so reading an element of it on the spot needs no counting. */
  typedArray?: boolean;
  /** The result is a view of the argument at this position, if one is given. */
  viewOf?: number;
  /** The result is a function, and this is the note for calling it. */
  returns?: MemberNote;
  receiver?: Keep;
  /** By position. */
  args?: Argument[];
  /** For arguments past the end of `args`. */
  rest?: Argument;
  /** The receiver keeps the first argument under this name, until a later call with the same name replaces or omits it. */
  holds?: string;
  /** The free also frees all that is under the receiver in its `tree`. */
  recursive?: boolean;
  /**
   * It is manual memory management, which `tsarc migrate` may remove. The word says what it does: frees its receiver
   * or its arguments, gives back its receiver or first argument, or runs its callback. The other words still apply.
   */
  manual?: "freesReceiver" | "freesArguments" | "returnsReceiver" | "returnsArgument" | "runsCallback";
  /** It reports how many objects are alive, so a function that uses it keeps its variables to the end of their scopes. */
  observes?: boolean;
  /** It cannot be used safely in compiled code. The text says what to write instead. */
  refuse?: string;
  /** Makes the call itself, for what the words cannot say. A string names an entry point of the runtime. */
  via?: string | ((call: Call) => unknown);
  /** For the platform's functions: where their operands go, in the notation that `classify/flow/platform.ts` reads. */
  flow?: string;
  /** The call matters even with no counted operand, once a call whose `via` is this string has one. */
  cancels?: string;
  /** The arguments are used by calls on the result, so they last to the end of the full expression. */
  lingers?: boolean;
}

/** What a `via` function is given. The words of its note have been applied to `args`, and apply to what it returns. */
export interface Call {
  receiver: Handle;
  args: Handle[];
  /** Calls the library's function with `receiver` and `args` as they now stand. */
  invoke(): Handle;
  /** Counts the handles in `value` as new creations. They live until the call returns, unless something keeps them. */
  own<T>(value: T): T;
  /** Makes the handles in `value` dependents of `owner`. */
  depend<T>(value: T, owner: unknown): T;
  /** Makes `owner` keep `value`. A later value with the same `key` replaces it. */
  keep(owner: unknown, value: unknown, key?: string): void;
  /** Keeps `value` until the returned function is called. */
  hold(value: unknown): () => void;
  /** Stops counting the handles in `value`: other code frees them. */
  disown<T>(value: T): T;
  /** Whether compiled code counts `value`. */
  isCounted(value: unknown): boolean;
  /** Wraps a function for the library to call. Results that it holds live as long as `owner`, or else the call. */
  callback(fn: Handle, note: CallbackNote, owner?: unknown): Handle;
  /** Says that a function which the program is given, such as a `resolve`, only borrows its arguments. */
  borrowing<T>(fn: T): T;
  /** Calls one of the program's functions, at any time. Its result lives while `use` runs. */
  run<T>(fn: Handle, args: unknown[], use: (result: Handle) => T): T;
  /** Runs `body` as a call of its own, for work that the library does later or many times. */
  nested<T>(body: (call: Call) => T): T;
  /** Takes over a value that a callback threw. It lives until the call returns. */
  caught<T>(value: T): T;
  /** Adds a reference that travels with `value` through a queue. */
  send(value: unknown): void;
  /** Takes over a reference that `send` added, or else counts `value` as new. It lives until the call returns. */
  receive<T>(value: T): T;
}

/** Declares API notes, for `tsarc.config.ts` or for a package to ship. */
export function defineNotes(notes: Notes): Notes {
  return notes;
}
