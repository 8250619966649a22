import { defineNotes, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { either, has } from "./recognise.ts";
import { leftToFinalizer } from "./stand-ins.ts";

/** Its address is property `0`. Use after a free gives wrong answers and no exception. */
const addressed: Omit<TypeNote, "is"> = {
  free: (value) => value.delete(),
  freed: (value) => value[0] === 0,
  frees: ["delete"],
  standIn: (value) => leftToFinalizer(value, 0, "delete"),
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
  globals: ["TreeSitter"],
  root: either(has("Parser", "Language", "Query"), has("init", "Language")),
  types: {
    Parser: {
      ...addressed,
      is: (value) => "setLanguage" in value && "delete" in value && typeof value[0] === "number",
    },
    Tree: {
      ...addressed,
      is: (value) => "getChangedRanges" in value && "delete" in value && typeof value[0] === "number",
    },
    Query: { ...addressed, is: (value) => "captures" in value && "delete" in value && typeof value[0] === "number" },
    LookaheadIterator: {
      ...addressed,
      is: (value) => "resetState" in value && "delete" in value && typeof value[0] === "number",
    },
    TreeCursor: {
      is: (value) => "gotoFirstChild" in value && "delete" in value && Object.hasOwn(value, "tree"),
      free: (value) => value.delete(),
      freed: (value) => value.handles.every((word: number) => word === 0),
      frees: ["delete"],
      plain: true,
      owner: (value) => value.tree,
    },
    Node: {
      is: (value) => "childForFieldName" in value && Object.hasOwn(value, "tree"),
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
