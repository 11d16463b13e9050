import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";

export interface S3Proxy {
  url: string;
  /** For this long it answers 503, or nothing. */
  disrupt(how: "fail" | "stall", seconds: number): Promise<void>;
  close(): void;
}

/** Stands on loopback before the S3 server at `target`. */
export async function startS3Proxy(target: string): Promise<S3Proxy> {
  let trouble: "fail" | "stall" | undefined;
  const server = createServer((asked, answer) => {
    if (trouble === "fail") answer.writeHead(503).end();
    if (trouble) return;
    const onward = request(
      new URL(target),
      { path: asked.url, method: asked.method, headers: asked.headers },
      (given) => given.pipe(answer.writeHead(given.statusCode!, given.headers)),
    );
    asked.on("error", () => onward.destroy()).pipe(onward.on("error", () => answer.destroy()));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async disrupt(how, seconds) {
      trouble = how;
      await setTimeout(1000 * seconds);
      trouble = undefined;
    },
    close: () => server.close().closeAllConnections(),
  };
}
