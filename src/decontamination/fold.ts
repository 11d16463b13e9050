/** How text is made comparable: what each character becomes, and how much each word counts. */

/** The weight of one word. */
export const WORD = 4;

/** Scripts that set no spaces. Each of their characters is matched as a word, which counts for this much. */
const UNSPACED: [script: RegExp, weight: number][] = [
  [/[\p{sc=Han}\p{sc=Yi}]/u, WORD],
  [/[\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Bopomofo}]/u, WORD / 2],
  [/[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}\p{sc=Javanese}\p{sc=Balinese}]/u, WORD / 4],
];

/** Python also splits at the four separators below the space. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: those are the separators
const SPACE = /[\p{White_Space}\x1c-\x1f]/u;
/** All but letters, digits and marks; then accents, letters that serve as apostrophes, and what is invisible. */
const DROPPED = /[^\p{L}\p{N}\p{M}]|[\u0300-\u036f]|[\u02b9-\u02bf]|\p{Default_Ignorable_Code_Point}/gu;

const unspacedWeight = (text: string): number | undefined => UNSPACED.find(([script]) => script.test(text))?.[1];

export const weightOf = (word: string): number => unspacedWeight(word) ?? WORD;

/** What one character becomes: letters, a space or nothing. Folding that again changes no word. */
export function fold(character: string): string {
  if (SPACE.test(character)) return " ";
  const parts = [...character.normalize("NFKD")];
  // The round trip joins ẞ with ß and ss, and ς with σ.
  const caseless = parts.flatMap((part) => [...part.toLowerCase().toUpperCase()]).map((part) => part.toLowerCase());
  const kept = [...caseless.join("").replace(DROPPED, "")];
  return kept.map((part) => (unspacedWeight(part) ? ` ${part} ` : part)).join("");
}

/** Folded words as people read them. */
export function readable(words: readonly string[]): string {
  const spaced = words.map((word, at) =>
    unspacedWeight(word) && unspacedWeight(words[at - 1] ?? "") ? word : ` ${word}`,
  );
  return spaced.join("").trim().normalize("NFC");
}
