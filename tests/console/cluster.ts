// The cluster, as the tests see it from outside the console.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export interface Resource {
  metadata: { name: string; uid: string; labels?: Record<string, string> };
  spec: Record<string, unknown>;
  status?: { phase?: string; verdict?: string; message?: string; requests?: number };
}

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; run this through make`);
  return value;
}

/** A file of the control plane's. */
export function demoFile(name: string): string {
  return join(setting("DEMO"), name);
}

/** The arguments are split at spaces. */
export function kubectl(line: string, input = ""): string {
  return execFileSync("kubectl", line.split(" "), { input, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 26 });
}

export function get(what: string): Resource {
  return JSON.parse(kubectl(`get -o json ${what}`));
}

/** The resources of a kind whose names start so. */
export function named(kind: string, start: string): Resource[] {
  const all: Resource[] = JSON.parse(kubectl(`get -o json ${kind}`)).items;
  return all.filter((one) => one.metadata.name.startsWith(start));
}

export function create(kind: string, name: string, spec: object, metadata: object = {}): void {
  const resource = { apiVersion: "faultd.io/v1alpha1", kind, metadata: { name, ...metadata }, spec };
  kubectl("create --validate=false -f -", JSON.stringify(resource));
}

/** A fault on the demo's database, which no check reads. */
export function load(duration: string): object {
  return { selector: { pods: { labels: { app: "db" } } }, duration, fault: { cpu: { cores: 1 } } };
}

/** Does the work while the control plane's operator stands still. */
export async function withoutOperator(work: () => Promise<void>): Promise<void> {
  const pid = Number(readFileSync(demoFile("operator.pid"), "utf8"));
  process.kill(pid, "SIGSTOP");
  try {
    await work();
  } finally {
    process.kill(pid, "SIGCONT");
  }
}
