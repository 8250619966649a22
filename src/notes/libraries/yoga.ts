import { defineNotes, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { has } from "./recognise.ts";

/** A wrapper's only property is Embind's record, whose only number is the address. The names of both are minified. */
function addressOf(wrapper: Handle): unknown {
  return Object.values(wrapper[Reflect.ownKeys(wrapper)[0]]).find((each) => typeof each === "number");
}

/**
 * Nothing shows that one has been freed, and a second free corrupts the heap. There is no stand-in: uncompiled code can
 * drop a wrapper and still reach the node through another.
 */
const allocated: Omit<TypeNote, "is"> = { free: (value) => value.free(), frees: ["free"] };

const isNode = has("insertChild", "getComputedLayout", "isAliasOf");
const isConfig = has("setPointScaleFactor", "setErrata", "isAliasOf");

const relative: MemberNote = { result: "borrowed" };
const movesChild: MemberNote = { args: ["changed"] };
/** A node reads its configuration at each layout. */
const configured: MemberNote = { args: ["keptByResult"] };

export const yoga: Notes = defineNotes({
  package: "yoga-layout",
  versions: ">=3.0.0 <3.3.0",
  globals: ["Yoga"],
  root: has("FLEX_DIRECTION_ROW", "Node", "Config"),
  types: {
    Node: {
      ...allocated,
      is: isNode,
      bytes: () => 640,
      identity: addressOf,
      tree: {
        parent: (node) => node.getParent(),
        children: (node) => Array.from({ length: node.getChildCount() }, (_, index) => node.getChild(index)),
        leftWhenFreed: true,
      },
    },
    Config: { ...allocated, is: isConfig, bytes: () => 64 },
  },
  uncounted: ["Yoga"],
  members: {
    create: configured,
    createWithConfig: configured,
    destroy: { manual: "freesArguments" },
    "Node.freeRecursive": { manual: "freesReceiver", recursive: true },
    "Node.getChild": relative,
    "Node.getParent": relative,
    "Node.insertChild": movesChild,
    "Node.removeChild": movesChild,
    "Node.setMeasureFunc": { holds: "measure" },
    "Node.unsetMeasureFunc": { holds: "measure" },
    "Node.setDirtiedFunc": { holds: "dirtied" },
    "Node.unsetDirtiedFunc": { holds: "dirtied" },
  },
});
