import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fetchNamesake, scripted, writeQuizOn } from "../../bench/rig/script.js";
import { range, sum } from "../../src/collections.js";
import { filesIn, launch, lmAssay, PYTHIA, resultsIn, samplesIn, start, succeeded, until } from "../support/command.js";
import { FORMATS, wordsOf } from "../support/contamination.js";
import { folderWith, ROOT } from "../support/files.js";

const DOCS = range(20).map((id) => ({ question: wordsOf(`d${id}`, id < 17 ? 20 : 3), label: id % 4 }));
const FLAGGED = [1, 4, 5, 10];
const rowsOf = (ids) => FORMATS["c.jsonl"](ids.map((id) => `Seen: ${DOCS[id].question}.`));

function setting(files) {
  const folder = folderWith(files);
  writeQuizOn(folder, DOCS, "question");
  const options = { cwd: folder, env: { ...scripted(), LM_ASSAY_HOME: folderWith() } };
  const json = async (args) => JSON.parse((await succeeded(lmAssay([...args, "--json"], options))).stdout);
  return { folder, options, json };
}
const CHECK = ["decontaminate", "-t", "quiz.yaml", "--decontamination_corpus", "train"];

beforeAll(() => fetchNamesake(folderWith()));

test("a run gives each metric over the clean documents too, and shares its findings with later ones", async () => {
  const { folder, options, json } = setting({
    "train/c.jsonl": rowsOf(FLAGGED),
    "all.yaml": `group: all\naggregate_metric_list: [{metric: acc}]\ntask:
      - {task: quiz, should_decontaminate: true}
      - {task: seen, include: quiz.yaml, doc_to_decontamination_query: "{{label}}"}`,
  });
  const run = [...PYTHIA, "--include_path", ".", "-t", "all", "--log_samples", "-o", "out"];
  const unchecked = await succeeded(lmAssay(run, options));
  const output = join(folder, "out");
  expect(unchecked.stdout).toContain("quiz: not checked for contamination");
  expect(resultsIn(output).assay.decontamination).toEqual({ quiz: { checked: 0, flagged: null, too_short: null } });

  const { stdout } = await succeeded(lmAssay([...run, "--decontamination_corpus", "train"], options));
  expect(stdout).toContain(
    "quiz: 4 of 17 documents are in the corpus, and 3 more are too short to check; 13 are clean.",
  );
  const { results, assay } = resultsIn(output);
  expect(assay.decontamination).toEqual({
    quiz: { checked: 17, flagged: 4, too_short: 3 },
    "all::seen": { checked: 0, flagged: 0, too_short: 20 },
  });
  const samples = samplesIn(output, "quiz");
  expect(samples.map(({ contaminated }) => contaminated)).toEqual(
    range(20).map((id) => (id < 17 ? FLAGGED.includes(id) : null)),
  );
  expect(samples[4].contamination).toEqual({
    file: join(folder, "train/c.jsonl"),
    line: 2,
    words: DOCS[4].question,
    share: 1,
  });
  const clean = sum(samples.filter(({ contaminated }) => contaminated === false).map(({ acc }) => acc)) / 13;
  expect(clean).not.toBe(results.quiz["acc,none"]);
  for (const name of ["quiz", "all"]) {
    expect(results[name]["acc_decontaminate,none"]).toBeCloseTo(clean, 12);
    expect(results[name]["acc_decontaminate_stderr,none"]).toBeCloseTo(Math.sqrt((clean * (1 - clean)) / 12), 12);
  }
  expect(results["all::seen"]["acc_decontaminate,none"]).toBeNull();

  const alone = await json(["decontaminate", "--include_path", ".", "-t", "all", "--decontamination_corpus", "train"]);
  expect(alone.corpus.shards).toEqual({ total: 1, reused: 1 });
  expect(await json(["results", "latest"])).toEqual(alone);
  writeFileSync(join(folder, "train/c.jsonl"), rowsOf([2]));
  const rescored = await json(["rescore", assay.run_id]);
  expect(rescored.assay.decontamination.quiz.flagged).toBe(1);
});

test("a corpus that cannot be read fails the run, which writes no results", async () => {
  const { folder, options } = setting({ "train/c.jsonl": rowsOf(FLAGGED).slice(0, -9) });
  const { code, stderr } = await lmAssay([...PYTHIA, ...CHECK.slice(1), "-o", "out"], options);
  expect([code, stderr]).toEqual([
    2,
    expect.stringMatching(/Error: The corpus file .*c\.jsonl, line 4: it is not JSON/),
  ]);
  expect(filesIn(folder).filter((path) => path.includes("results"))).toEqual([]);
});

test("a killed scan goes on without its finished shards, and damaged findings are made anew", async () => {
  const { folder, options, json } = setting({ "train/c.jsonl": rowsOf([1]) });
  const filler = Buffer.from(FORMATS["c.jsonl"](range(8000).map((at) => wordsOf(`f${at}`, 100))));
  for (const block of [...Array(45).fill(filler), rowsOf([4])]) appendFileSync(join(folder, "train/c.jsonl"), block);
  const findings = () => filesIn(options.env.LM_ASSAY_HOME).filter((path) => /findings\/.*\.json$/.test(path));
  const first = start(CHECK, options);
  await until(() => findings().length >= 3);
  first.child.kill("SIGKILL");
  await first.ended;
  const finished = findings();
  const times = () => finished.slice(1).map((path) => statSync(path).mtimeMs);
  const before = times();

  const report = await json(CHECK);
  expect(first.output.stderr).toContain(report.run_id);
  expect(report.corpus.shards.reused).toBe(finished.length);
  expect(report.corpus.shards.total).toBeGreaterThan(finished.length);
  expect(report.tasks.quiz.flagged_docs).toMatchObject([
    { doc_id: 1, line: 1 },
    { doc_id: 4, line: 45 * 8000 + 2 },
  ]);
  writeFileSync(finished[0], "{}");
  expect((await json(CHECK)).tasks).toEqual(report.tasks);
  expect(times()).toEqual(before);
});

test("the library gives the report, and writes it", async () => {
  const { folder, options } = setting({ "train/c.jsonl": rowsOf(FLAGGED) });
  const script = `const { decontaminate } = await import(${JSON.stringify(join(ROOT, "dist/src/index.js"))});
    const options = { tasks: "quiz.yaml", decontamination_corpus: "train/*.jsonl", limit: 5, output_path: "out" };
    console.log(JSON.stringify(await decontaminate(options)));`;
  const { stdout } = await succeeded(launch(process.execPath, ["--input-type=module", "-e", script], options).ended);
  expect(JSON.parse(stdout).tasks.quiz).toMatchObject({ checked: 5, flagged: 2 });
  expect(JSON.parse(readFileSync(filesIn(join(folder, "out"))[0], "utf8"))).toEqual(JSON.parse(stdout));
});
