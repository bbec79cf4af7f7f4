// Stopping. These come last, because a halt ends the drills that the others look at.

import { create, get, kubectl, load, withoutOperator } from "../cluster.ts";
import { button, expect, nodeTiles, row, section, test } from "../fixtures.ts";

test("one run is stopped from its page, with a reason", async ({ page, launch }) => {
  create("Experiment", "too-long", load("10m"));
  const console = await launch();
  await console.visit("/experiments/shop/too-long");
  await expect(row(page, "shop/db-1")).toContainText("ACTIVE");
  await button(page, "Stop").click();
  // Slowly, so that the page is drawn again several times meanwhile.
  await page.keyboard.type("a deploy is on", { delay: 150 });
  await page.keyboard.press("Enter");
  await expect(section(page, "Verdict")).toContainText(/Inconclusive.*a deploy is on \(by admin\)/);
  await expect(row(page, "shop/db-1")).toContainText("RECOVERED");
});

test("a workflow's node has not confirmed while the operator has yet to hear of its stop", async ({ page, launch }) => {
  const step = { name: "busy", templateType: "Experiment", experiment: load("10m") };
  create("Workflow", "unheard", { entry: "busy", templates: [step] });
  const console = await launch();
  const card = page.getByRole("listitem").filter({ hasText: /unheard.*left/ });
  await button(card, "Stop").click();
  const tile = nodeTiles(page).filter({ hasText: "stand-in-c1" });
  await withoutOperator(async () => {
    await button(page, "Stop this run").click();
    await expect(card).toContainText("Asked to stop");
    await console.visit("/stop");
    await expect(tile).toContainText("Not confirmed");
  });
  await expect(tile).toContainText("c1Confirmed");
});

test("one namespace is halted and resumed, and the others go on", async ({ page, launch }) => {
  create("Experiment", "in-the-shop", load("10m"));
  await launch("-n", "shop");
  await expect(section(page, "zone-c")).toContainText("shop/db-1");
  await button(page, "Stop everything").click();
  await button(page, "Halt shop").click();
  await expect(page.getByText("Every run there has finished.")).toBeVisible();
  await expect(row(page, "in-the-shop")).toContainText("Halted");
  expect(get("-n payments experiment/lossy-gateway").status?.phase).toBe("Running");
  await button(page, "Resume").click();
  await button(page, "Lift the halt").click();
  await expect(page.getByText("is halted")).toHaveCount(0);
});

test("the keyboard alone halts the cluster, and each node is shown confirming", async ({ page, launch }) => {
  // A node whose agent never answers, and one that has none.
  const node = (name: string) => ({ apiVersion: "v1", kind: "Node", metadata: { name } });
  const labels = { "app.kubernetes.io/name": "faultd", "app.kubernetes.io/component": "agent" };
  const spec = { nodeName: "deaf", containers: [{ name: "agent", image: "none" }] };
  const agent = { apiVersion: "v1", kind: "Pod", metadata: { name: "deaf", namespace: "faultd", labels }, spec };
  kubectl(
    "create -f -",
    JSON.stringify({ apiVersion: "v1", kind: "List", items: [node("deaf"), node("bare"), agent] }),
  );
  kubectl('-n faultd patch pod deaf --subresource status -p {"status":{"podIP":"127.95.1.1"}}');
  await launch();
  await expect(page.getByText("1 agent did not answer")).toBeVisible();

  await withoutOperator(async () => {
    const stop = button(page, "Stop everything");
    for (let tabs = 0; tabs < 10 && !(await stop.evaluate((it) => it === document.activeElement)); tabs++) {
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
    await page.keyboard.type("checkout is down\n");
    await expect(page.locator("main")).toContainText("The operator has not answered yet.");
    await expect(nodeTiles(page)).toHaveCount(0);
  });
  await expect(nodeTiles(page)).toHaveText([/deafNot confirmed/, /bareNo agent/, ...Array(6).fill(/\dConfirmed/)]);
  await expect(page.locator("main")).toContainText(/by admin: checkout is down/);
  expect(get("-n payments experiment/lossy-gateway").status?.phase).toBe("Halted");

  kubectl("-n faultd delete pod deaf --force");
  await page.getByRole("link", { name: "Now" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Nothing is being hit");
  await expect(page.locator("#banners")).toContainText(
    "The cluster is halted. 6 of 6 nodes confirmed. No agent runs on 2 other nodes.",
  );
  await page.getByRole("link", { name: "Details" }).click();
  await button(page, "Resume").click();
  await button(page, "Lift the halt").click();
  await expect(page.locator("#banners")).toBeEmpty();
  expect(get("control/cluster").spec.halted).toBe(false);
});
