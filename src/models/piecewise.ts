import { commonPrefixLength } from "../collections.js";

const PIECE = 100;
/** A piece ends before a space between two letters. */
const CUT = new RegExp(`.{${PIECE},}?[a-z](?= [a-z])`, "isy");

/**
 * Encodes texts in pieces, and takes from the last text those pieces that the next one starts with too. It is only
 * for tokenizers whose tokens never depend on what lies across a space between two letters.
 */
export function piecewise(encode: (text: string) => number[]): (text: string) => number[] {
  let last = "";
  const ids: number[] = [];
  const cuts = [{ characters: 0, tokens: 0 }];
  return (text) => {
    // Such as the stops that are encoded between two prompts.
    if (text.length < PIECE) return encode(text);
    const shared = commonPrefixLength(text, last);
    // The space and the letter after a cut must be shared too.
    while (cuts.length > 1 && cuts.at(-1)!.characters + 2 > shared) cuts.pop();
    let { characters } = cuts.at(-1)!;
    ids.length = cuts.at(-1)!.tokens;
    last = text;
    for (CUT.lastIndex = characters; CUT.test(text); characters = CUT.lastIndex) {
      for (const id of encode(text.slice(characters, CUT.lastIndex))) ids.push(id);
      cuts.push({ characters: CUT.lastIndex, tokens: ids.length });
    }
    return ids.concat(encode(text.slice(characters)));
  };
}
