// Every message of the compiler. `{name}` stands for a detail of the case.

export interface Message {
  severity: "error" | "warning";
  message: string;
  fix: string;
}

const error = (message: string, fix: string): Message => ({ severity: "error", message, fix });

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
  "unnoted-package": {
    severity: "warning",
    message:
      "This object has a `{method}()` method, but {package} has no API notes, so tsarc does not free its objects.",
    fix: "If wasm-bindgen or Embind made it, run `tsarc notes {package} --out tsarc.config.ts`. Otherwise write its notes by hand.",
  },
  unsupported: error("tsarc cannot count through {construct}.", "{advice}"),
  internal: error(
    "tsarc's own check of this function's counting failed: {fault}. This is a fault in tsarc.",
    "Please report it. Until it is fixed, split the function or move it to a manual file.",
  ),
} satisfies Record<string, Message>;

export type MessageCode = keyof typeof catalogue;
