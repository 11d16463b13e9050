const WORDS = 624;
const SHIFT = 397;

/** Python's `random.Random`: MT19937, giving the same draws for the same integer seed. */
export class Random {
  private readonly state = new Int32Array(WORDS);
  private next = WORDS;

  constructor(seed: number) {
    const size = Math.abs(seed);
    const key = size < 2 ** 32 ? [size] : [size % 2 ** 32, Math.floor(size / 2 ** 32)];
    const { state } = this;
    const spread = (at: number, factor: number): number => Math.imul(state[at - 1]! ^ (state[at - 1]! >>> 30), factor);
    state[0] = 19650218;
    for (let at = 1; at < WORDS; at++) state[at] = spread(at, 1812433253) + at;
    for (let round = 0; round < 2 * WORDS - 1; round++) {
      const at = 1 + (round % (WORDS - 1));
      const part = round % key.length;
      state[at] =
        round < WORDS
          ? (state[at]! ^ spread(at, 1664525)) + key[part]! + part
          : (state[at]! ^ spread(at, 1566083941)) - at;
      if (at === WORDS - 1) state[0] = state[at]!;
    }
    state[0] = 1 << 31;
  }

  /** A float in [0, 1). */
  random(): number {
    return ((this.word() >>> 5) * 2 ** 26 + (this.word() >>> 6)) / 2 ** 53;
  }

  /** Fills `picks` as `choices(range(size), k)` does. */
  choose(picks: Int32Array, size: number): void {
    for (let at = 0; at < picks.length; at++) picks[at] = this.random() * size;
  }

  /** `count` different items of `pool`, in the order drawn. */
  sample<T>(pool: readonly T[], count: number): T[] {
    if (count > pool.length) throw new RangeError(`cannot draw ${count} of ${pool.length}`);
    const smallPool = 21 + (count > 5 ? 4 ** Math.ceil(Math.log(count * 3) / Math.log(4)) : 0);
    if (pool.length <= smallPool) {
      const left = [...pool];
      return Array.from({ length: count }, () => {
        const at = this.below(left.length);
        const drawn = left[at]!;
        left[at] = left.at(-1)!;
        left.pop();
        return drawn;
      });
    }
    const places = new Set<number>();
    while (places.size < count) places.add(this.below(pool.length));
    return [...places].map((at) => pool[at]!);
  }

  private below(limit: number): number {
    for (;;) {
      const value = this.word() >>> Math.clz32(limit);
      if (value < limit) return value;
    }
  }

  private word(): number {
    if (this.next === WORDS) this.twist();
    let value = this.state[this.next++]!;
    value ^= value >>> 11;
    value ^= (value << 7) & 0x9d2c5680;
    value ^= (value << 15) & 0xefc60000;
    return value ^ (value >>> 18);
  }

  private twist(): void {
    const { state } = this;
    for (let at = 0; at < WORDS; at++) {
      const mixed = (state[at]! & 0x80000000) | (state[at === WORDS - 1 ? 0 : at + 1]! & 0x7fffffff);
      const far = state[at < WORDS - SHIFT ? at + SHIFT : at + SHIFT - WORDS]!;
      state[at] = far ^ (mixed >>> 1) ^ (-(mixed & 1) & 0x9908b0df);
    }
    this.next = 0;
  }
}
