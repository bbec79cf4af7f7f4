// Who may use the console, and what it says when it knows too little.

import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { get as httpGet } from "node:http";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import axe from "axe-core";
import { create, demoFile, get, kubectl, load, setting, withoutOperator } from "../cluster.ts";
import { button, expect, field, nodeTiles, row, section, test } from "../fixtures.ts";

test("it answers only its own pages, with this launch's token", async ({ page, launch, request }) => {
  const { address } = await launch();
  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=\w{48}$/);
  await expect(page).not.toHaveURL(/token/);
  const { origin, searchParams } = new URL(address);
  expect((await request.get(origin)).status()).toBe(401);
  const [renamed] = await once(httpGet(address, { headers: { Host: "shop.example" } }), "response");
  expect(renamed.statusCode).toBe(403);
  const halt = (headers: Record<string, string>) =>
    page.request.post(`${origin}/stop`, { headers, form: { scope: "cluster" } });
  expect((await halt({})).status()).toBe(401);
  const token = searchParams.get("token") ?? "";
  expect((await halt({ "X-Faultd-Token": token, Origin: "http://127.0.0.1:1" })).status()).toBe(403);
  expect(kubectl("get controls -o jsonpath={..halted}")).not.toContain("true");
  expect((await request.get(address)).headers()["content-security-policy"]).toMatch(/^default-src 'none'/);

  const other = new URL((await launch()).address);
  expect((await request.get(`${other.origin}/?token=${token}`)).status()).toBe(401);
});

test("a tenant gets a working console, and is told which rights are missing", async ({ page, launch }) => {
  create("Experiment", "tenants-own", load("10m"));
  const console = await launch("--kubeconfig", demoFile("tenant.kubeconfig"));
  await expect(section(page, "zone-c")).toContainText("shop/db-1");
  await expect(page.locator("#connection")).toContainText(/shopLive/);
  await expect(page.locator("main")).not.toContainText(/payments|Asking/);
  // Another namespace's run is not named, but its fault on the tenant's pod is shown.
  const selector = { pods: { namespaces: ["shop"], names: ["search-1"] } };
  create("Experiment", "from-afar", { ...load("10m"), selector }, { namespace: "payments" });
  await expect(page.locator("#map")).toContainText("shop/search-1cpu, from another namespace");
  await expect(page.locator("main")).not.toContainText("from-afar");
  kubectl("-n payments delete experiment from-afar");
  await console.visit("/nodes");
  await expect(page.locator("main")).toContainText(/cannot get resource "controls".*faultd-stop-button/);
  await console.visit("/experiments/payments/lossy-gateway");
  await expect(page.locator("main")).toContainText(/cannot get resource "experiments".*faultd-user/);

  await console.visit("/new/template/dns-failure");
  await expect(page.locator('#list-pods option[value="cart-1"]')).toBeAttached();
  await button(page, "See the victims").click();
  await expect(button(page, "Start in shop")).toBeVisible();
  await field(section(page, "Name"), "Namespace").fill("payments");
  await expect(page.locator("#yaml")).toContainText("payments");
  await button(page, "See the victims").click();
  await expect(page.locator("#launch")).toContainText('cannot create resource "experiments"');

  await button(page, "Stop everything").click();
  await expect(page.getByRole("dialog")).toContainText("patch controls.faultd.io");
  await button(page, "Stop every run").click();
  await expect(row(page, "tenants-own")).toContainText(/Aborted.*tenant/);
  await expect(nodeTiles(page).filter({ hasText: "stand-in-c1" })).toContainText("Confirmed");
  expect(get("-n payments experiment/lossy-gateway").status?.phase).toBe("Running");
});

/** A way to the API server that can be cut, or left open and silent. */
async function relay() {
  const kubeconfig = readFileSync(setting("KUBECONFIG"), "utf8");
  const port = Number(/127\.0\.0\.1:(\d+)/.exec(kubeconfig)?.[1]);
  const sockets: Socket[] = [];
  let state: "open" | "cut" | "silent" = "open";
  const server = createServer((near) => {
    if (state === "cut") return near.destroy();
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) sockets.push(socket.on("error", () => socket.destroy()));
    return state === "open" && near.pipe(far).pipe(near);
  });
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  const file = demoFile("relay.kubeconfig");
  writeFileSync(file, kubeconfig.replace(`:${port}`, `:${(server.address() as AddressInfo).port}`));
  const set = (next: typeof state) => {
    state = next;
    for (const socket of sockets) next === "silent" ? socket.unpipe() : socket.destroy();
  };
  return { file, set };
}

test("stale data never looks live, whichever link is lost", async ({ page, launch }) => {
  const way = await relay();
  way.set("cut");
  const console = await launch("--kubeconfig", way.file);
  const badge = page.locator("#connection .badge").filter({ visible: true });
  await expect(page.locator("main")).toContainText("cannot reach the Kubernetes API");
  await expect(page.locator("main")).not.toContainText("Nothing is being hit");

  for (const state of ["cut", "silent"] as const) {
    way.set("open");
    await expect(badge).toHaveText("Live");
    way.set(state);
    await expect(page.locator("#stale")).toContainText(/Not live since \d\d:\d\d:\d\d UTC/);
    await expect(badge).toHaveText("Not live");
    await expect(page.locator("main")).toHaveCSS("filter", "grayscale(1)");
  }
  // What changed meanwhile is there by the time that it says so.
  create("Experiment", "while-away", load("1s"));
  way.set("open");
  await expect(badge).toHaveText("Live");
  expect(await page.locator("main").innerText()).toContain("while-away");

  await withoutOperator(() => expect(page.locator("#stale")).toContainText("the operator has not answered"));
  await expect(badge).toHaveText("Live");

  console.process.kill();
  await expect(page.locator("#offline")).toContainText("kubectl faultd halt");
  await expect(badge).toHaveText("Not live");
});

const SCREENS = [
  "/",
  "/workflows/shop/game-day",
  "/new",
  "/new/template/slow-dependency",
  "/history",
  "/schedules",
  "/schedules/shop/lose-a-cart",
  "/nodes",
  "/stop",
  "/experiments/shop/none",
];

test("every screen has the stop button, fits a laptop, and passes axe in light and dark", async ({ page, launch }) => {
  await page.setViewportSize({ width: 1100, height: 700 });
  const console = await launch();
  await expect(page.getByText("by hand", { exact: true })).toBeVisible();
  for (const path of SCREENS) {
    await console.visit(path);
    await expect(button(page, "Stop everything")).toBeInViewport({ ratio: 1 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBeLessThanOrEqual(1100);
    await page.evaluate(axe.source);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      const options = { runOnly: colorScheme === "dark" ? ["color-contrast"] : ["wcag2a", "wcag2aa", "wcag21aa"] };
      const results: axe.AxeResults = await page.evaluate(`axe.run(${JSON.stringify(options)})`);
      const found = results.violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
      expect(found, `${path}, ${colorScheme}`).toEqual([]);
    }
  }
  await button(page, "Switch between light and dark").click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "light");
});
