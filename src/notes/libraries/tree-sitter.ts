import { defineNotes, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { either, has, orItsClass, type Test } from "./recognise.ts";
import { after, copyOf, leftToFinalizer } from "./stand-ins.ts";

/** Finalizers came in 0.27, along with `Language.loadSync`. An object with no language is taken to have a finalizer. */
function standIn(value: Handle): Handle {
  if (!value.language || "loadSync" in value.language.constructor) return leftToFinalizer(value, 0, "delete");
  const copy = copyOf(value, ["0", "1"]);
  after(value, ["delete"], () => void (copy[0] = 0));
  return copy;
}

/** Its address is property `0`. Use after a free gives wrong answers and no exception. */
const addressed: Omit<TypeNote, "is"> = {
  free: (value) => value.delete(),
  freed: (value) => value[0] === 0,
  frees: ["delete"],
  standIn,
  plain: true,
};

/** Every record in a result meets these tests, and one read is much quicker than `in` on so many shapes. */
function deletable(...names: PropertyKey[]): Test {
  const test = has(...names);
  return (value) => value.delete !== undefined && test(value);
}

const lookahead: TypeNote = { ...addressed, is: deletable("resetState", 0) };

const node: TypeNote = {
  // Every array and record in a result meets this test, and a read is much quicker than `in` on so many shapes.
  is: (value) => value.childForFieldName !== undefined && "tree" in value,
  plain: true,
  owner: (value) => value.tree,
};

/** The cursor now points into the tree of its argument. */
const changesTree: MemberNote = {
  via: (call) => {
    call.invoke();
    call.keep(call.receiver, call.receiver.tree, "tree");
  },
};

/** The progress callback runs during the call only. */
const borrowsOptions: MemberNote = { args: ["borrowed", "borrowed"] };

export const treeSitter: Notes = defineNotes({
  package: "web-tree-sitter",
  versions: ">=0.22.0 <0.28",
  globals: ["TreeSitter"],
  root: either(has("Parser", "Language", "Query"), has("init", "Language")),
  classes: {
    Language: has("nodeTypeForId", "fieldIdForName"),
    Parser: orItsClass(has("setLanguage", "initialize", "delete")),
    Query: orItsClass(has("captures", "predicatesForPattern", "delete")),
  },
  types: {
    // The types are tested in order, and nearly every result is a node.
    Node: node,
    Parser: { ...addressed, is: deletable("setLanguage", 0) },
    Tree: { ...addressed, is: deletable("getChangedRanges", 0) },
    Query: { ...addressed, is: deletable("captures", 0) },
    LookaheadIterator: lookahead,
    TreeCursor: {
      is: (value) => value.delete !== undefined && "gotoFirstChild" in value && Object.hasOwn(value, "tree"),
      free: (value) => value.delete(),
      freed: (value) => (value.handles ?? [value[0], value[1], value[2]]).every((word: number) => word === 0),
      frees: ["delete"],
      plain: true,
      owner: (value) => value.tree,
    },
    // Their names up to 0.24.
    LookaheadIterable: lookahead,
    SyntaxNode: node,
  },
  uncounted: ["Language"],
  // A node needs its tree, and not the node or cursor that it was read from.
  defaults: { read: { result: "owned" } },
  members: {
    "Node.tree": { result: "borrowed" },
    "SyntaxNode.tree": { result: "borrowed" },
    // A tree calls the parse callback again whenever a node's text is read.
    "Parser.parse": { args: ["keptByResult"] },
    "Tree.copy": {
      via: (call) => {
        const copy = call.own(call.invoke());
        if (call.isCounted(copy)) call.keep(copy, copy.textCallback);
        return copy;
      },
    },
    "Parser.setLogger": {
      args: ["borrowed"],
      via: (call) => {
        call.keep(call.receiver, call.args[0], "logger");
        return call.invoke();
      },
    },
    "Parser.getLogger": { result: "borrowed" },
    "Query.captures": borrowsOptions,
    "Query.matches": borrowsOptions,
    "TreeCursor.reset": changesTree,
    "TreeCursor.resetTo": changesTree,
  },
});
