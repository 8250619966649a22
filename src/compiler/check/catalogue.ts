// Every message of the compiler. `{name}` stands for a detail of the case.

export interface Message {
  severity: "error" | "warning";
  message: string;
  fix: string;
}

const error = (message: string, fix: string): Message => ({ severity: "error", message, fix });
const warning = (message: string, fix: string): Message => ({ severity: "warning", message, fix });

const BRIDGES =
  "bridge(x) (no change of owner), bridgeRetained(x) (adds a reference for the other side) or bridgeTransfer(x) (takes one over)";

export const catalogue = {
  "unresolved-import": error(
    "Cannot find the module {module}. Its handles would have the type `any`, and go uncounted.",
    "Install the package and its types, or correct the path.",
  ),
  "manual-free": error(
    "`{name}` manages memory by hand. In compiled code that would free an object twice, or too soon.",
    "Remove it (`tsarc migrate` does), or start the file with `// @tsarc manual`.",
  ),
  "using-counted": error("`using` would free this {type} while others may still own it.", "Write `const`."),
  "refused-call": error("`{name}` cannot be used in compiled code.", "{advice}"),
  "escape-to-any": error(
    "A value of type `{type}` becomes `{target}`, where its owners cannot be counted.",
    `Give the place a type that shows what it holds, or write ${BRIDGES}.`,
  ),
  "escape-from-any": error(
    "A value of type `any` becomes `{type}`, and nothing says who owns it.",
    "Give the value its type where it is made, or write bridge(x) to borrow it or bridgeTransfer(x) to take it over.",
  ),
  "escape-to-foreign": error(
    "A value of type `{type}` goes to `{callee}`, which is not compiled and has no API notes. It may keep or free it.",
    `Write notes for it, or write ${BRIDGES}.`,
  ),
  "escape-from-foreign": error(
    "`{callee}` gives a value of type `{type}`, and nothing says whether it is owned or borrowed.",
    "Write notes for it, tag it `@returnsRetained` or `@returnsNotRetained`, or wrap the call in bridge(…) or bridgeTransfer(…).",
  ),
  "escape-hidden": error(
    "This `{type}` may be a Managed or library object, and {place}. Nothing could free it afterwards.",
    `Pass what the other side needs, such as text, a record or a closure, or write ${BRIDGES}.`,
  ),
  "made-through-any": error(
    "`{name}` makes an object of {package}, but is called through `any`, so nothing would free the object.",
    "Remove the cast, or cast only the argument that needs it. To free the object yourself, wrap the call in bridge(…).",
  ),
  "undeclared-class": error(
    "{package} does not declare the class `{name}`, so nothing says whether its objects need freeing.",
    "To have the object freed, write `bridgeTransfer<T>(new …)`, where `T` is a counted type of the library. Otherwise write `bridge(new …)`.",
  ),
  "hidden-method": error(
    "`{type}` is used as `{target}`, which hides that its method `{method}` is the library's and gives handles.",
    "Keep the library's type, or wrap it: `{ {method}: (…args) => value.{method}(…args) }`.",
  ),
  "view-escapes": error(
    "This view of a library object's memory reaches {place}, and could outlive the object.",
    "Copy it with `.slice()`.",
  ),
  "used-after-move": error(
    "This call frees `{name}`, which is used again afterwards, and its library cannot duplicate it.",
    "Make a new value for each call that consumes one.",
  ),
  "cannot-move": error(
    "This call frees its operand, which something else still owns, and its library cannot duplicate it.",
    "Pass a new value, or a local variable that no closure captures and that is not used again.",
  ),
  "setter-moves": error(
    "Assigning to `{name}` frees the value, which something else still owns.",
    "Assign the result of a call or of `new` directly.",
  ),
  "unnoted-package": {
    severity: "warning",
    message:
      "{package} has native code and objects with a `{method}()` method, but no API notes for them, so tsarc does not free them.",
    fix: 'Go on freeing them yourself, or write notes in tsarc.config.ts. `defineNotes({ package: "{package}" })` there ends this warning.',
  },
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
    "Call it directly, through its own type. If it has a `@consumes` tag, wrap it as in `(x) => f(x)`, or give the other declaration the same tag. If it passes a parameter to a call that frees it, give that call a new value instead.",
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
  unsupported: error("tsarc cannot count through {construct}.", "{advice}"),
  internal: error(
    "tsarc's own check of this function's counting failed: {fault}. This is a fault in tsarc.",
    "Please report it. Until it is fixed, split the function or move it to a manual file.",
  ),
} satisfies Record<string, Message>;

export type MessageCode = keyof typeof catalogue;
