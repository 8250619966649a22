import remapping, { type EncodedSourceMap } from "@jridgewell/remapping";

export interface SourceMapJson {
  version: number;
  file?: string;
  sourceRoot?: string;
  sources: string[];
  sourcesContent?: string[];
  names: string[];
  mappings: string;
}

/** Joins the maps of successive edits of one file, last edit first. Everything but the positions comes from `frame`. */
export function chainMaps(
  frame: SourceMapJson,
  steps: readonly Pick<SourceMapJson, "names" | "mappings">[],
): SourceMapJson {
  const maps = steps.map(({ names, mappings }): EncodedSourceMap => ({
    version: 3,
    sources: ["source"],
    names,
    mappings,
  }));
  const { names, mappings } = remapping(maps, () => null);
  return { ...frame, names, mappings: mappings as string };
}

/** The address to write after `sourceMappingURL=`. */
export function inlineMap(map: SourceMapJson): string {
  return `data:application/json;base64,${Buffer.from(JSON.stringify(map)).toString("base64")}`;
}
