import { defineNotes, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { has } from "./recognise.ts";
import { leftToFinalizer } from "./stand-ins.ts";
import { rustObject } from "./wasm-bindgen.ts";

const memory: TypeNote = { ...rustObject, plain: true };

const bytes = (value: Handle): number =>
  value.__wbg_ptr === 0 ? 0 : (value.heldBytes ?? value.get_width() * value.get_height() * 4);

const movesSecond: MemberNote = { args: ["borrowed", "consumed"] };
const movesThird: MemberNote = { args: ["borrowed", "borrowed", "consumed"] };
const movesBothColours: MemberNote = { args: ["borrowed", "consumed", "consumed"] };

/** Every colour passed to a function is moved, though its signature is that of a borrow. */
export const photon: Notes = defineNotes({
  package: "@silvia-odwyer/photon-node",
  versions: "~0.3.4",
  root: has("PhotonImage", "selective_greyscale"),
  types: {
    PhotonImage: {
      ...memory,
      is: has("__wbg_ptr", "get_raw_pixels"),
      bytes,
      standIn: (value) => leftToFinalizer(value, "__wbg_ptr", "free", bytes(value)),
    },
    Rgba: { ...memory, is: has("__wbg_ptr", "get_red", "get_alpha") },
    Rgb: { ...memory, is: has("__wbg_ptr", "get_red", "get_blue") },
  },
  members: {
    color_horizontal_strips: movesThird,
    color_vertical_strips: movesThird,
    duotone: movesBothColours,
    duotone_tint: movesSecond,
    mix_with_colour: movesSecond,
    monochrome_tint: movesSecond,
    padding_bottom: movesThird,
    padding_left: movesThird,
    padding_right: movesThird,
    padding_top: movesThird,
    padding_uniform: movesThird,
    selective_color_convert: movesBothColours,
    selective_desaturate: movesSecond,
    selective_hue_rotate: movesSecond,
    selective_lighten: movesSecond,
    selective_saturate: movesSecond,

    // These move the image too.
    putImageData: movesThird,
    selective_greyscale: { args: ["consumed", "consumed"] },
    to_image_data: { args: ["consumed"] },
  },
});
