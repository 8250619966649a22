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
  /** The library's usual global names, such as the one that its script tag defines. */
  globals?: string[];
  /**
   * Recognises the library's root object, which holds its functions and classes, at run time. The test is given any
   * object or function. Without this test, the library is known only where it is imported.
   */
  root?: (value: Handle) => boolean;
  /**
   * Run-time tests for the classes that `members` names and `types` does not, most specific first. An object that
   * passes a test belongs to the library. A class with no test is matched by its name, which minifiers change.
   */
  classes?: Record<string, (value: Handle) => boolean>;
  /** Counted types, by the declared name of a class, interface or alias. Subtypes inherit the nearest note. */
  types?: Record<string, TypeNote>;
  /**
   * Types whose declarations mention counted types, but which own none of the program's objects: a library's root, say.
   */
  uncounted?: string[];
  /**
   * The notes for members that have no entry in `members`. By default, arguments are borrowed, the result of a call is
   * owned, and the value of a property is dependent.
   */
  defaults?: { call?: MemberNote; read?: MemberNote };
  /**
   * The members that differ from `defaults`; an entry gives only what differs. Keys are `function`, `Type.member`
   * (static or not; subtypes inherit it), `Type.constructor` or `namespace.function`. A key may end in `*`.
   */
  members?: Record<string, MemberNote>;
}

export interface TypeNote {
  /** Recognises an object of this type. The test is given any object or function, and must reject other libraries'. */
  is: (value: Handle) => boolean;
  /** Frees the object. Leave this out for a type that is only ever a dependent. */
  free?: (value: Handle) => void;
  /**
   * Replaces `free` where freeing is asynchronous. Whatever the object owns lasts until the promise settles, and a
   * rejection is ignored.
   */
  freeAsync?: (value: Handle) => Promise<unknown>;
  /** Whether the object has already been freed or moved. */
  freed?: (value: Handle) => boolean;
  /** The names of the methods that free the object. Once the program has called one, tsarc does not free it again. */
  frees?: string[];
  /** How many bytes of native memory the object holds now. */
  bytes?: (value: Handle) => number;
  /**
   * The library's own count of live objects in this thread, for leak checks. Types that share this function are counted
   * together.
   */
  alive?: () => number;
  /**
   * Makes a stand-in: an object that `free`, `freed` and `bytes` accept in place of the original, and that does not
   * refer to the original. If the original is freed later, `freed` must say so of the stand-in. With a stand-in, an
   * object that was given to uncompiled code is freed once the JavaScript collector drops it. Without, tsarc never
   * frees it.
   */
  standIn?: (value: Handle) => Handle;
  /** An unreachable instance of this class is always safe to free, even if uncompiled code made it. Needs `standIn`. */
  collectable?: boolean;
  /** The library or the engine frees the object once it is collected, so leaving it alone is no leak. */
  finalized?: boolean;
  /** Freeing the object affects only memory, so tsarc frees it right after its last use. */
  plain?: boolean;
  /** `new` never returns an existing object, so a new object that is not stored or shared needs no count. */
  unique?: boolean;
  /** Runs each time that the object is stored, or is held across an `await` or a `yield`. */
  stored?: (value: Handle) => void;
  /** Undoes `stored` when other code takes the object over. */
  handedOver?: (value: Handle) => void;
  /** Makes a reference for a consuming call to use up. Without this, an object can be consumed only at its last use. */
  duplicate?: (value: Handle) => Handle;
  /** Gives the owner that must stay alive for as long as this object does. */
  owner?: (value: Handle) => unknown;
  /** Gives the constructor's arguments that a new object has kept, including those passed through `super(…)`. */
  parts?: (value: Handle) => unknown[];
  /** Gives the objects inside this one. If another type's `owner` gives one of those, this object is the owner. */
  interior?: (value: Handle) => unknown[];
  /** The object's owner keeps it and may give it out again, so whatever the program stores in it becomes GC-owned. */
  keptByOwner?: boolean;
  /** Whether a result is a view of the object's memory, for a member that is noted as `view` but may return a copy. */
  isView?: (result: Handle) => boolean;
  /**
   * Names the properties whose values the object owns. tsarc reads them when the object is new, and after each call
   * whose note marks the object as `changed`.
   */
  owns?: (value: Handle) => readonly string[];
  /**
   * Names the properties in which a new object has a record for the program's data. The object owns what is put there.
   */
  records?: string[];
  /**
   * The object is a node of a tree, in which parent and child keep each other alive. Read at the same times as `owns`.
   */
  tree?: {
    parent: (value: Handle) => unknown;
    children: (value: Handle) => readonly Handle[];
    /** Freeing a node takes it out of its tree. */
    leftWhenFreed?: boolean;
  };
  /** Identifies the native object, where several wrappers can stand for it. Those wrappers share one count. */
  identity?: (value: Handle) => unknown;
  /**
   * Gives the library's own reference count, if `duplicate` raises it. After a call throws, the count shows whether the
   * call consumed its duplicate.
   */
  references?: (value: Handle) => number | undefined;
  /** For a type that iteration would consume: gives the elements as new handles, and leaves the object as it is. */
  elements?: (value: Handle) => Handle[];
  /** Converting the object to a primitive consumes it, so tsarc converts a duplicate. */
  consumedByConversion?: boolean;
  /** For a type whose objects are functions: the note for calling them. */
  called?: MemberNote;
  /** The methods that the library calls on the program's subclasses. */
  overrides?: Record<string, CallbackNote>;
}

