import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { start, succeeded, until } from "./command.js";
import { ROOT } from "./files.js";

export const BUNDLE = { codePath: join(ROOT, "dist/workflows.bundle.cjs") };

/** Starts `lm-assay ui`, and calls `use` with its addresses. */
export async function withUi(env, use) {
  const ui = start(["ui"], { env });
  try {
    await until(() => ui.output.stderr.includes("Ctrl-C") || ui.child.exitCode !== null);
    await use(/http:\S+/.exec(ui.output.stdout)?.[0], /at (\S+)\./.exec(ui.output.stderr)?.[1]);
  } finally {
    ui.child.kill("SIGINT");
  }
  await succeeded(ui.ended);
}

export async function withClient(address, use) {
  const connection = await until(() => Connection.connect({ address }).catch(() => undefined));
  return use(new Client({ connection })).finally(() => connection.close());
}

export async function historiesAt({ workflow }) {
  const all = [];
  for await (const each of workflow.list().intoHistories()) all.push(each);
  return all;
}

/** All that a history says, its payloads included. */
export const textOf = (history) =>
  JSON.stringify(history).replace(/"data":"([^"]*)"/g, (_, data) => Buffer.from(data, "base64").toString());
