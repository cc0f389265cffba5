// Debian's real Slurm, as a one-node cluster that only these tests can reach.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { until } from './processes';

const searchPath = `${process.env.PATH!}:/usr/sbin`;

/** Only root can make the namespace. */
export const hasSlurm =
  spawnSync('sh', ['-c', 'command -v slurmctld && command -v munged && unshare --net ip link'], {
    env: { PATH: searchPath },
  }).status === 0;

export function useCluster() {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'glider-slurm-'));
  const tool = (name: string) => path.join(folder, 'bin', name);
  const ask = (name: string, ...words: string[]) =>
    execFileSync(tool(name), words, { encoding: 'utf8', stdio: 'pipe' }).trim();
  let stop = () => Promise.resolve();
  beforeAll(async () => {
    if (!hasSlurm) return;
    const cluster = spawn('unshare', ['--net', path.join(import.meta.dirname, 'slurm-cluster'), folder], {
      env: { PATH: searchPath },
      stdio: ['pipe', 'inherit', 'inherit'],
    });
    stop = async () => {
      cluster.stdin.end();
      await once(cluster, 'exit');
    };
    mkdirSync(path.join(folder, 'bin'));
    for (const name of ['srun', 'squeue', 'scancel', 'scontrol', 'sinfo']) {
      const script = `#!/bin/sh\nSLURM_CONF=${folder}/slurm.conf exec nsenter --net=/proc/${cluster.pid!}/ns/net ${name} "$@"\n`;
      writeFileSync(tool(name), script, { mode: 0o755 });
    }
    await until(
      'the node is up',
      () =>
        existsSync(path.join(folder, 'slurmd.pid')) &&
        spawnSync(tool('sinfo'), ['-h', '-o', '%t'], { encoding: 'utf8' }).stdout.trim() === 'idle',
    );
  });
  afterAll(async () => {
    await stop();
    rmSync(folder, { recursive: true, force: true });
  });
  /** The ids of the jobs that are queued or running. */
  const jobs = () => ask('squeue', '-h', '-o', '%i').split('\n').filter(Boolean);
  return { srun: tool('srun'), ask, jobs, isEmpty: () => until('squeue is empty', () => jobs().length === 0) };
}