/** Who owns a result. Arrays, plain objects and promises are searched, and the word applies to each handle in them. */
export type Result =
  /** tsarc frees the result. A result that is already counted, or is the receiver or an argument, is only retained. */
  | "owned"
  /** Something else owns the result. tsarc retains it if it is counted. */
  | "borrowed"
  /** The result is never freed. */
  | "immortal"
  /** tsarc does not free the result, which is valid only while the receiver lives. */
  | "dependent"
  /** The result is a typed array on the receiver's memory. */
  | "view"
  /** The result is a new array, record, Map or Set of values that others own. */
  | "fresh"
  /** As `fresh`, but the result's elements are new holders too, as in a list of entries. */
  | "freshNested";

export type Keep =
  /** The value is needed only during the call. */
  | "borrowed"
  /** The call frees the value, or takes it over. Arrays and plain objects are searched for handles. */
  | "consumed"
  /** The value is needed until the returned promise settles. */
  | "untilSettled"
  /** The value is needed while the receiver lives. */
  | "keptByReceiver"
  /** The value is needed while the result lives. */
  | "keptByResult"
  /** The receiver will free the value, which becomes the receiver's dependent. Arrays are searched for handles. */
  | "freedByReceiver"
  /** The result will free the value, which becomes the result's dependent. Arrays are searched for handles. */
  | "freedByResult"
  /** The value is borrowed, but the call may change what it `owns` or its place in a `tree`. */
  | "changed"
  /** The value is kept for an unknown time, so it becomes GC-owned. This is the default for functions. */
  | "collected";

export interface ArgumentNote {
  keep?: Keep;
  /** The argument is a function that the library calls. */
  callback?: CallbackNote;
  /** The argument is an iterable that the call reads. */
  iterated?: boolean;
  /** The call reads each of the argument's properties, running any getters. */
  enumerated?: boolean;
  /** The argument is an options object, and these properties have notes of their own. */
  fields?: Record<string, Argument>;
}

export type Argument = Keep | ArgumentNote;

export interface CallbackNote {
  /** For a callback that runs once for each element of an array: which of its arguments is the element's index. */
  indexAt?: number;
  /**
   * Who owns the callback's arguments. `borrowed` (the default): they last for one run of the callback. `held`: they
   * last until the library's call returns. `owned`: the callback must free them. `duplicated`: the library frees them
   * even if they are still needed, so the callback is given duplicates.
   */
  args?: "borrowed" | "held" | "owned" | "duplicated";
  /**
   * How long the library needs the callback's result. `held` (the default): as long as the callback itself. `latest`:
   * until the next result. `ignored`: not at all. `consumed`: the library takes the result over, or a duplicate if it
   * is shared. `iterated`: the result is an iterator, or a promise of one, that is `held` and whose values are
   * `consumed`.
   */
  result?: "held" | "latest" | "ignored" | "consumed" | "iterated";
}

