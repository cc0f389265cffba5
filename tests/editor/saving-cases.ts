// A storm of saves, inside VS Code's extension host.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import * as vscode from 'vscode';
import { descendants, until } from '../support/processes';
import { extension, lensesOf, open, replaceText, save } from './helpers';

/** Of every ten versions, one does not compile, one goes out of bounds and one never ends. */
function version(count: number) {
  const mistake = { 3: 'oops;', 5: 'p[1 << 20] = 1;', 7: 'while (atomicAdd(p, 0) == 0) {}' }[count % 10] ?? '';
  return `// glider: fill<<<1, 1>>>(zeros(1))\n__global__ void fill(int* p) { ${mistake} *p = ${count}; }\n`;
}

async function usage() {
  await until('no compiler runs', () => descendants('').every(({ command }) => !/\+\+|nvcc|cc1/.test(command)));
  setFlagsFromString('--expose-gc');
  (runInNewContext('gc') as () => void)();
  const own = [...descendants('supervisor.js'), ...descendants('worker.js')];
  const { heapUsed, external } = process.memoryUsage();
  return {
    processes: own.length,
    descriptors: readdirSync('/dev/fd').length + readdirSync(`/proc/${own[0]!.pid}/fd`).length,
    hostBytes: heapUsed + external,
    runnerBytes: own.reduce((sum, { residentBytes }) => sum + residentBytes, 0),
  };
}

export const savingCases: Record<string, () => Promise<void>> = {
  async '200 quick saves show the last result, and leave no more processes, descriptors or memory'() {
    const document = await open('storm.cu', '');
    const first = Math.floor(Math.random() * 1e6) * 1000;
    const storm = async (from: number, saves: number) => {
      for (let count = from; count < from + saves - 1; count++) {
        await replaceText(document, version(count));
        await document.save();
        // So that runs are overtaken at every stage, from reading the file to timing it.
        await sleep(count % 9 === 0 ? (count * 37) % 900 : count % 30);
      }
      const last = from + saves - 1;
      const report = await save(document, version(last));
      await sleep(2000);
      assert.equal(extension.exports.reportOf(document.uri), report);
      assert.equal(report.kernels![0]!.buffers![0]!.max, last);
      assert.deepEqual(
        vscode.languages
          .getDiagnostics(document.uri)
          .filter(({ severity }) => severity === vscode.DiagnosticSeverity.Error),
        [],
      );
      assert.match((await lensesOf(document)).join(), /emulated|output changed/);
      return usage();
    };
    const before = await storm(first, 40);
    const after = await storm(first + 40, 200);
    const figures = JSON.stringify({ before, after });
    console.log(`ok   ${figures}`);
    assert.ok(after.processes <= before.processes && after.descriptors <= before.descriptors + 2, figures);
    assert.ok(after.hostBytes < before.hostBytes + 6e6 && after.runnerBytes < before.runnerBytes + 30e6, figures);
  },
};
