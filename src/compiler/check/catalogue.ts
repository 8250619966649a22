// Every message of the compiler. `{name}` stands for a detail of the case.

export interface Message {
  severity: "error" | "warning";
  message: string;
  fix: string;
}

const error = (message: string, fix: string): Message => ({ severity: "error", message, fix });
const warning = (message: string, fix: string): Message => ({ severity: "warning", message, fix });

export const catalogue = {
  "refused-call": error("`{name}` cannot be used in compiled code.", "{advice}"),
  "managed-to-foreign": error(
    "`{callee}` is not compiled, and may keep this `{type}`. The collector cannot run a `dealloc`, so the object would never be freed.",
    "Write `bridge(…)` around it, and keep it in a variable or a field for as long as `{callee}` needs it.",
  ),
  "used-after-move": error(
    "This call frees `{name}`, which is used again afterwards, and its library cannot duplicate it.",
    "Use `{name}` before this call, or give the call a new value of its own.",
  ),
  "unnoted-package": {
    severity: "warning",
    message:
      "{package} has native code and objects with a `{method}()` method, but no API notes for them, so tsarc does not free them.",
    fix: 'Go on freeing them yourself, or write notes in tsarc.config.ts. `defineNotes({ package: "{package}" })` there ends this warning.',
  },
  "untested-version": warning(
    "{package} {version} is installed, and its notes were tested with {range}. So tsarc frees none of its objects.",
    'Install a version in that range. Or, once you have checked this one, add `defineNotes({ package: "{notes}", versions: "{version}" })` to tsarc.config.ts.',
  ),
  "unfit-notes": warning(
    'The notes for {package} name the {kind} "{name}", which the installed version lacks. So tsarc frees none of its objects.',
    "Install the version that the notes were written for, or update the package that ships them.",
  ),
  "dealloc-called": error(
    "`dealloc` runs by itself, once, for each class of the object. Calling it would run it twice.",
    "Remove the call. To free the object, let go of its last reference.",
  ),
  "dealloc-form": error(
    "`dealloc` must be a plain method: a field is never called, and the object is gone after an `await` or `yield`.",
    "Write `dealloc() { … }`.",
  ),
  "no-constructor": error(
    "`{name}` would make a Managed object without its constructor, and so without a count.",
    "Use `new`.",
  ),
  "init-unrelated": error(
    "`{name}` is named as an initialiser of `{self}`, but returns the unrelated class `{type}`.",
    "Return `this`, or rename the method so that its first word is not `init`.",
  ),
  "owning-getter": error(
    "The name or tag of the getter `{name}` says that its caller owns the result, which no reader of a property expects.",
    "Rename it, make it a method, or tag it `@returnsNotRetained`.",
  ),
  "consumes-hidden": error(
    "`{name}` {cause}, so a caller cannot tell which arguments it consumes, and one would be freed too soon or never.",
    "Remove the `@consumes` tag: compiled code needs none.",
  ),
  "conflicting-qualifiers": error("A place cannot be both `{qualifier}` and `{other}`.", "Keep one of them."),
  "misplaced-qualifier": error(
    "`{qualifier}` cannot qualify {place}.",
    "Remove it, or move it: `Copy` is for fields, `Autoreleasing` for locals and parameters, `Weak` and `Unretained` for all three. For weak elements, use records with a `Weak` field.",
  ),
  "autoreleasing-captured": error(
    "A closure captures the `Autoreleasing` variable `{name}`, and may run after its pool has drained.",
    "Remove the qualifier, or capture a plain copy of the variable.",
  ),
  "autoreleasing-suspends": error(
    "The `Autoreleasing` variable `{name}` is in scope at an `await` or `yield`, where its pool may drain.",
    "Remove the qualifier, or put the variable in a block that does not suspend.",
  ),
  "out-operand": error(
    "This `out(…)` cannot be written back.",
    "Give it a `let` variable that is not `Unretained`, and pass it straight to one of your own functions or constructors.",
  ),
  "out-in-pool": error(
    "The out-parameter `{name}` is set inside a pool, which frees the value before the caller can read it.",
    "Keep the value in a variable declared outside the pool, and set `{name}.value` afterwards.",
  ),
  "out-suspends": error(
    "The out-parameter `{name}` is written back when the call returns, before an async function or generator has finished.",
    "Return the value.",
  ),
  "out-captured": warning(
    "A closure captures the out-parameter `{name}`. If it runs inside a pool, or after the call, the value is lost.",
    "Let the closure set a variable, and set `{name}.value` afterwards.",
  ),
  "fresh-unowned": warning(
    "This new object is stored only in a `{qualifier}` place, so it is freed at the end of the statement.",
    "Keep it in a variable or field that owns it.",
  ),
  "closure-cycle": warning(
    "`{name}` stores a closure that captures `{name}`. They form a cycle, so `dealloc` waits for the cycle collector.",
    "Capture a weak variable: `const self: Weak<T> = {name}`.",
  ),
  "must-be-called": error(
    "`{name}` tells the compiler what to do, so it cannot be used as a value.",
    "Call it directly.",
  ),
  "unnamed-copy": error(
    "This store may reach the `Copy` field `{name}` without naming it, and so could not make the copy.",
    "Assign to each field by its name.",
  ),
} satisfies Record<string, Message>;

export type MessageCode = keyof typeof catalogue;