export interface MemberNote {
  result?: Result;
  /** The result's real counted type, where it is declared as `any` or wrongly. `null` says that it is not a handle. */
  resultType?: string | null;
  /** The `view` result is a typed array, so reading an element straight from it needs no counting. */
  typedArray?: boolean;
  /** The result is a view of the argument at this position, if one is given. */
  viewOf?: number;
  /** The result is a function, and this is the note for calling it. */
  returns?: MemberNote;
  receiver?: Keep;
  /** The notes for the arguments, by position. */
  args?: Argument[];
  /** The note for each argument past the end of `args`. */
  rest?: Argument;
  /** The receiver keeps the first argument under this name, until a later call with the same name replaces or omits it. */
  holds?: string;
  /** With `manual: "freesReceiver"`: the call also frees all of the receiver's descendants in its `tree`. */
  recursive?: boolean;
  /**
   * The member is manual memory management, which `tsarc migrate` may remove. The value says what the call does: it
   * frees its receiver or its arguments, returns its receiver or its first argument, or runs its callback. The rest of
   * the note still applies.
   */
  manual?: "freesReceiver" | "freesArguments" | "returnsReceiver" | "returnsArgument" | "runsCallback";
  /**
   * The member reports how many objects are alive, so a function that uses it releases its variables only at the end of
   * their scopes.
   */
  observes?: boolean;
  /**
   * For a table in which the program can look the library's objects up, long after it has dropped them. This runs at the
   * start of each module that names the table, other than to list its keys.
   */
  lookedUp?: () => void;
  /**
   * The member is not safe in compiled code, so using it is an error. The text tells the user what to write instead.
   */
  refuse?: string;
  /**
   * A function that makes the call itself, for what the other fields cannot say. In the platform's notes, a string
   * names an entry point of the runtime.
   */
  via?: string | ((call: Call) => unknown);
  /** For `tsarc migrate`, which takes it that `via` may keep any argument: the declared types that it never keeps. */
  spares?: string[];
  /** For `tsarc migrate`: the options in the first argument that `via` keeps as the receiver's own properties. */
  exposes?: string[];
  /** For the platform's functions: where their operands go, in the notation that `classify/flow/platform.ts` reads. */
  flow?: string;
  /**
   * For the platform's functions: this call cancels calls whose `via` is this string. If any of those has a counted
   * operand, this call goes through the runtime too, even with no counted operand of its own.
   */
  cancels?: string;
  /**
   * The arguments are used by calls on the result, so they last to the end of that chain of calls. Unless the chain
   * gives `void` or is awaited, they become GC-owned.
   */
  lingers?: boolean;
  /**
   * For the platform's methods that loggers and spies often replace. If this one has been, its arguments become
   * GC-owned.
   */
  replaceable?: boolean;
}

/**
 * What a `via` function is given. The rest of its note has been applied to `args`, and will be applied to its result.
 */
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
  /** Keeps `value` alive until the returned function is called. */
  hold(value: unknown): () => void;
  /** Stops counting the handles in `value`: other code frees them. */
  disown<T>(value: T): T;
  /** Whether compiled code counts `value`. */
  isCounted(value: unknown): boolean;
  /** Wraps `fn` for the library to call. Its `held` results live as long as `owner`, or else until the call returns. */
  callback(fn: Handle, note: CallbackNote, owner?: unknown): Handle;
  /** Declares that `fn`, which the library gives to the program (a `resolve`, say), only borrows its arguments. */
  borrowing<T>(fn: T): T;
  /** Calls one of the program's functions, at any time. Its result lives while `use` runs. */
  run<T>(fn: Handle, args: unknown[], use: (result: Handle) => T): T;
  /** Runs `body` as a call of its own, for work that the library does later or many times. */
  nested<T>(body: (call: Call) => T): T;
  /** Takes over a value that a callback threw, or that its promise rejected with. It lives until the call returns. */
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
