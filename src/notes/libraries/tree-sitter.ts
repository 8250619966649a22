import { defineNotes, type MemberNote, type Notes, type TypeNote } from "../define.ts";

/** Its address is property `0`. Use after a free gives wrong answers and no exception. */
const addressed: TypeNote = {
  is: (value) => typeof value[0] === "number" && typeof value.delete === "function",
  free: (value) => value.delete(),
  freed: (value) => value[0] === 0,
  frees: ["delete"],
  plain: true,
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
  versions: "~0.27.2",
  types: {
    Parser: addressed,
    Tree: addressed,
    Query: addressed,
    LookaheadIterator: addressed,
    TreeCursor: {
      is: (value) => typeof value.gotoFirstChild === "function",
      free: (value) => value.delete(),
      freed: (value) => value.handles.every((word: number) => word === 0),
      frees: ["delete"],
      plain: true,
      owner: (value) => value.tree,
    },
    Node: {
      is: (value) => typeof value.childForFieldName === "function",
      plain: true,
      owner: (value) => value.tree,
    },
  },
  uncounted: ["Language"],
  // A node needs its tree, and not the node or cursor that it was read from.
  defaults: { read: { result: "owned" } },
  members: {
    "Node.tree": { result: "borrowed" },
    // A tree calls the parse callback again whenever a node's text is read.
    "Parser.parse": { args: ["keptByResult"] },
    "Tree.copy": {
      via: (call) => {
        const copy = call.own(call.invoke());
        call.keep(copy, copy.textCallback);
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
