import fc from "fast-check";
import { passagesIn } from "../../bench/rig/real-text.js";
import { range } from "../../src/collections.js";
import { fold } from "../../src/decontamination/fold.js";
import { Matcher } from "../../src/decontamination/matcher.js";
import { indexPhrases } from "../../src/decontamination/phrases.js";
import { Words } from "../../src/decontamination/words.js";
import { Hook } from "../../src/tasks/hooks.js";
import { check, FORMATS, wordsOf } from "../support/contamination.js";
import { DATASETS, describeShared, jsonl } from "../support/files.js";

const corpus = (...texts) => ({ "c.jsonl": FORMATS["c.jsonl"](texts) });
const naiveWords = (text) => [...text].map(fold).join("").split(" ").filter(Boolean);

describe("folding", () => {
  test.each([
    ["Don’t “STOP”—now…", 'don\'t "stop"--now...'],
    ["ΟΔΥΣΣΕΎΣ Straße İstanbul", "οδυσσεύς STRASSE istanbul"],
    ["ﬁrst ２ｎｄ cafe\u0301 한글", "first 2nd café 한글".normalize("NFD")],
    ["a\u00a0b\u3000c\u2028d\x1ce hy\u00adphen\u200b", "a b c d e hyphen"],
    ["it´s itʼs 𝐁𝐨𝐥𝐝 −5 😀", "its its bold -5"],
    ["ｶﾞｽ、東京。", "ガ ス 東京"],
  ])("makes %j equal to %j", (a, b) => expect(naiveWords(a)).toEqual(naiveWords(b)));

  test("gives each character the words of its capital and of its parts", () => {
    const differing = range(0x20000)
      .map((point) => String.fromCodePoint(point))
      .filter((character) => /[\p{L}\p{N}]/u.test(character) && !/\s/.test(character.normalize("NFKD")))
      .filter((character) => {
        const forms = [character, character.toUpperCase(), character.normalize("NFD"), fold(character)];
        return new Set(forms.map((form) => naiveWords(form).join(" "))).size > 1;
      });
    expect(differing).toEqual([]);
  });

  test("is the same in the hot loop, for any text and wherever its slices end", () => {
    const text = fc.string({
      unit: fc.oneof(fc.string({ unit: "binary", maxLength: 1 }), fc.constantFrom(..."a ,\ud83d")),
    });
    fc.assert(
      fc.property(text, fc.constantFrom(0, 8185, 8190), (own, lead) => {
        const [words, other] = [new Words(), new Words()];
        words.add("x".repeat(lead) + own);
        other.add(own);
        words.add(" ");
        expect(words.list()).toEqual(naiveWords("x".repeat(lead) + own));
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe("matching", () => {
  /** The share of a query's words that lie in a run of n which some row has, or null if it is too short. */
  function naiveShare(query, rows, ngram) {
    const words = naiveWords(query);
    if (words.length < Math.min(8, ngram)) return null;
    const length = Math.min(ngram, words.length);
    const texts = rows.map((row) => ` ${naiveWords(row).join(" ")} `);
    const covered = new Set(
      range(words.length - length + 1)
        .filter((at) => texts.some((text) => text.includes(` ${words.slice(at, at + length).join(" ")} `)))
        .flatMap((at) => range(length, at)),
    );
    return covered.size / words.length;
  }

  test("agrees with a naive search in every format, at any size of shard", async () => {
    // "ab" and "ba" have one hash, so only their letters tell them apart.
    const word = fc.constantFrom("ab", "A,b", "ba", "ab", "É", "字", "ab", "ab");
    const text = (most) =>
      fc.array(word, { minLength: 1, maxLength: most, size: "max" }).map((words) => words.join(" "));
    const property = fc.asyncProperty(
      fc.array(text(25), { minLength: 1, maxLength: 8 }),
      fc.array(text(120), { minLength: 1, maxLength: 60, size: "max" }),
      fc.constantFrom(...Object.keys(FORMATS)),
      fc.constantFrom(2, 5, 8, 9, 13),
      fc.integer({ min: 100, max: 8000 }),
      async (queries, rows, name, ngram, shardBytes) => {
        const found = await check(queries, { [name]: FORMATS[name](rows) }, { ngram, shardBytes });
        const shares = queries.map((_, id) =>
          found.too_short_docs.includes(id)
            ? null
            : (found.flagged_docs.find(({ doc_id }) => doc_id === id)?.share ?? 0),
        );
        const whole = name === "c.txt" ? [rows.join(" ")] : rows;
        expect(shares).toEqual(queries.map((query) => naiveShare(query, whole, ngram)));
        for (const { line, words } of found.flagged_docs) {
          const rest = naiveWords(rows.slice(line - 1, name === "c.txt" ? undefined : line).join(" "));
          const place = ` ${rest.join(" ")} `.indexOf(` ${naiveWords(words).join(" ")} `);
          expect(place).toBeGreaterThanOrEqual(0);
          expect(place).toBeLessThan(naiveWords(rows[line - 1]).join(" ").length);
        }
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 150 });
  });

  test("finds a phrase at every place in its buffer, and after a word longer than that", () => {
    const phrase = wordsOf("p", 13);
    const phrases = indexPhrases([{ words: phrase, weights: "4".repeat(13) }], 13);
    for (const lead of [...range(300, 16_300), 70_000]) {
      const matcher = new Matcher(phrases);
      matcher.feed(`${"x".repeat(lead)} ${phrase} ${"y".repeat(200)}`, 7);
      expect(matcher.matches()).toEqual([{ query: 0, spans: [[0, 13]], longest: [0, 13], line: 7 }]);
    }
  });

  test("takes 13 words of a long query, all of a short one, and none of a shorter", async () => {
    const docs = [wordsOf("a", 26), wordsOf("b", 26), wordsOf("c", 8), wordsOf("d", 12), wordsOf("e", 7), ""];
    const found = await check(docs, corpus(wordsOf("a", 13), wordsOf("b", 12), docs[2], wordsOf("d", 11), docs[4]));
    expect(found).toMatchObject({ checked: 4, flagged: 2, too_short: 2, too_short_docs: [4, 5] });
    expect(found.flagged_docs).toEqual([
      { doc_id: 0, file: expect.stringMatching(/c\.jsonl$/), line: 1, words: wordsOf("a", 13), share: 0.5 },
      { doc_id: 2, file: expect.any(String), line: 3, words: docs[2], share: 1 },
    ]);
  });

  test("matches scripts without spaces by characters, and not on a stock phrase", async () => {
    const chinese = "患者因持续发热三天并伴有剧烈咳嗽而入院治疗";
    const [japanese, thai] = ["次のうち正しいものはどれか", "ข้อใดต่อไปนี้ถูกต้องที่สุด"];
    const docs = [chinese, `${japanese}、肝臓の働きについて選びなさい`, `${thai}เกี่ยวกับการทำงานของตับในร่างกายมนุษย์`];
    const some = await check(docs, corpus(`昨天，${chinese.slice(2, 9)}，${chinese.slice(9, 15)}。`, japanese, thai));
    expect(some).toMatchObject({ checked: 3, flagged_docs: [{ doc_id: 0, words: chinese.slice(2, 15) }] });
    expect((await check(docs, corpus(...docs))).ids).toEqual([0, 1, 2]);
  });
});

describe("a template's wording", () => {
  const [lead, middle] = [wordsOf("lead", 20), wordsOf("mid", 15)];
  const docs = range(12).map((id) => ({ q: `What ${wordsOf(`q${id}`, 5)}`, r: wordsOf(`r${id}`, 4) }));
  docs[11].q = "Why";
  const prompt = ({ q, r }) => `${lead} ${q}\n${middle} ${r} Answer:`;

  test.each([
    ["in Jinja", docs, { doc_to_text: prompt({ q: "{{q}}", r: "{{r}}" }) }],
    ["in a hook", docs, { doc_to_decontamination_query: new Hook("prompt", prompt) }],
    ["in the data", docs.map(prompt), {}],
  ])("flags nothing %s, and hides nothing", async (_, own, keys) => {
    const planted = `${docs[1].q} ${middle} ${docs[1].r}`;
    const found = await check(own, corpus(prompt({ q: "What else", r: "then" }), prompt(docs[11]), planted), { keys });
    expect(found).toMatchObject({ too_short_docs: [11], flagged_docs: [{ doc_id: 1, line: 3, share: 1 }] });
  });

  test("is known from a single document, and where it touches a word", async () => {
    const keys = { doc_to_text: `${lead}:{{q}}{% if q %} ${middle}{% endif %}` };
    expect((await check([wordsOf("a", 9)], corpus(lead, middle), { keys })).ids).toEqual([]);
    expect((await check([wordsOf("a", 9)], corpus(wordsOf("a", 9)), { keys })).ids).toEqual([0]);
  });

  test("is not a passage that a few documents share", async () => {
    const shared = range(3).map((id) => `${lead} ${wordsOf(`q${id}`, 3)}`);
    expect((await check(shared, corpus(lead))).ids).toEqual([0, 1, 2]);
  });
});

test("the query is the text, the target of a rolling task, or the right context", async () => {
  const doc = { q: wordsOf("q", 9), a: wordsOf("a", 9), options: ["no", wordsOf("o", 3)], right: 1 };
  const files = corpus(doc.q, `${doc.options[1]} ${doc.a}`);
  const matched = async (keys) => (await check([doc], files, { keys })).flagged_docs[0].words;
  expect(await matched({})).toBe(doc.q);
  expect(await matched({ output_type: "loglikelihood_rolling" })).toBe(doc.a);
  expect(await matched({ doc_to_text: "right", doc_to_choice: "options" })).toBe(`${doc.options[1]} ${doc.a}`);
  await expect(matched({ doc_to_decontamination_query: "option" })).rejects.toThrow('there is no column "option"');
});

test("a match runs across messages and named fields, and not across rows", async () => {
  const [first, second] = [wordsOf("a", 7), wordsOf("b", 7)];
  const flagged = async (rows, fields) =>
    (await check([`${first} ${second}`], { "c.jsonl": jsonl(rows) }, { fields })).flagged;
  const parts = [{ type: "text", text: second }];
  const messages = [
    { role: "user", content: first },
    { role: "assistant", content: parts },
  ];
  expect(await flagged([{ text: null }, { prompt: "x", messages }])).toBe(1);
  expect(
    await flagged([
      {
        conversations: [
          { from: "human", value: first },
          { from: "gpt", value: second },
        ],
      },
    ]),
  ).toBe(1);
  expect(await flagged([{ q: first, meta: { a: second } }], ["q", "meta.a"])).toBe(1);
  expect(await flagged([{ n: 1, body: `${first} ${second}` }])).toBe(1);
  expect(await flagged([{ text: first }, { text: second }])).toBe(0);
});

describeShared("in real text", () => {
  const SPELLINGS = [
    (text) => text.toUpperCase(),
    (text) => text.replaceAll("'", "’").replaceAll('"', "”").replaceAll(" ", "\u00a0 "),
    (text) => text.replace(/[!-~]/g, (ascii) => String.fromCharCode(ascii.charCodeAt(0) + 0xfee0)).normalize("NFD"),
    (text) => `**${text.replace(/[.,]/g, "").replaceAll("fi", "ﬁ").replaceAll(" ", "\t")}**`,
    (text) => text.split(/\s+/).slice(10, 30).join(" "),
  ];

  test.each(Object.keys(FORMATS))("planted documents are all found in %s, and no others", async (name) => {
    const docs = (await passagesIn(DATASETS, ["EleutherAI/lambada*/**/*.parquet"])).slice(0, 280);
    const rows = await passagesIn(DATASETS, ["bigbio/pubmed_qa/*/test/*.parquet"]);
    const planted = range(70).map((at) => ({ doc_id: 4 * at, line: 1 + 17 * at }));
    for (const { doc_id, line } of planted)
      rows[line - 1] += ` ${SPELLINGS[line % SPELLINGS.length](docs[doc_id])} end`;
    const found = await check(docs, { [name]: FORMATS[name](rows) }, { shardBytes: 7001 });
    expect(found.flagged_docs.map(({ doc_id, line }) => ({ doc_id, line }))).toEqual(planted);
  });
});
