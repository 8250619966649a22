// The parts of a function and of a module. The emit pass puts a frame and a calling convention around them.
import type { Node, SourceFile } from "typescript/ast";
import type { Code, Replacement, Span } from "./code.ts";
import type { Graph, Slot } from "./graph.ts";
import type { Library } from "./notes.ts";

/** The body of a package's function as it was written, which runs when `test` finds only plain data. */
export interface PlainBody {
  test: Code;
  body: Node;
  /** Set if the body needs a scope of its own: the parameters as written, and the arguments for them. */
  scope?: { parameters: readonly Node[]; given: readonly Code[] };
}

export interface FunctionCode {
  unit: Graph;
  isAsync: boolean;
  isGenerator: boolean;
  /** The function hands a counted result to its caller. */
  hands: boolean;
  /** Even a caller that is not compiled gets a reference with a Managed result. */
  returnsRetained: boolean;
  /** What the function throws may be counted. */
  throwsCounted: boolean;
  /** The replacements in front of the body, in source order. */
  head: readonly Replacement[];
  /** The last parameter if that is a rest, and where another parameter could be added. */
  list: { rest?: { node: Node; name: Node; position: number }; end: number; needsComma: boolean };
  /** Expressions that run at the call, which for a generator is before its body starts. */
  entry: readonly Code[];
  /** Statements that run at the start of the body. */
  start: Code;
  /** Whether `entry` or `start` is needed even if the unit owns nothing. */
  alwaysStarts: boolean;
  /** The source that `body` replaces: the statements after any directives, or an arrow's expression. */
  range: Span;
  isExpression: boolean;
  followsDirective: boolean;
  body: Code;
  /** The variables of the function's outermost scope. */
  variables: readonly Slot[];
  plain: PlainBody | undefined;
}

export interface ModuleCode {
  source: SourceFile;
  isCommonJs: boolean;
  /** Where the module's statements start, after any directives. */
  start: number;
  followsDirective: boolean;
  body: Code;
  /** A manual file has none of these. */
  counting?: {
    unit: Graph;
    /** The hidden variables for the boxes of the module's own variables. */
    boxes: readonly string[];
    /** The libraries that the runtime must be able to recognise. */
    libraries: readonly Library[];
    /** The module may call a timer's `refresh`. */
    refreshes: boolean;
    /** The tables of libraries in which the module may look objects up. */
    tables: readonly { key: string; notes: Library }[];
    /** The module must load the runtime even if it calls none of it. */
    needsRuntime: boolean;
  };
}

/** What lowering gives for one file. */
export interface FileCode {
  code: Code;
  graphs: Graph[];
  /** Starts every hidden name. It is longer than `$` where the source has names like the compiler's own. */
  prefix: string;
  /** The libraries that the project may meet. */
  libraries: readonly Library[];
}
