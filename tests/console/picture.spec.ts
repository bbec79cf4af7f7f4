// Takes the README's picture.

import { expect, section, test } from "./fixtures.ts";

test.use({ viewport: { width: 1280, height: 890 } });

test("a workflow's page", async ({ page, launch }) => {
  const console = await launch();
  await console.visit("/workflows/shop/game-day");
  await expect(section(page, "Verdict")).toContainText("Passed", { timeout: 60_000 });
  await page.screenshot({ path: "../../docs/console.png" });
});
