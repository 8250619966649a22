// The library as a script tag gives it: a global with no types.
declare const handles: any;

export type H = any;
export const H: new () => H = handles.Tile;
export function make(): H {
  return new handles.Tile();
}
