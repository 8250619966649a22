import { Tile } from "handles";

export type H = Tile;
export const H = Tile;
export function make(): H {
  return new Tile();
}
