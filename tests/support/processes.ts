import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

function allProcesses() {
  const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,time=,rss=,args='], { encoding: 'utf8' });
  const rows = table.matchAll(/^\s*(\d+)\s+(\d+)\s+([^Z\s]\S*)\s+(\S+)\s+(\d+)\s+(.*)$/gm);
  return Array.from(rows, ([, pid, parent, state, time, residentKib, command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    state: state!,
    cpuSeconds: time!.split(':').reduce((sum, part) => 60 * sum + Number(part), 0),
    residentBytes: 1024 * Number(residentKib),
    command: command!,
  }));
}

/** The live processes that descend from `ancestor`, and whose command line has `part`. */
export function descendants(part: string, ancestor = process.pid) {
  const all = allProcesses();
  const below = (pid: number): typeof all =>
    all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  return below(ancestor).filter(({ command }) => command.includes(part));
}

export function isAlive(pid: number) {
  return allProcesses().some((one) => one.pid === pid);
}

/** Polls until `look` gives something. The limit only keeps a broken test from hanging. */
export async function until<T>(what: string, look: () => T | false | undefined | Promise<T | false | undefined>) {
  for (const start = Date.now(); Date.now() - start < 100_000;) {
    const found = await look();
    if (found) return found;
    await sleep(25);
  }
  throw new Error(`Gave up waiting until ${what}.`);
}

/** Waits until a worker has used a whole second more of processor time, as it does only while a kernel spins. */
export async function untilSpinning(ancestor = process.pid) {
  const before = new Map(descendants('worker.js', ancestor).map(({ pid, cpuSeconds }) => [pid, cpuSeconds]));
  await until('a kernel spins', () =>
    descendants('worker.js', ancestor).some(({ pid, cpuSeconds }) => cpuSeconds >= (before.get(pid) ?? 0) + 2),
  );
}
