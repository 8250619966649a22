// Notes for a package made by wasm-bindgen. Rust cannot lend JavaScript a reference, so every result is owned.
import type { SourceFile } from "typescript/ast";
import type { Keep, MemberNote } from "../define.ts";
import { type Declarations, type DeclaredMember, mentionsAny, typesWith } from "./declarations.ts";
import { type Moves, readGlue } from "./glue.ts";
import { type Draft, type Entry, question } from "./print.ts";

export function isWasmBindgenGlue(text: string): boolean {
  return /\b__wbg_\w+_free\b/.test(text) && /\.(__wbg_)?ptr\b/.test(text);
}

function noteFor(member: DeclaredMember, moves: Moves, handles: ReadonlySet<string>): MemberNote {
  // An async function uses what it borrows until it ends.
  const borrow: Keep = !member.isProperty && member.result.has("Promise") ? "untilSettled" : "borrowed";
  const parameters = member.isProperty ? [member.result] : member.parameters;
  const args = parameters.map((mentions, index): Keep => {
    const isHandle = mentionsAny(mentions, handles);
    if (moves.args.has(index) || (isHandle && moves.arrays.has(index))) return "consumed";
    if (mentions.has("Function")) return "collected";
    return isHandle ? borrow : "borrowed";
  });
  while (args.at(-1) === "borrowed" || args.at(-1) === "collected") args.pop();
  const receiver = moves.receiver ? "consumed" : member.owner === undefined || member.isStatic ? "borrowed" : borrow;
  return { ...(receiver !== "borrowed" && { receiver }), ...(args.length > 0 && { args }) };
}

export function wasmBindgenNotes(declarations: Declarations, scripts: readonly SourceFile[]): Draft {
  const types = typesWith(declarations, "free");
  const handles = new Set(types);
  const glue = readGlue(scripts, types);
  const members: Entry[] = [];
  for (const member of declarations.members.values()) {
    if (member.owner !== undefined && (!handles.has(member.owner) || member.name === "free")) continue;
    const moves = glue.functions.get(member.key);
    if (moves !== undefined) {
      const note = noteFor(member, moves, handles);
      if (Object.keys(note).length > 0) members.push({ key: member.key, note });
    } else if (member.parameters.some((mentions) => mentionsAny(mentions, handles))) {
      const moved = member.parameters.map((mentions): Keep =>
        mentionsAny(mentions, handles) ? "consumed" : "borrowed",
      );
      members.push(question(member.key, "it is not in the glue; does it move its arguments?", {}, { args: moved }));
    }
  }
  return {
    preface: ["API notes, read from the package's wasm-bindgen glue. Write them again when the package changes."],
    handle: [
      `is: (value) => typeof value.${glue.pointer} === "number" && typeof value.free === "function",`,
      "free: (value) => value.free(),",
      `freed: (value) => value.${glue.pointer} === 0,`,
      `frees: ["free"],`,
    ],
    types,
    defaults: { read: { result: "owned" } },
    members,
  };
}
