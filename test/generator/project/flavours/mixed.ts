import { Port, Tile, flip } from "handles";

export type H = Tile | Port;
export const H: new () => H = Tile;
export function make(): H {
  return flip() ? new Tile() : new Port();
}
