// The console with a real agent, judged by how long a connection to the victim takes.
// tests/cluster/console.rs runs this, beside the lab VM.

import { once } from "node:events";
import { connect } from "node:net";
import { kubectl, setting } from "./cluster.ts";
import { button, expect, field, nodeTiles, row, test } from "./fixtures.ts";

const DELAY_MS = 400;

/** The node is busy, so the best of three counts. */
async function connectTime(address: string): Promise<number> {
  const times = [];
  for (let turn = 0; turn < 3; turn++) {
    const start = performance.now();
    const socket = connect(80, address);
    await once(socket, "connect");
    times.push(performance.now() - start);
    socket.destroy();
  }
  return Math.min(...times);
}

test("a delay from the form is felt, and the stop button ends it", async ({ page, launch }) => {
  const [victim, neighbour] = [setting("VICTIM"), setting("NEIGHBOUR")];
  const before = await connectTime(victim);
  expect(before).toBeLessThan(DELAY_MS / 2);
  const served = await launch("-n", "shop");
  await served.visit("/new/fault/network");
  await field(page, "Delay").fill(`${DELAY_MS}ms`);
  await field(page, "Duration").fill("10m");
  await field(page, "Names").fill("web-a");
  await button(page, "See the victims").click();
  await expect(page.locator("#launch tbody tr")).toHaveText([/shop\/web-a/]);
  await button(page, "Start in shop").click();
  await expect(row(page, "shop/web-a")).toContainText("ACTIVE");
  const during = await connectTime(victim);
  expect(during).toBeGreaterThanOrEqual(DELAY_MS);
  expect(await connectTime(neighbour)).toBeLessThan(DELAY_MS / 2);
  await expect(row(page, "shop/web-a")).toContainText(/[1-9]\d* packets/);

  kubectl("-n faultd exec daemonset/faultd-agent -- faultctl inject network --pod shop/db --loss 1% --for 10m");
  await page.getByRole("link", { name: "Now" }).click();
  await expect(page.locator("#map")).toContainText(/shop\/web-a.*shop\/dbnetwork, by hand/);

  await button(page, "Stop everything").click();
  await button(page, "Halt the cluster").click();
  await expect(nodeTiles(page)).toHaveText([/node1Confirmed/]);
  const after = await connectTime(victim);
  expect(after).toBeLessThan(DELAY_MS / 2);
  await expect(row(page, "network-drill")).toContainText("Halted");
  console.log(`ms to connect: ${[before, during, after].map(Math.round).join(", ")}, before, during and after`);
});
