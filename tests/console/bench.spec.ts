// How soon a page is usable with 5,000 runs, and with a run that has 5,000 victims. It prints a table.

import { readFileSync } from "node:fs";
import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import type { Page } from "@playwright/test";
import { create, demoFile, get, kubectl, setting, withoutOperator } from "./cluster.ts";
import { type Console, expect, test } from "./fixtures.ts";

const COUNT = 5000;
const ROUNDS = 11;
const GOAL_MS = 1000;

/** Writes to the API server, faster than kubectl can. */
function writer() {
  const kubeconfig = readFileSync(setting("KUBECONFIG"), "utf8");
  const server = /https:[^"]+/.exec(kubeconfig)?.[0];
  const token = /token: "(\w+)"/.exec(kubeconfig)?.[1];
  const agent = new Agent({ keepAlive: true, ca: readFileSync(demoFile("ca.crt")), servername: "localhost" });
  const send = (method: string, path: string, body: object) =>
    new Promise<void>((resolve, reject) => {
      const kind = method === "PATCH" ? "application/merge-patch+json" : "application/json";
      const headers = { Authorization: `Bearer ${token}`, "Content-Type": kind };
      const call = request(`${server}${path}`, { method, agent, headers }, async (response) => {
        const answer = await text(response);
        if (Number(response.statusCode) < 300) resolve();
        else reject(new Error(answer));
      });
      call.on("error", reject).end(JSON.stringify(body));
    });
  return async (collection: string, object: (index: number) => { metadata: { name: string }; status: unknown }) => {
    let next = 0;
    const work = async () => {
      while (next < COUNT) {
        const made = object(next++);
        await send("POST", collection, made);
        await send("PATCH", `${collection}/${made.metadata.name}/status`, { status: made.status });
      }
    };
    await Promise.all(Array.from({ length: 8 }, work));
  };
}

/** From the navigation until the page has what is wanted, has run its script, and has been painted. */
async function timeToUse(page: Page, served: Console, path: string, selector: string): Promise<string> {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    await page.goto("about:blank");
    const start = performance.now();
    await served.visit(path);
    await page.locator(selector).first().waitFor();
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    times.push(Math.round(performance.now() - start));
  }
  times.sort((one, other) => one - other);
  const worst = times.at(-1) ?? Number.NaN;
  return `${times[ROUNDS >> 1]} ms | ${worst} ms | ${worst <= GOAL_MS ? "met" : "**missed**"}`;
}

test("pages at scale", async ({ page, launch }) => {
  const fill = writer();
  const models = ["slow-database", "search-without-dns"].map((name) => get(`experiment/${name}`));
  const nodes = kubectl("get nodes -o jsonpath={..metadata.name}").split(" ");
  await withoutOperator(async () => {
    await fill("/apis/faultd.io/v1alpha1/namespaces/shop/experiments", (index) => {
      const { spec, status } = models[index % models.length] ?? {};
      const metadata = { name: `past-${index}` };
      return { apiVersion: "faultd.io/v1alpha1", kind: "Experiment", metadata, spec, status };
    });
    await fill("/api/v1/namespaces/shop/pods", (index) => ({
      metadata: { name: `fleet-${index}`, labels: { app: "fleet" } },
      spec: { nodeName: nodes[index % nodes.length], containers: [{ name: "app", image: "none" }] },
      status: { phase: "Running" },
    }));
  });
  const selector = { pods: { labels: { app: "fleet" } } };
  create("Experiment", "wide", { selector, mode: "all", duration: "30m", fault: { network: { delay: "1ms" } } });
  await expect.poll(() => get("experiment/wide").status?.message, { timeout: 300_000 }).toMatch(/^5000 of 5000/);

  const start = performance.now();
  const served = await launch();
  const shown = Math.round(performance.now() - start);
  await page.getByRole("heading", { name: /on 5\d{3} victims/ }).waitFor();
  const ready = Math.round(performance.now() - start);
  const pages = [
    ["Now", "/", "#map .node.hit"],
    ["History", "/history", "tbody tr"],
    ["History, filtered, a late page", "/history?verdict=Failed&fault=dns&page=40", "tbody tr"],
    ["The run", "/experiments/shop/wide", "#victims tbody tr"],
    ["The run, searched", "/experiments/shop/wide?find=fleet-49", "#victims tbody tr"],
    ["Nodes", "/nodes", "tbody tr"],
    ["A form", "/new/fault/network", "#draft"],
  ] as const;
  const lines = ["| With 5,000 runs and 5,000 victims | median | slowest | ≤ 1 s |", "|---|---|---|---|"];
  for (const [name, path, wanted] of pages) lines.push(`| ${name} | ${await timeToUse(page, served, path, wanted)} |`);
  const peak = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${served.process.pid}/status`, "utf8"))?.[1];
  lines.push("", `From the command: the stop button after ${shown} ms, and every run after ${ready} ms.`);
  console.log([...lines, `Peak RSS: ${Math.round(Number(peak) / 1024)} MiB.`].join("\n"));
});
