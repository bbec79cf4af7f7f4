import { defineConfig } from "@playwright/test";

// The tests share one cluster, and some of them halt it, so they run one at a time.
export default defineConfig({
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  outputDir: "../../target/console-tests",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    screenshot: "only-on-failure",
    actionTimeout: 30_000,
    launchOptions: { executablePath: process.env.CHROMIUM, args: ["--disable-quic"] },
  },
  projects: [
    { name: "screens", testDir: "screens" },
    { name: "lab", testMatch: "lab.spec.ts" },
    { name: "bench", testMatch: "bench.spec.ts", timeout: 1_800_000 },
    { name: "picture", testMatch: "picture.spec.ts" },
  ],
});
